//! The contents of every flip-flop of a ring.

use super::cells::bit;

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
        planes.rev().fold(0, |value, plane| value << 1 | u32::from(self.bit(cell, plane)))
    }

    /// Inverts one flip-flop.
    pub fn flip(&mut self, cell: usize, plane: usize) {
        self.words[plane * self.plane_words + cell / 64] ^= 1 << (cell % 64);
    }

    pub(super) fn set(&mut self, cell: usize, plane: usize, value: bool) {
        if self.bit(cell, plane) != value {
            self.flip(cell, plane);
        }
    }
}
