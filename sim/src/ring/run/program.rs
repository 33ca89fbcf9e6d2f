//! A step as operations on planes, in which a lane is a cell, so that a word steps 64 at once.

use std::fmt::Debug;
use std::ops::Range;

use itertools::Itertools;
use ringsmith_gates::{Circuit, Wire};

use crate::ring::{CellClock, CellInputs, RingModel};

/// Machine code that does both passes of a [`StepProgram`], on its memory.
pub trait CompiledStep: Debug + Send + Sync {
    /// Takes one step, or a [burst](StepProgram::burst) if the memory asks for one.
    fn step(&self, memory: &mut [u64]);
}

/// Where an input of a [`Pass`] comes from: a cell's bit of the plane with this number.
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
pub struct Pass {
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
    pub advance: Pass,
    /// Finds the outputs, and what the scheduler and legality need to know.
    pub observe: Pass,
    /// The planes of the input. Those before it are the frame.
    pub input: Range<usize>,
    /// The planes that mark cell 0 and the last cell.
    pub(super) ends: [usize; 2],
    /// The plane of enabled cells. That of cells which are behind follows, then those counted.
    pub enabled: usize,
}

/// Where a ring of one word keeps a burst of steps, after its planes, in words.
#[derive(Clone, Copy, Debug)]
pub struct BurstLayout {
    /// The number of steps asked for, which becomes that taken before no cell was enabled.
    pub length: usize,
    /// Each step's `go`. Where it would move no cell, the step gives it to every enabled one.
    pub drawn: usize,
    /// Each step's frame.
    pub logged: usize,
    /// The cells that legality counts after each step.
    pub counted: usize,
    /// The end of it all.
    pub end: usize,
}

impl StepProgram {
    /// The most steps in a burst.
    pub const BURST: usize = 256;

    /// Where a burst is kept.
    pub fn burst(&self) -> BurstLayout {
        let (length, drawn) = (self.planes, self.planes + 1);
        let logged = drawn + Self::BURST;
        let counted = logged + Self::BURST * self.input.start;
        let end = counted + Self::BURST * self.counted().len();
        BurstLayout { length, drawn, logged, counted, end }
    }

    /// The planes of the cells that legality counts.
    pub(super) fn counted(&self) -> Range<usize> {
        self.enabled + 2..self.planes
    }

    /// The size of the memory.
    pub fn memory_words(&self) -> usize {
        if self.n <= 64 { self.burst().end } else { self.planes * self.n.div_ceil(64) }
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
        let pass = |targets: Vec<usize>, pick: fn(CellClock<Wire>) -> Vec<Wire>| {
            let circuit = Circuit::record(sources.len(), |wires| {
                let (around, rest) = wires.split_at(3 * state);
                let (ports, ticks) = rest[2..].split_at(ring.inputs().len());
                let around = [0, 1, 2].map(|side| &around[side * state..][..state]);
                let tick = ticks.first().copied().unwrap_or(Wire::HIGH);
                let inputs = CellInputs { around, first: rest[0], last: rest[1], ports, tick };
                pick(ring.cell().clock(inputs))[..targets.len()].to_vec()
            });
            Pass { circuit: circuit.simplified(), sources: sources.clone(), targets }
        };
        // A frame that has room after its outputs also keeps them as they were before the edge.
        let advance = pass((0..state).chain(outputs.end..frame).collect(), |it| {
            [it.next, it.outputs].concat()
        });
        let observe = pass(outputs.chain(enabled..planes).collect(), |it| {
            [it.outputs, vec![it.enabled, it.behind], it.counted].concat()
        });
        Self { n: ring.n(), planes, advance, observe, input, ends, enabled }
    }
}
