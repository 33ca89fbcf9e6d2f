//! A ring under Verilator as a [`Device`].

use itertools::Itertools;
use ringsmith_sim::bits;
use ringsmith_sim::ring::{CellSet, Fault, State};

use super::wiring::Wiring;
use super::{CosimError, Device};
use crate::hardware::Hardware;
use crate::verilator::{Clock, Cycle, Model, Signal};

/// The clock edges for which a reset is held.
pub const RESET_CLOCKS: usize = 4;

/// One powered instance of a [`super::Simulator`]'s hardware.
pub(super) struct Verilated<'a> {
    model: Model,
    hardware: &'a Hardware,
    wiring: &'a Wiring,
    cycle: Cycle,
    /// Present if `cycle` samples the outputs before the edge, for which frames have no room.
    early: Option<EarlyOutputs>,
    is_fresh: bool,
    script: Script,
    steps_taken: u64,
}

/// What happens in a run beyond its scenario.
pub(super) struct Script {
    /// Chooses what the hardware does before its reset.
    pub seed: u64,
    /// Whether the design's assertions apply.
    pub checks: bool,
    /// Flip-flops off the state path, and the step before which each is flipped, the latest first.
    pub flips: Vec<(u64, Signal)>,
}

#[derive(Default)]
struct EarlyOutputs {
    long_frames: Vec<u64>,
    outputs: Vec<u64>,
}

impl<'a> Verilated<'a> {
    pub(super) fn new(
        model: Model,
        hardware: &'a Hardware,
        wiring: &'a Wiring,
        script: Script,
    ) -> Result<Self, CosimError> {
        let (ring, ports) = (hardware.ring(), &wiring.ports);
        // The input stands in for a bit that is no flip-flop: each step sets it anew, and the
        // comparison leaves it out.
        let planes = wiring.state.iter().map(|plane| {
            let bits = plane.iter().zip(&ports.inputs[0]);
            bits.map(|(signal, &input)| signal.unwrap_or(input)).collect_vec()
        });
        let bus = |port: &[Signal]| model.bus([port.iter().copied()]);
        // Our own outputs are made from the state alone.
        let early =
            (!ring.has_early_outputs() && hardware.style().is_none()).then(EarlyOutputs::default);
        let before_edge =
            (ring.has_early_outputs() || early.is_some()).then(|| model.bus(ports.outputs.clone()));
        let clock = match (ring.has_own_clocks(), &before_edge) {
            (true, _) => Clock::Chosen(bus(&ports.clock)),
            (false, Some(_)) => Clock::Every(bus(&ports.clock)),
            // It is our own Verilog, then, which does nothing on a falling edge.
            (false, None) => model.rising_clock("clk")?,
        };
        let cycle = Cycle {
            clock,
            inputs: model.bus(ports.inputs.clone()),
            outputs: model.bus(planes.chain(ports.outputs.clone())),
            before_edge,
        };
        Ok(Self { model, hardware, wiring, cycle, early, is_fresh: true, script, steps_taken: 0 })
    }

    fn stopped(&self, error: verilator_sys::Error) -> CosimError {
        CosimError::from(error).naming(self.hardware)
    }

    fn deposit(&mut self, state: &[u64]) {
        let mut stored = state.to_vec();
        self.wiring.invert(&mut stored);
        self.model.write(&self.cycle.outputs, &stored);
    }

    /// Takes the ring away from its power-on state, so that only the reset can bring it back.
    /// An odd seed inverts every bit and raises every input; an even one chooses them at random.
    fn reset(&mut self, port: Signal, active: bool) -> Result<(), verilator_sys::Error> {
        let (ring, seed) = (self.hardware.ring(), self.script.seed);
        let all = CellSet::full(ring.n());
        let mut inputs = all.words().repeat(ring.input_words() / ring.plane_words());
        let mut away = ring.power_on().words().iter().map(|word| !word).collect_vec();
        if seed % 2 == 0 {
            away = ring.random_state(seed).words().to_vec();
            let go = ring.random_state(!seed);
            inputs[..ring.plane_words()].copy_from_slice(&go.words()[..ring.plane_words()]);
        }
        let mut outputs = vec![0; self.cycle.output_words()];
        self.model.check_assertions(false);
        for (level, clocks) in [(!active, 1 + seed as usize % 8), (active, RESET_CLOCKS)] {
            self.model.set(port, level.into());
            for _ in 0..clocks {
                self.model.run(&self.cycle, 1, &inputs, &mut outputs)?;
            }
            if level != active && self.hardware.state_path().is_some() {
                self.deposit(&away);
            }
        }
        self.model.set(port, (!active).into());
        self.model.settle()
    }

