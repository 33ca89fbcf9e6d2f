//! Sets of cells, packed 64 to a word.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::bits::{bit, flip, ones};

/// A set of cells of a ring. Cell `i` is bit `i % 64` of word `i / 64`; unused bits are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CellSet {
    n: usize,
    words: SmallVec<[u64; 2]>,
}

impl CellSet {
    /// None of `n` cells.
    pub fn empty(n: usize) -> Self {
        Self { n, words: smallvec![0; n.div_ceil(64)] }
    }

    /// All `n` cells.
    pub fn full(n: usize) -> Self {
        Self::from_word_fn(n, |_| u64::MAX)
    }

    /// The cells for which `member` is true.
    pub fn from_fn(n: usize, mut member: impl FnMut(usize) -> bool) -> Self {
        let mut set = Self::empty(n);
        for cell in 0..n {
            set.words[cell / 64] |= u64::from(member(cell)) << (cell % 64);
        }
        set
    }

    /// The set in the leading words of `words`, ignoring bits past cell `n - 1`.
    pub fn from_words(n: usize, words: &[u64]) -> Self {
        Self::from_word_fn(n, |word| words[word])
    }

    /// The set whose words are `word(0)`, `word(1)` and so on, ignoring bits past cell `n - 1`.
    pub(super) fn from_word_fn(n: usize, word: impl Fn(usize) -> u64) -> Self {
        Self { n, words: (0..n.div_ceil(64)).map(|at| word(at) & used_bits(n, at)).collect() }
    }

    /// Reads a string of `0` and `1`, cell 0 first, as [`fmt::Display`] writes it.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.as_bytes();
        let binary = digits.iter().all(|digit| matches!(digit, b'0' | b'1'));
        binary.then(|| Self::from_fn(digits.len(), |cell| digits[cell] == b'1'))
    }

    /// The size of the ring.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The packed form.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Whether `cell` is in the set.
    pub fn contains(&self, cell: usize) -> bool {
        bit(&self.words, cell)
    }

    /// Adds `cell` if it is absent, and removes it otherwise.
    pub fn toggle(&mut self, cell: usize) {
        flip(&mut self.words, cell);
    }

    /// The number of cells in the set.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The cells in the set, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        let words = self.words.iter().enumerate();
        words.flat_map(|(index, &word)| ones(word).map(move |lane| 64 * index + lane))
    }
}

impl fmt::Display for CellSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        (0..self.n).try_for_each(|cell| out.write_str(if self.contains(cell) { "1" } else { "0" }))
    }
}

/// The bits of `word` that stand for cells in a ring of `n`.
#[inline(always)]
pub(super) fn used_bits(n: usize, word: usize) -> u64 {
    u64::MAX >> (64 * (word + 1)).saturating_sub(n)
}

/// For the cells of `word`, the bit that each one's left neighbour has in `plane`.
#[inline(always)]
pub(super) fn from_left(plane: &[u64], n: usize, word: usize) -> u64 {
    let before = if word == 0 { n - 1 } else { 64 * word - 1 };
    plane[word] << 1 | u64::from(bit(plane, before))
}

/// Like [`from_left`], for the right neighbours.
#[inline(always)]
pub(super) fn from_right(plane: &[u64], n: usize, word: usize) -> u64 {
    let last = (n - 1).min(64 * word + 63);
    let after = if last == n - 1 { 0 } else { last + 1 };
    plane[word] >> 1 | u64::from(bit(plane, after)) << (last % 64)
}
