//! Many Boolean values at once, and counts of them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Independent Boolean values that are operated on together.
///
/// A circuit uses nothing but these operations, so a lane can stand for a cell of one ring, for one
/// of many scenarios, or for a gate of a circuit that is being recorded.
pub trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    /// False in every lane.
    const ZERO: Self;
    /// True in every lane.
    const ONES: Self;

    /// The same value in every lane.
    #[inline(always)]
    fn splat(value: bool) -> Self {
        if value { Self::ONES } else { Self::ZERO }
    }

    /// The lanes in which any of `values` is true.
    fn any(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().fold(Self::ZERO, Self::bitor)
    }

    /// The lanes in which all of `values` are true.
    fn all(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().fold(Self::ONES, Self::bitand)
    }
}

impl Lanes for bool {
    const ZERO: Self = false;
    const ONES: Self = true;
}

impl Lanes for u64 {
    const ZERO: Self = 0;
    const ONES: Self = u64::MAX;
}

/// A count in each lane, which is exact until its top bit is set. That bit then stays set.
#[derive(Clone, Debug)]
pub struct Counter<L> {
    bits: Vec<L>,
    /// The number of low bits that a carry out of them clears.
    toggling: usize,
}

impl<L: Lanes> Counter<L> {
    /// Zero, in `bits` bits. Once the top one is set, the others mean nothing.
    pub fn new(bits: usize) -> Self {
        // The bit below the top would be cleared only as the top is set, so it too may stay set.
        // A count to two then has no XOR, whose polarity can alternate along a ring.
        Self { bits: vec![L::ZERO; bits], toggling: bits.saturating_sub(2) }
    }

    /// Zero, for a count that stays exact for as long as it fits in `bits` bits.
    pub fn exact(bits: usize) -> Self {
        Self { toggling: bits.saturating_sub(1), ..Self::new(bits) }
    }

    /// Counts `values` as none, one or several.
    pub fn to_two(values: impl IntoIterator<Item = L>) -> Self {
        let mut counter = Self::new(2);
        values.into_iter().for_each(|value| counter.add(value));
        counter
    }

    /// Adds one in the lanes where `carry` is true.
    pub fn add(&mut self, mut carry: L) {
        for (place, bit) in self.bits.iter_mut().enumerate() {
            let sum = if place < self.toggling { *bit ^ carry } else { *bit | carry };
            (*bit, carry) = (sum, *bit & carry);
        }
    }

    /// Its bits, least significant first.
    pub fn bits(&self) -> &[L] {
        &self.bits
    }

    /// The lanes that have counted something.
    pub fn some(&self) -> L {
        L::any(self.bits.iter().copied())
    }

    /// The lanes that have counted more than one. That takes two bits to tell.
    pub fn several(&self) -> L {
        L::any(self.bits[1..].iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(mut counter: Counter<bool>, count: usize) -> usize {
        (0..count).for_each(|_| [true, false].into_iter().for_each(|it| counter.add(it)));
        counter.bits().iter().rev().fold(0, |number, &bit| number << 1 | usize::from(bit))
    }

    #[test]
    fn a_counter_is_exact_as_far_as_it_promises() {
        for bits in 1..6 {
            let top = 1 << (bits - 1);
            for count in 0..8 * top {
                assert_eq!(after(Counter::new(bits), count).min(top), count.min(top));
                assert!(count >= 2 * top || after(Counter::exact(bits), count) == count);
            }
        }
    }
}
