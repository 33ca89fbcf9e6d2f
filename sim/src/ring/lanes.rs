//! Many Boolean values at once, and small numbers made of them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Independent Boolean values that are operated on together.
///
/// The rules use nothing but these operations, so a lane can stand for a cell of one ring, for one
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

    /// `then` in the lanes where `self` is true, and `otherwise` in the rest.
    #[inline(always)]
    fn select(self, then: Self, otherwise: Self) -> Self {
        otherwise ^ (self & (then ^ otherwise))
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

/// The bits of `value`, least significant first, in every lane.
#[inline(always)]
pub(super) fn constant<L: Lanes, const BITS: usize>(value: u32) -> [L; BITS] {
    let mut bits = [L::ZERO; BITS];
    for (position, bit) in bits.iter_mut().enumerate() {
        *bit = L::splat(value >> position & 1 == 1);
    }
    bits
}

/// The lanes in which the number `bits`, least significant first, is below `bound`.
#[inline(always)]
pub(super) fn below<L: Lanes>(bits: &[L], bound: u32) -> L {
    if bound >> bits.len() != 0 {
        return L::ONES;
    }
    let mut less = L::ZERO;
    for (position, &bit) in bits.iter().enumerate() {
        less = if bound >> position & 1 == 1 { less | !bit } else { less & !bit };
    }
    less
}

/// One mask for each value in `0..VALUES` of the number `bits`. Larger codes read as zero.
#[inline(always)]
pub(super) fn decode<L: Lanes, const VALUES: usize>(bits: &[L]) -> [L; VALUES] {
    let mut is = [L::ONES; VALUES];
    for value in 1..VALUES {
        for (position, &bit) in bits.iter().enumerate() {
            is[value] = is[value] & if value >> position & 1 == 1 { bit } else { !bit };
        }
        is[0] = is[0] & !is[value];
    }
    is
}
