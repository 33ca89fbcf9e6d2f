//! Consecutive steps of a run, packed for a device to replay and compare.

use std::ops::Range;

use crate::ring::{CellSet, Fault, RingModel, Stimulus};

/// Some consecutive steps with no fault between them. Reuse one to avoid allocation.
///
/// Everything is in planes of [`RingModel::plane_words`] words, with unused bits zero.
/// - An *input* is a plane for each of the [`RingModel::inputs`], then the plane of ticks if cells
///   have their own clocks.
/// - A *frame* is the state's planes after a clock edge, then the planes of the outputs after the
///   edge with the input still applied, then any early outputs; see [`FrameLayout`].
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// The number of the first step in the run.
    pub first_step: u64,
    /// The number of steps. It is zero only if the ring cannot move or the run has no steps.
    pub steps: usize,
    /// The flips applied just before the first step.
    pub faults: Vec<Fault>,
    /// The frame before the first step, after those flips, with `req` low.
    pub start: Vec<u64>,
    /// The input of each step, [`RingModel::input_words`] each.
    pub inputs: Vec<u64>,
    /// The frame after each step, [`RingModel::frame_words`] each.
    pub frames: Vec<u64>,
}

/// Where the parts of a frame lie, in words. They come in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameLayout {
    /// The state after the edge.
    pub state: Range<usize>,
    /// The outputs after the edge.
    pub outputs: Range<usize>,
    /// The outputs before the edge. It is empty unless [`RingModel::has_early_outputs`].
    pub early_outputs: Range<usize>,
}

impl Batch {
    /// The input of the step at `index` in this batch.
    pub fn input(&self, index: usize) -> &[u64] {
        let words = self.inputs.len() / self.steps;
        &self.inputs[index * words..][..words]
    }

    /// The frame after the step at `index`.
    pub fn frame(&self, index: usize) -> &[u64] {
        &self.frames[index * self.start.len()..][..self.start.len()]
    }

    /// The frame before the step at `index`, which may be `steps` for the last frame of all.
    pub fn frame_before(&self, index: usize) -> &[u64] {
        index.checked_sub(1).map_or(&self.start, |previous| self.frame(previous))
    }

    /// Drops all but the first `steps` steps.
    pub fn truncate(&mut self, steps: usize) {
        if steps < self.steps {
            self.inputs.truncate(self.inputs.len() / self.steps * steps);
            self.frames.truncate(self.start.len() * steps);
            self.steps = steps;
        }
    }
}

impl RingModel {
    /// The size of one step's input in a [`Batch`].
    pub fn input_words(&self) -> usize {
        (self.inputs().len() + usize::from(self.has_own_clocks())) * self.plane_words()
    }

    /// The size of one frame in a [`Batch`].
    pub fn frame_words(&self) -> usize {
        self.frame_layout().early_outputs.end
    }

    /// The parts of a frame.
    pub fn frame_layout(&self) -> FrameLayout {
        let output_words = self.output_bits() * self.plane_words();
        let state = 0..self.planes() * self.plane_words();
        let outputs = state.end..state.end + output_words;
        let early_words = if self.has_early_outputs() { output_words } else { 0 };
        FrameLayout { state, early_outputs: outputs.end..outputs.end + early_words, outputs }
    }

    /// Unpacks one step's input.
    pub fn stimulus(&self, input: &[u64]) -> Stimulus {
        let plane = |index| CellSet::from_words(self.n(), &input[index * self.plane_words()..]);
        let ports = self.inputs().len();
        let ticks = self.has_own_clocks().then(|| plane(ports));
        Stimulus { input: plane(0), ticks, coins: (1..ports).map(plane).collect() }
    }

    /// Packs one step's input. Clocks that it leaves out tick, and coins fall false.
    pub fn packed(&self, stimulus: &Stimulus) -> Vec<u64> {
        let ports = [&stimulus.input].into_iter().chain(&stimulus.coins);
        let mut input: Vec<_> = ports.flat_map(|port| port.words()).copied().collect();
        input.resize(self.inputs().len() * self.plane_words(), 0);
        if self.has_own_clocks() {
            input.extend(stimulus.ticks.as_ref().unwrap_or(&CellSet::full(self.n())).words());
        }
        input
    }

    /// The `token` or `grant` plane of a frame, in a ring that has one.
    pub fn output(&self, frame: &[u64]) -> CellSet {
        CellSet::from_words(self.n(), &frame[self.frame_layout().outputs])
    }
}
