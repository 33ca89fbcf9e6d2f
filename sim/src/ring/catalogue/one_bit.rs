//! One bit a process: all tokens travel at the same speed.

use crate::ring::Lanes;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct OneBit;

impl Rules for OneBit {
    const ABOUT: About = About {
        name: "one-bit",
        summary: "a first try: every token moves on, so tokens need never merge",
        rules: &["pass"],
        clocking: Clocking::Shared,
        asynchronous: false,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::bit("t")]
    }

    fn bits(&self) -> usize {
        1
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let [t, ..] = view.own;
        let [left_t, ..] = view.left;
        let token = t ^ left_t ^ view.first;
        view.rules([(token, [!t])])
    }
}
