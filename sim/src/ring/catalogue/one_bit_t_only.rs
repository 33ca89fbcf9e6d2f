//! One bit a process, with F-tokens standing still so that T-tokens run into them.

use crate::ring::Lanes;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct OneBitTOnly;

impl Rules for OneBitTOnly {
    const ABOUT: About = About {
        name: "one-bit-t-only",
        summary: "a second try: only T-tokens move, so it ends stuck on an F-token",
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
        view.rules([(token & t, [!t])]).with_token(token)
    }
}
