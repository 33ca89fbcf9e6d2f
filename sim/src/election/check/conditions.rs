//! What is the same for all rings of a sweep.

use std::collections::BTreeSet;

use ringsmith_protocol::{Operand, Program, Step};

use super::{Demands, THOROUGH_NODES, Winner};
use crate::election::machine::max_word;

/// Set in a marked ID, above the widest word.
pub(super) const ID_MARK: u32 = 1 << 16;
pub(super) const DRAW_MARK: u32 = 1 << 17;
/// Up to this size every node can draw a word of its own. Above it there are [`FEWEST_DRAWS`].
const DISTINCT_DRAW_NODES: usize = 5;
const FEWEST_DRAWS: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Conditions {
    pub n: usize,
    pub bits: u32,
    pub reorder: bool,
    /// Whether a packet that a node ignores is dropped before anything else happens.
    pub follows_hunches: bool,
    /// Whether a move that has been searched sleeps in the search of its siblings.
    pub lets_moves_sleep: bool,
    /// The marks in use.
    pub marks: u32,
    /// Random words are searched from 0 to below this.
    pub draws: u32,
    /// They are used as numbers, so some other values are searched as well.
    pub computes_with_draws: bool,
    pub winner: Option<Winner>,
}

impl Conditions {
    /// With nothing marked.
    pub fn new(program: &Program, demands: &Demands, n: usize) -> Self {
        let reorder = n <= THOROUGH_NODES && program.unordered;
        let distinct_draws = if n <= DISTINCT_DRAW_NODES { n as u32 } else { 0 };
        Self {
            n,
            bits: demands.widths()[0],
            reorder,
            follows_hunches: !reorder && !program.draws(),
            lets_moves_sleep: !reorder,
            marks: 0,
            draws: demands.draws.unwrap_or(distinct_draws.max(FEWEST_DRAWS)),
            computes_with_draws: false,
            winner: demands.winner,
        }
    }

    pub fn marks_ids(&self) -> bool {
        self.marks & ID_MARK != 0
    }

    pub fn marked(&self, id: u32) -> u32 {
        id | self.marks & ID_MARK
    }

    pub fn random_words(&self, program: &Program) -> Vec<u32> {
        if !program.draws() {
            return Vec::new();
        }
        let mut words: BTreeSet<_> = (0..self.draws).collect();
        if self.computes_with_draws {
            let max = max_word(self.bits);
            words.extend(near_constants(program, max).chain([max]));
        }
        words.into_iter().map(|word| word | self.marks & DRAW_MARK).collect()
    }
}

/// The program's own numbers and their neighbours, in words up to `max`.
pub(super) fn near_constants(program: &Program, max: u32) -> impl Iterator<Item = u32> {
    let constants = program.steps.iter().flat_map(Step::reads).filter_map(|word| match word {
        Operand::Constant(constant) => Some(constant.into()),
        _ => None,
    });
    constants.flat_map(move |value| near(value, max))
}

pub(super) fn near(value: u32, max: u32) -> [u32; 3] {
    [value.wrapping_sub(1), value, value + 1].map(|value| value & max)
}
