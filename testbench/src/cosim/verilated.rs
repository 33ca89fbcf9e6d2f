//! A ring under Verilator as a [`Device`].

use itertools::Itertools;
use ringsmith_sim::ring::{Fault, State};

use super::wiring::Wiring;
use super::{CosimError, Device};
use crate::hardware::Hardware;
use crate::verilator::{Clock, Cycle, Model};

/// One powered instance of a [`super::Simulator`]'s hardware.
pub(super) struct Verilated<'a> {
    model: Model,
    hardware: &'a Hardware,
    wiring: &'a Wiring,
    cycle: Cycle,
    /// Present if `cycle` samples `token` before the edge, for which frames have no room.
    early: Option<EarlyTokens>,
    is_fresh: bool,
}

#[derive(Default)]
struct EarlyTokens {
    long_frames: Vec<u64>,
    tokens: Vec<u64>,
}

impl<'a> Verilated<'a> {
    pub(super) fn new(
        model: Model,
        hardware: &'a Hardware,
        wiring: &'a Wiring,
    ) -> Result<Self, CosimError> {
        let (ring, ports) = (hardware.ring(), wiring.ports);
        // The input stands in for a bit that is no flip-flop: each step sets it anew, and the
        // comparison leaves it out.
        let planes = wiring.state.iter().map(|plane| {
            let bits = plane.iter().enumerate();
            bits.map(|(cell, signal)| signal.unwrap_or(ports.input.bit(cell))).collect_vec()
        });
        // Our own `token` is made from the state alone.
        let early = (!ring.is_arbiter() && hardware.style().is_none()).then(EarlyTokens::default);
        let before_edge =
            (ring.is_arbiter() || early.is_some()).then(|| model.bus([[ports.output]]));
        let clock = match (ring.has_own_clocks(), &before_edge) {
            (true, _) => Clock::Chosen(model.bus([[ports.clock]])),
            (false, Some(_)) => Clock::Every(model.bus([[ports.clock]])),
            // It is our own Verilog, then, which does nothing on a falling edge.
            (false, None) => model.rising_clock("clk")?,
        };
        let cycle = Cycle {
            clock,
            inputs: model.bus([[ports.input]]),
            outputs: model.bus(planes.chain([vec![ports.output]])),
            before_edge,
        };
        Ok(Self { model, hardware, wiring, cycle, early, is_fresh: true })
    }
}

impl Device for Verilated<'_> {
    type Error = CosimError;

    /// A run from power-on gets no deposit, so that it tests the initial values.
    fn load(&mut self, state: &State) -> Result<(), CosimError> {
        if !(std::mem::take(&mut self.is_fresh) && *state == self.hardware.ring().power_on()) {
            self.model.write(&self.cycle.outputs, state.words());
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
        self.model.set(self.wiring.ports.input, 0);
        let stopped = |error| CosimError::from(error).naming(self.hardware);
        self.model.settle().map_err(stopped)?;
        let (outputs, before_edge) = frame.split_at_mut(self.cycle.outputs.words());
        self.model.read(&self.cycle.outputs, outputs);
        self.cycle.before_edge.iter().for_each(|bus| self.model.read(bus, before_edge));
        Ok(())
    }

    fn run(&mut self, steps: usize, inputs: &[u64], frames: &mut [u64]) -> Result<(), CosimError> {
        let stopped = |error| CosimError::from(error).naming(self.hardware);
        let Some(EarlyTokens { long_frames, tokens }) = &mut self.early else {
            return self.model.run(&self.cycle, steps, inputs, frames).map_err(stopped);
        };
        let (words, long_words) = (self.hardware.ring().frame_words(), self.cycle.output_words());
        long_frames.resize(steps * long_words, 0);
        self.model.run(&self.cycle, steps, inputs, long_frames).map_err(stopped)?;
        tokens.clear();
        for (frame, long_frame) in frames.chunks_mut(words).zip(long_frames.chunks(long_words)) {
            frame.copy_from_slice(&long_frame[..words]);
            tokens.extend_from_slice(&long_frame[words..]);
        }
        Ok(())
    }

    fn observes(&self, cell: usize, plane: usize) -> bool {
        self.wiring.state.get(plane).is_none_or(|signals| signals[cell].is_some())
    }

    fn tokens_before_edges(&self) -> Option<&[u64]> {
        self.early.as_ref().map(|early| early.tokens.as_slice())
    }
}
