//! A step with no compiler: its gates one by one.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use ringsmith_gates::Lanes;

use super::{Pass, Source};
use crate::ring::cell_set::{from_left, from_right, used_bits};

/// Evaluates a [`Pass`] gate by gate, for `WORDS` words at a time.
pub(super) struct Evaluator<'a, const WORDS: usize> {
    pass: &'a Pass,
    n: usize,
    /// The inputs that the gates read, by the number of their gate.
    reads: Vec<(usize, Source)>,
    values: Vec<Wide<WORDS>>,
    results: Vec<u64>,
}

impl<'a, const WORDS: usize> Evaluator<'a, WORDS> {
    pub fn new(pass: &'a Pass, n: usize) -> Self {
        let inputs = (1..).zip(pass.sources.iter().copied()).zip(pass.circuit.reads());
        Self {
            pass,
            n,
            reads: inputs.filter_map(|(input, is_read)| is_read.then_some(input)).collect(),
            values: vec![Wide::ZERO; pass.circuit.gates().len()],
            results: vec![0; pass.targets.len() * n.div_ceil(64)],
        }
    }

    pub fn run(&mut self, memory: &mut [u64]) {
        let (n, words) = (self.n, self.n.div_ceil(64));
        for start in (0..words).step_by(WORDS) {
            let span = start..words.min(start + WORDS);
            for &(gate, source) in &self.reads {
                let plane = |index: usize| &memory[index * words..][..words];
                for (value, word) in self.values[gate].0.iter_mut().zip(span.clone()) {
                    *value = match source {
                        Source::Left(index) => from_left(plane(index), n, word),
                        Source::Own(index) => plane(index)[word],
                        Source::Right(index) => from_right(plane(index), n, word),
                    };
                }
            }
            self.pass.circuit.propagate(&mut self.values);
            for (index, output) in self.pass.circuit.outputs().iter().enumerate() {
                for (value, word) in output.level(&self.values).0.into_iter().zip(span.clone()) {
                    self.results[index * words + word] = value & used_bits(n, word);
                }
            }
        }
        for (index, &target) in self.pass.targets.iter().enumerate() {
            for word in 0..words {
                memory[target * words + word] = self.results[index * words + word];
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Wide<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Lanes for Wide<WORDS> {
    const ZERO: Self = Self([0; WORDS]);
    const ONES: Self = Self([u64::MAX; WORDS]);
}

impl<const WORDS: usize> Not for Wide<WORDS> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONES
    }
}

macro_rules! word_by_word {
    ($($operator:ident :: $method:ident),*) => {$(
        impl<const WORDS: usize> $operator for Wide<WORDS> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}
word_by_word!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);
