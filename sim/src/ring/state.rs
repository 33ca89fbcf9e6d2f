//! The contents of every flip-flop of a ring.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::cell_set::used_bits;
use super::{Field, RingError, RingModel};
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
/// [`CellSet`](super::CellSet). [`RingModel`] makes states and names their bits.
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

impl RingModel {
    /// The state at power-on, with every flip-flop zero.
    pub fn power_on(&self) -> State {
        self.state_from_words(&vec![0; self.planes() * self.plane_words()])
    }

    /// A state in which every flip-flop is random, so that spare codes occur too.
    pub fn random_state(&self, seed: u64) -> State {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // The schedule draws from the start of the same seed's stream.
        random.jump();
        let words = (0..self.planes() * self.plane_words()).map(|_| random.next_u64());
        self.state_from_words(&words.collect::<Vec<_>>())
    }

    /// The state in the leading planes of `words`, such as a frame. Constants keep their values.
    pub fn state_from_words(&self, words: &[u64]) -> State {
        let plane_words = self.plane_words();
        let words = (0..self.planes() * plane_words)
            .map(|index| words[index] & used_bits(self.n(), index % plane_words))
            .collect();
        let mut state = State { plane_words, words };
        for cell in [0, self.n() - 1] {
            for plane in 0..self.planes() {
                if let Some(value) = self.constant(cell, plane) {
                    state.set(cell, plane, value);
                }
            }
        }
        state
    }

    /// The state whose flip-flops are `bit(cell, plane)`. Constants keep their values.
    pub fn state_from_fn(&self, mut bit: impl FnMut(usize, usize) -> bool) -> State {
        let mut state = self.power_on();
        for cell in 0..self.n() {
            for plane in (0..self.planes()).filter(|&plane| self.constant(cell, plane).is_none()) {
                state.set(cell, plane, bit(cell, plane));
            }
        }
        state
    }

    /// Each field's name, and what it holds in each cell. A spare code counts on from the highest value.
    pub fn values(&self, state: &State) -> impl Iterator<Item = (&'static str, Vec<i64>)> {
        self.field_planes().map(move |(field, planes)| {
            let value = |cell| field.low + i64::from(state.value(cell, planes.clone()));
            (field.name, (0..self.n()).map(value).collect())
        })
    }

    /// Sets a field of every cell, cell 0 first, to what [`values`](Self::values) would give.
    pub fn set_field(
        &self,
        state: &mut State,
        name: &str,
        values: &[i64],
    ) -> Result<(), RingError> {
        let (Field { name: field, bits, low, .. }, planes) = self.field(name)?;
        if values.len() != self.n() {
            return Err(RingError::StartLength { field, n: self.n(), given: values.len() });
        }
        let high = low + (1 << bits) - 1;
        if let Some(&value) = values.iter().find(|value| !(low..=high).contains(value)) {
            return Err(RingError::StartValue { field, value, low, high });
        }
        for (cell, &value) in values.iter().enumerate() {
            for (position, plane) in planes.clone().enumerate() {
                let level =
                    self.constant(cell, plane).unwrap_or((value - low) >> position & 1 == 1);
                state.set(cell, plane, level);
            }
        }
        Ok(())
    }
}
