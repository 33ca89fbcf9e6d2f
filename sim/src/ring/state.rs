//! The contents of every flip-flop of a ring.

use super::Field;
use crate::bits::{bit, flip, number};

/// One flip-flop of a ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateBit {
    /// The cell.
    pub cell: usize,
    /// The plane that holds it in a state or a frame.
    pub plane: usize,
    /// The register that it is part of.
    pub field: Field,
    /// Its position there, from the least significant bit.
    pub position: usize,
}

/// A ring's state as bit planes: for each bit of each field, that bit of every cell, packed like a
/// [`CellSet`](super::CellSet). [`RingModel`](super::RingModel) makes states and names their bits.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub(super) plane_words: usize,
    pub(super) words: Vec<u64>,
}

impl State {
    /// Every plane, one after the other.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// One bit of every cell.
    pub fn plane(&self, plane: usize) -> &[u64] {
        &self.words[plane * self.plane_words..][..self.plane_words]
    }

    /// One flip-flop.
    pub fn bit(&self, cell: usize, plane: usize) -> bool {
        bit(self.plane(plane), cell)
    }

    /// The number that some planes of a cell make, such as those of a field.
    pub fn value(&self, cell: usize, planes: std::ops::Range<usize>) -> u32 {
        number(planes, |plane| self.bit(cell, plane))
    }

    /// Inverts one flip-flop.
    pub fn flip(&mut self, cell: usize, plane: usize) {
        flip(&mut self.words[plane * self.plane_words..], cell);
    }

    pub(super) fn set(&mut self, cell: usize, plane: usize, value: bool) {
        if self.bit(cell, plane) != value {
            self.flip(cell, plane);
        }
    }
}