    fn clock(
        &mut self,
        steps: usize,
        inputs: &[u64],
        frames: &mut [u64],
    ) -> Result<(), verilator_sys::Error> {
        self.steps_taken += steps as u64;
        let Some(EarlyOutputs { long_frames, outputs }) = &mut self.early else {
            return self.model.run(&self.cycle, steps, inputs, frames);
        };
        let (words, long_words) = (self.hardware.ring().frame_words(), self.cycle.output_words());
        long_frames.resize(steps * long_words, 0);
        self.model.run(&self.cycle, steps, inputs, long_frames)?;
        for (frame, long_frame) in frames.chunks_mut(words).zip(long_frames.chunks(long_words)) {
            frame.copy_from_slice(&long_frame[..words]);
            outputs.extend_from_slice(&long_frame[words..]);
        }
        Ok(())
    }
}

impl Device for Verilated<'_> {
    type Error = CosimError;

    /// A run from power-on gets no deposit, so that it tests the initial values, or the reset.
    fn load(&mut self, state: &State) -> Result<(), CosimError> {
        let is_fresh = std::mem::take(&mut self.is_fresh);
        if let (true, Some((port, active))) = (is_fresh, self.wiring.ports.reset) {
            self.reset(port, active).map_err(|error| self.stopped(error))?;
        }
        self.model.check_assertions(self.script.checks);
        if !(is_fresh && *state == self.hardware.ring().power_on()) {
            self.deposit(state.words());
        }
        Ok(())
    }

    fn flip(&mut self, fault: Fault) -> Result<(), CosimError> {
        if let Some(signal) = self.wiring.state[fault.plane][fault.cell] {
            self.model.set(signal, !self.model.get(signal));
        }
        Ok(())
    }

    fn read(&mut self, frame: &mut [u64]) -> Result<(), CosimError> {
        self.model.write(&self.cycle.inputs, &vec![0; self.cycle.inputs.words()]);
        self.model.settle().map_err(|error| self.stopped(error))?;
        let (outputs, before_edge) = frame.split_at_mut(self.cycle.outputs.words());
        self.model.read(&self.cycle.outputs, outputs);
        self.cycle.before_edge.iter().for_each(|bus| self.model.read(bus, before_edge));
        self.wiring.invert(frame);
        Ok(())
    }

    fn run(&mut self, steps: usize, inputs: &[u64], frames: &mut [u64]) -> Result<(), CosimError> {
        let ring = self.hardware.ring();
        let (input_words, frame_words) = (ring.input_words(), ring.frame_words());
        self.early.iter_mut().for_each(|early| early.outputs.clear());
        let mut done = 0;
        while done < steps {
            while let Some((_, signal)) =
                self.script.flips.pop_if(|flip| flip.0 <= self.steps_taken)
            {
                self.model.set(signal, !self.model.get(signal));
            }
            let calm = self.script.flips.last().map_or(u64::MAX, |flip| flip.0 - self.steps_taken);
            let count = calm.min((steps - done) as u64) as usize;
            self.clock(count, &inputs[done * input_words..], &mut frames[done * frame_words..])
                .map_err(|error| self.stopped(error))?;
            done += count;
        }
        if !self.wiring.inverted.is_empty() {
            frames.chunks_mut(frame_words).for_each(|frame| self.wiring.invert(frame));
        }
        Ok(())
    }

    fn observes(&self, cell: usize, plane: usize) -> bool {
        self.wiring.state.get(plane).is_none_or(|signals| signals[cell].is_some())
    }

    fn outputs_before_edges(&self) -> Option<&[u64]> {
        self.early.as_ref().map(|early| early.outputs.as_slice())
    }
}

impl Wiring {
    /// Turns a state into what the flip-flops hold, or back.
    fn invert(&self, state: &mut [u64]) {
        self.inverted.iter().for_each(|&position| bits::flip(state, position));
    }
}
