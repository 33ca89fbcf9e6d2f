//! Bits packed into 64-bit words, lowest first.

use std::ops::Range;

/// Bit `index` of `words`.
#[inline(always)]
pub fn bit(words: &[u64], index: usize) -> bool {
    words[index / 64] >> (index % 64) & 1 == 1
}

/// Inverts bit `index` of `words`.
#[inline]
pub fn flip(words: &mut [u64], index: usize) {
    words[index / 64] ^= 1 << (index % 64);
}

/// The number whose bits, from the lowest up, are the levels at `positions`.
#[inline]
pub fn number(positions: Range<usize>, level: impl Fn(usize) -> bool) -> u32 {
    positions.rev().fold(0, |value, position| value << 1 | u32::from(level(position)))
}

/// The positions of the ones in `word`, from the lowest up.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
