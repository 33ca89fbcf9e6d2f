//! Dijkstra's four-state machines (1974).

use crate::ring::Lanes;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct Dijkstra4;

impl Rules for Dijkstra4 {
    const ABOUT: About = About {
        name: "dijkstra-4",
        summary: "Dijkstra 1974: four states, with a token that goes up and down the line",
        rules: &["bottom", "top", "up", "down"],
        clocking: Clocking::Shared,
        asynchronous: true,
    };

    fn new(_states: u32) -> Self {
        Self
    }

    fn fields(&self) -> Vec<Field> {
        vec![Field::bit("x"), Field::bit("up")]
    }

    fn bits(&self) -> usize {
        2
    }

    fn constant(&self, bit: usize, first: bool, last: bool) -> Option<bool> {
        const UP: usize = 1;
        (bit == UP && (first || last)).then_some(first)
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let [x, up, ..] = view.own;
        let [left_x, ..] = view.left;
        let [right_x, right_up, ..] = view.right;
        let middle = !view.first & !view.last;
        let from_left = x ^ left_x;
        let from_right = !(x ^ right_x) & !right_up;
        view.rules([
            (view.first & from_right, [!x, up]),
            (view.last & from_left, [!x, up]),
            (middle & from_left, [!x, L::ONES]),
            (middle & !from_left & from_right & up, [x, L::ZERO]),
        ])
    }
}
