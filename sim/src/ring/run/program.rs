//! A step as operations on planes, in which a lane is a cell, so that a word steps 64 at once.

use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not, Range};

use itertools::Itertools;
use ringsmith_gates::{Circuit, Lanes, Wire};

use crate::ring::cell_set::{from_left, from_right, used_bits};
use crate::ring::{CellClock, CellInputs, RingModel};

/// Machine code that does both sweeps of a [`StepProgram`], on its memory.
pub trait CompiledStep: Debug + Send + Sync {
    /// Takes one step, or a [burst](StepProgram::burst) if the memory asks for one.
    fn step(&self, memory: &mut [u64]);
}

/// Where an input of a [`Sweep`] comes from: a cell's bit of the plane with this number.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Source {
    Left(usize),
    Own(usize),
    Right(usize),
}

/// Gates that are evaluated for every cell. All reads come before any write, and the bits past the
/// last cell stay zero.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The gates.
    pub circuit: Circuit,
    /// What each of their inputs reads.
    pub sources: Vec<Source>,
    /// The plane that each of their outputs goes to.
    pub targets: Vec<usize>,
}

/// One step, on a memory of planes that starts with a frame and an input; see [`Batch`](super::Batch).
#[derive(Clone, Debug)]
pub struct StepProgram {
    /// The number of cells.
    pub n: usize,
    /// The number of planes in the memory.
    pub planes: usize,
    /// Takes the clock edge.
    pub advance: Sweep,
    /// Finds the outputs, and what the scheduler and legality need to know.
    pub observe: Sweep,
    /// The planes of the input. Those before it are the frame.
    pub input: Range<usize>,
    /// The planes that mark cell 0 and the last cell.
    pub(super) ends: [usize; 2],
    /// The plane of enabled cells. That of cells which are behind follows, then those counted.
    pub enabled: usize,
}

impl StepProgram {
    /// The most steps in a burst.
    pub const BURST: usize = 256;

    /// Where a ring of one word keeps a burst, after its planes: its length, which the step lowers
    /// to that taken before no cell was enabled; each step's `go`, which the step gives to every
    /// enabled cell where it would move none; each frame; what each counted; and the end of it all.
    pub fn burst(&self) -> [usize; 5] {
        let drawn = self.planes + 1;
        let logged = drawn + Self::BURST;
        let counted = logged + Self::BURST * self.input.start;
        [
            self.planes,
            drawn,
            logged,
            counted,
            counted + Self::BURST * (self.planes - self.enabled - 2),
        ]
    }

    /// The size of the memory.
    pub fn memory_words(&self) -> usize {
        if self.n <= 64 { self.burst()[4] } else { self.planes * self.n.div_ceil(64) }
    }

    pub(in crate::ring) fn of(ring: &RingModel) -> Self {
        let (state, words) = (ring.planes(), ring.plane_words());
        let outputs = state..state + ring.output_bits();
        let frame = ring.frame_words() / words;
        let input = frame..frame + ring.input_words() / words;
        let (ends, enabled) = ([input.end, input.end + 1], input.end + 2);
        let planes = enabled + 2 + ring.legality().widths().len();

        let sides = [Source::Left, Source::Own, Source::Right].into_iter();
        let around = sides.flat_map(|side| (0..state).map(side));
        let sources =
            around.chain(ends.into_iter().chain(input.clone()).map(Source::Own)).collect_vec();
        let sweep = |targets: Vec<usize>, pick: fn(CellClock<Wire>) -> Vec<Wire>| {
            let circuit = Circuit::record(sources.len(), |wires| {
                let (around, rest) = wires.split_at(3 * state);
                let (ports, ticks) = rest[2..].split_at(ring.inputs().len());
                let around = [0, 1, 2].map(|side| &around[side * state..][..state]);
                let tick = ticks.first().copied().unwrap_or(Wire::HIGH);
                let inputs = CellInputs { around, first: rest[0], last: rest[1], ports, tick };
                pick(ring.cell().clock(inputs))[..targets.len()].to_vec()
            });
            Sweep { circuit: circuit.simplified(), sources: sources.clone(), targets }
        };
        // A frame that has room after its outputs also keeps them as they were before the edge.
        let advance = sweep((0..state).chain(outputs.end..frame).collect(), |it| {
            [it.next, it.outputs].concat()
        });
        let observe = sweep(outputs.chain(enabled..planes).collect(), |it| {
            [it.outputs, vec![it.enabled, it.behind], it.counted].concat()
        });
        Self { n: ring.n(), planes, advance, observe, input, ends, enabled }
    }
}

/// Evaluates a [`Sweep`] gate by gate, for `WORDS` words at a time.
pub(super) struct Interpreter<'a, const WORDS: usize> {
    sweep: &'a Sweep,
    n: usize,
    /// The inputs that the gates read, by the number of their gate.
    reads: Vec<(usize, Source)>,
    values: Vec<Wide<WORDS>>,
    results: Vec<u64>,
}

impl<'a, const WORDS: usize> Interpreter<'a, WORDS> {
    pub fn new(sweep: &'a Sweep, n: usize) -> Self {
        let inputs = (1..).zip(sweep.sources.iter().copied()).zip(sweep.circuit.reads());
        Self {
            sweep,
            n,
            reads: inputs.filter_map(|(input, is_read)| is_read.then_some(input)).collect(),
            values: vec![Wide::ZERO; sweep.circuit.gates().len()],
            results: vec![0; sweep.targets.len() * n.div_ceil(64)],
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
            self.sweep.circuit.propagate(&mut self.values);
            for (index, output) in self.sweep.circuit.outputs().iter().enumerate() {
                for (value, word) in output.level(&self.values).0.into_iter().zip(span.clone()) {
                    self.results[index * words + word] = value & used_bits(n, word);
                }
            }
        }
        for (index, &target) in self.sweep.targets.iter().enumerate() {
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
