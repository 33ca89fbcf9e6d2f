//! The three-bit ring without enablers: only the scheduler keeps F-tokens slow.

use crate::ring::Lanes;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct TwoBit;

impl Rules for TwoBit {
    const ABOUT: About = About {
        name: "two-bit",
        summary: "a third try: F-tokens move at half speed, which needs a common clock",
        rules: &["X", "Y", "Z"],
        clocking: Clocking::Shared,
        asynchronous: false,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::bit("t"), Field::bit("ready")]
    }

    fn bits(&self) -> usize {
        2
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let [t, ready, ..] = view.own;
        let [left_t, ..] = view.left;
        let token = t ^ left_t ^ view.first;
        let waits = !t & !ready;
        view.rules([
            (!token & ready, [t, L::ZERO]),
            (token & waits, [t, L::ONES]),
            (token & !waits, [!t, L::ZERO]),
        ])
        .with_token(token)
    }
}
