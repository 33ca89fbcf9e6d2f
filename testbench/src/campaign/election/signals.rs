//! The kernel's memory for one block of lanes, read and written a lane or a vector at a time.

use std::ops::Range;

use ringsmith_sim::bits::ones;

use crate::campaign::kernel::{Slot, Vectors};

/// It is the same on every processor, since a known stride makes serving a lane much quicker.
pub(super) const WORDS: usize = 8;
pub(super) const LANES: usize = 64 * WORDS;

/// One bit of each lane.
pub(super) type Vector = [u64; WORDS];

/// The slots of a word, lowest bit first. It is empty for a port that this node does not have.
pub(super) type Bus = Range<Slot>;

/// A lane is taken modulo [`LANES`], so lanes can be numbered through several blocks.
pub(super) struct Signals<'a>(pub &'a mut [Vector]);

impl<'a> Signals<'a> {
    #[inline(always)]
    pub fn of(block: &'a mut Vectors, slots: usize) -> Self {
        Self(block.slots(0..slots).as_chunks_mut().0)
    }

    /// The number on `BITS` slots from `first` on.
    #[inline(always)]
    pub fn number<const BITS: usize>(&self, first: Slot, lane: usize) -> u64 {
        let (word, bit) = place(lane);
        let vectors = self.0[first..][..BITS].iter().rev();
        vectors.fold(0, |number, vector| number << 1 | vector[word] >> bit & 1)
    }

    #[inline(always)]
    pub fn set_number<const BITS: usize>(&mut self, first: Slot, lane: usize, number: u64) {
        let (word, bit) = place(lane);
        let number = number.rotate_left(bit);
        for (weight, vector) in (0..).zip(&mut self.0[first..][..BITS]) {
            vector[word] ^= (vector[word] ^ number.rotate_right(weight)) & 1 << bit;
        }
    }

    /// Like [`Self::number`], for a bus of any width.
    pub fn get(&self, bus: &Bus, lane: usize) -> u64 {
        bus.clone().rev().fold(0, |number, slot| number << 1 | self.number::<1>(slot, lane))
    }

    pub fn set(&mut self, bus: &Bus, lane: usize, number: u64) {
        for (weight, slot) in bus.clone().enumerate() {
            self.set_number::<1>(slot, lane, number >> weight);
        }
    }

    /// Visits the lanes of `among` in which `slot` is high, lowest first.
    #[inline(always)]
    pub fn for_each_high(
        &mut self,
        slot: Slot,
        among: &Vector,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let mut high: Vector = std::array::from_fn(|word| self.0[slot][word] & among[word]);
        // One loop over all words has one end to mispredict, where nested loops have one for each.
        let mut words =
            (0..WORDS).fold(0, |words, word| words | u64::from(high[word] != 0) << word);
        while let Some(word) = ones(words).next().map(|word| word % WORDS) {
            let lane = 64 * word + high[word].trailing_zeros() as usize % 64;
            high[word] &= high[word].wrapping_sub(1);
            words ^= u64::from(high[word] == 0) << word;
            visit(self, lane);
        }
    }
}

/// A lane's word in a vector, and its bit in that.
#[inline(always)]
fn place(lane: usize) -> (usize, u32) {
    (lane / 64 % WORDS, lane as u32 % 64)
}
