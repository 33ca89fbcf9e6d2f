//! Dijkstra's three-state machines (1974).

use crate::ring::Lanes;
use crate::ring::lanes::decode;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct Dijkstra3;

impl Rules for Dijkstra3 {
    const ABOUT: About = About {
        name: "dijkstra-3",
        summary: "Dijkstra 1974: three states, with a token that goes up and down the line",
        rules: &["bottom", "top", "middle"],
        clocking: Clocking::Shared,
        asynchronous: true,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::number("x", 3)]
    }

    fn bits(&self) -> usize {
        2
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let left = Mod3(decode(&view.left[..2]));
        let x = Mod3(decode(&view.own[..2]));
        let right = Mod3(decode(&view.right[..2]));
        let middle = !view.first & !view.last;
        view.rules([
            (view.first & x.plus_one().equals(right), x.plus_one().plus_one().bits()),
            (view.last & left.equals(right) & !left.plus_one().equals(x), left.plus_one().bits()),
            (
                middle & (x.plus_one().equals(left) | x.plus_one().equals(right)),
                x.plus_one().bits(),
            ),
        ])
    }
}

/// A number modulo three, as one mask for each value.
#[derive(Clone, Copy)]
struct Mod3<L>([L; 3]);

impl<L: Lanes> Mod3<L> {
    fn plus_one(self) -> Self {
        let [zero, one, two] = self.0;
        Self([two, zero, one])
    }

    fn bits(self) -> [L; 2] {
        [self.0[1], self.0[2]]
    }

    fn equals(self, other: Self) -> L {
        !((self.0[1] ^ other.0[1]) | (self.0[2] ^ other.0[2]))
    }
}
