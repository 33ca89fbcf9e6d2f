//! The five-state ring of Klinkhamer and Ebnenasir (2016).
//!
//! A rule of P0 is named after the value it writes; the others after the left value they read too.

use crate::ring::Lanes;
use crate::ring::lanes::{constant, decode};
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct FiveState;

impl Rules for FiveState {
    const ABOUT: About = About {
        name: "five-state",
        summary: "Klinkhamer and Ebnenasir 2016: five states are enough in one direction",
        rules: &["P0>1", "P0>2", "P0>0", "0>0", "0>1", "1>1", "2>x+2", "34>4"],
        clocking: Clocking::Shared,
        asynchronous: true,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::number("x", 5)]
    }

    fn bits(&self) -> usize {
        3
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let left: [L; 5] = decode(&view.left[..3]);
        let x: [L; 5] = decode(&view.own[..3]);
        let (first, other) = (view.first, !view.first);
        let low = x[0] | x[1];
        let left_low = left[0] | left[1];
        view.rules([
            (first & left[0] & x[0], constant(1)),
            (first & left[1] & low, constant(2)),
            (first & !left_low & !low, constant(0)),
            (other & left[0] & (x[2] | x[3]), constant(0)),
            (other & left[0] & x[4], constant(1)),
            (other & left[1] & !x[1], constant(1)),
            (other & left[2] & low, [x[1], L::ONES, L::ZERO]),
            (other & (left[3] | left[4]) & low, constant(4)),
        ])
    }
}
