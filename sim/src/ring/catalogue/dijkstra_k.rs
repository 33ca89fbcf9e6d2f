//! Dijkstra's K-state machines (1974).

use crate::ring::Lanes;
use crate::ring::lanes::below;
use crate::ring::rules::{About, Bits, Clocking, Field, MAX_BITS, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct DijkstraK {
    x: Field,
}

impl Rules for DijkstraK {
    const ABOUT: About = About {
        name: "dijkstra-k",
        summary: "Dijkstra 1974: a counter with as many states as there are cells",
        rules: &["count", "copy"],
        clocking: Clocking::Shared,
        asynchronous: true,
    };
    const TAKES_STATES: bool = true;

    fn new(states: u32) -> Self {
        Self { x: Field::number("x", states) }
    }

    fn fields(&self) -> Vec<Field> {
        vec![self.x]
    }

    fn bits(&self) -> usize {
        self.x.bits
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let left = self.read(&view.left);
        let x = self.read(&view.own);
        let differs = (0..self.bits()).fold(L::ZERO, |any, bit| any | (x[bit] ^ left[bit]));
        view.rules([(view.first & !differs, self.plus_one(&x)), (!view.first & differs, left)])
    }
}

impl DijkstraK {
    /// The value of a register, with spare codes read as zero.
    #[inline(always)]
    fn read<L: Lanes>(&self, code: &Bits<L>) -> Bits<L> {
        let in_use = below(&code[..self.bits()], self.x.values);
        let mut value = [L::ZERO; MAX_BITS];
        for bit in 0..self.bits() {
            value[bit] = code[bit] & in_use;
        }
        value
    }

    #[inline(always)]
    fn plus_one<L: Lanes>(&self, x: &Bits<L>) -> Bits<L> {
        let mut sum = [L::ZERO; MAX_BITS];
        let mut carry = L::ONES;
        for bit in 0..self.bits() {
            sum[bit] = x[bit] ^ carry;
            carry = carry & x[bit];
        }
        // K itself is a spare code or overflows the register; either way it wraps to zero.
        self.read(&sum)
    }
}
