//! Gouda and Haddix, "The stabilizing token ring in three bits" (1996).

use crate::ring::Lanes;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct ThreeBit;

impl Rules for ThreeBit {
    const ABOUT: About = About {
        name: "three-bit",
        summary: "Gouda and Haddix: stabilizes with three bits a cell, at any size",
        rules: &["X", "Y", "Z"],
        clocking: Clocking::Shared,
        asynchronous: true,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::bit("e"), Field::bit("t"), Field::bit("ready")]
    }

    fn bits(&self) -> usize {
        3
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let [e, t, ready, ..] = view.own;
        let [left_e, left_t, ..] = view.left;
        // P0 looks for equal bits, and everyone else for different ones.
        let enabler = e ^ left_e ^ view.first;
        let token = t ^ left_t ^ view.first;
        // An F-token waits for a second enabler, and so travels slower than a T-token.
        let waits = !t & !ready;
        view.rules([
            (enabler & !token, [!e, t, L::ZERO]),
            (enabler & token & waits, [!e, t, L::ONES]),
            (enabler & token & !waits, [!e, !t, L::ZERO]),
        ])
        .with_token(token)
    }
}
