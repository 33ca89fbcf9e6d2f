//! Machine code that takes one step of many scenarios, one in each bit of a vector.
//!
//! A [`Program`] is gates over a memory of vectors. [`emit`] prints it as C++, and the compiler turns
//! that into a library for this processor.

mod emit;
mod program;
mod table;

use std::fmt;
use std::ops::Range;

pub(super) use self::program::{Bindings, GENERATOR, Program, Slot};
use crate::tools::{ToolError, native};

/// Code of more lines than this takes the compiler longer than most campaigns run.
const MOST_LINES: usize = 20_000;
/// A vector that straddles two cache lines takes twice as long to move.
const CACHE_LINE_BYTES: usize = 64;

/// How many scenarios a kernel runs at once. No result depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width {
    words: usize,
}

impl Width {
    /// One machine word.
    pub const NARROWEST: Self = Self { words: 1 };

    /// A width of 64, 128, 256 or 512 scenarios. Each works on every processor.
    pub fn of(lanes: usize) -> Option<Self> {
        [64, 128, 256, 512].contains(&lanes).then_some(Self { words: lanes / 64 })
    }

    /// The width of this processor's widest vectors.
    pub fn widest() -> Self {
        Self { words: native::vector_unit().0 }
    }
}

impl fmt::Display for Width {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", 64 * self.words)
    }
}

/// A compiled [`Program`].
pub(super) struct Compiled {
    library: verilator_sys::Kernel,
    width: Width,
}

impl Compiled {
    /// Compiles a program that uses the first `slots` slots.
    pub fn new(program: &Program, slots: usize, width: Width) -> Result<Self, ToolError> {
        Ok(Self { library: compile(&emit::emit(program, slots), width)?, width })
    }

    /// Like [`new`](Self::new), but a program that would be long as code becomes a [`table`].
    pub fn of_any_size(program: &Program, slots: usize, width: Width) -> Result<Self, ToolError> {
        let code =
            Some(emit::emit(program, slots)).filter(|code| code.lines().count() <= MOST_LINES);
        let source = code.unwrap_or_else(|| table::emit(program, slots));
        Ok(Self { library: compile(&source, width)?, width })
    }

    /// The number of words in a vector.
    pub fn words(&self) -> usize {
        self.width.words
    }

    /// A memory of zeros.
    pub fn vectors(&self) -> Vectors<'_> {
        let buffer = vec![0u64; self.library.words() + CACHE_LINE_BYTES / size_of::<u64>()];
        let start = buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE_BYTES / size_of::<u64>();
        Vectors { library: &self.library, buffer, start, words: self.words() }
    }
}

fn compile(source: &str, width: Width) -> Result<verilator_sys::Kernel, ToolError> {
    native::compile(source, &[&format!("-DWORDS={}", width.words)])
}

/// The memory of one thread's scenarios.
pub(super) struct Vectors<'a> {
    library: &'a verilator_sys::Kernel,
    buffer: Vec<u64>,
    start: usize,
    words: usize,
}

impl Vectors<'_> {
    #[inline]
    pub fn step(&mut self) {
        self.library.step(&mut self.buffer[self.start..]);
    }

    #[inline]
    pub fn vector(&self, slot: Slot) -> &[u64] {
        &self.buffer[self.start + slot * self.words..][..self.words]
    }

    /// The words of some consecutive slots.
    #[inline]
    pub fn slots(&mut self, slots: Range<Slot>) -> &mut [u64] {
        &mut self.buffer[self.start..][slots.start * self.words..slots.end * self.words]
    }

    /// Sets one word of each of some slots, in their order.
    #[inline]
    pub fn fill_word(&mut self, word: usize, slots: &[Slot], mut value: impl FnMut() -> u64) {
        let (memory, words) = (&mut self.buffer[self.start + word..], self.words);
        slots.iter().for_each(|slot| memory[slot * words] = value());
    }

    #[inline]
    pub fn word(&mut self, slot: Slot, word: usize) -> &mut u64 {
        &mut self.buffer[self.start + slot * self.words + word]
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::gates::Wire;

    #[test]
    fn a_table_does_what_the_code_does() {
        const SLOTS: usize = 202;
        let (mut random, mut program) = (Xoshiro256PlusPlus::seed_from_u64(1), Program::default());
        let mut wires = vec![Wire::LOW];
        for target in GENERATOR.len()..SLOTS {
            wires.extend([
                program.random(),
                program.load(random.random_range(GENERATOR.len()..SLOTS)),
            ]);
            for _ in 0..4 {
                let [a, b, c] = [3, 12, wires.len()].map(|back| {
                    let index = wires.len().saturating_sub(random.random_range(1..=back));
                    wires[index].inverted_if(random.random())
                });
                wires.push(match random.random_range(0..3) {
                    0 => program.graph.and(a, b),
                    1 => program.graph.xor(a, c),
                    _ => program.graph.mux(c, a, b),
                });
            }
            program.store(target, wires[wires.len() - random.random_range(1..6)]);
            program.end_stage();
        }
        let start: Vec<u64> = (0..SLOTS).map(|_| random.random()).collect();
        let [code, table] = [emit::emit, table::emit].map(|emit| {
            let library = compile(&emit(&program, SLOTS), Width::NARROWEST).unwrap();
            let compiled = Compiled { library, width: Width::NARROWEST };
            let mut memory = compiled.vectors();
            memory.slots(0..SLOTS).copy_from_slice(&start);
            (0..3).for_each(|_| memory.step());
            memory.slots(0..SLOTS).to_vec()
        });
        assert!(code == table && code != start);
    }
}
