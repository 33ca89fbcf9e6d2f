//! A ring under Verilator as a [`Device`].

use itertools::Itertools;
use ringsmith_sim::ring::{Fault, RingModel, State};

use super::{CosimError, Device, Hardware, StateBit};
use crate::verilator::{Clock, Cycle, Direction, Model, Signal};

/// A ring's three ports.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ports {
    clock: Signal,
    input: Signal,
    output: Signal,
}

/// Where a compiled design has the ring's ports and flip-flops.
#[derive(Debug)]
pub(super) struct Wiring {
    ports: Ports,
    /// By plane and cell. `None` for a constant, and throughout if there is no state path.
    state: Vec<Vec<Option<Signal>>>,
}

/// One powered instance of a [`super::Simulator`]'s hardware.
pub(super) struct Verilated<'a> {
    model: Model,
    ring: &'a RingModel,
    wiring: &'a Wiring,
    cycle: Cycle,
    /// Present if `cycle` samples `token` before the edge, for which frames have no room.
    early: Option<EarlyTokens>,
}

#[derive(Default)]
struct EarlyTokens {
    long_frames: Vec<u64>,
    tokens: Vec<u64>,
}

impl Ports {
    /// Further outputs do no harm, but a further input would be left undriven.
    pub(super) fn find(model: &Model, hardware: &Hardware) -> Result<Self, CosimError> {
        let ring = hardware.ring();
        let needed = [
            (Direction::Input, if ring.has_own_clocks() { ring.n() } else { 1 }, "clk"),
            (Direction::Input, ring.n(), ring.input_name()),
            (Direction::Output, ring.n(), ring.output_name()),
        ];
        let ports = model
            .variables()
            .filter_map(|port| Some((port.direction?, port.width(), port.name.as_str())));
        let found = ports.collect_vec();
        if !needed.iter().all(|port| found.contains(port))
            || found.iter().any(|port| port.0 != Direction::Output && !needed.contains(port))
        {
            let top = hardware.verilog().top().to_owned();
            return Err(CosimError::Ports {
                top,
                needed: declare(&needed),
                found: declare(&found),
            });
        }
        let [clock, input, output] = needed.map(|(_, _, name)| model.port(name));
        Ok(Self { clock: clock?, input: input?, output: output? })
    }
}

fn declare(ports: &[(Direction, usize, &str)]) -> String {
    let declare = |&(direction, width, name): &(Direction, usize, &str)| {
        let direction = format!("{direction:?}").to_lowercase();
        match width {
            1 => format!("{direction} {name}"),
            _ => format!("{direction} [{}:0] {name}", width - 1),
        }
    };
    ports.iter().map(declare).join(", ")
}

impl Wiring {
    pub(super) fn new(ring: &RingModel, ports: Ports, flip_flops: &[(StateBit, Signal)]) -> Self {
        let mut state = vec![vec![None; ring.n()]; ring.planes()];
        for &(bit, signal) in flip_flops {
            state[bit.plane][bit.cell] = Some(signal);
        }
        Self { ports, state }
    }
}

impl<'a> Verilated<'a> {
    pub(super) fn new(model: Model, hardware: &'a Hardware, wiring: &'a Wiring) -> Self {
        let (ring, ports) = (hardware.ring(), wiring.ports);
        // Any bit will do for one that cannot be read, since the comparison leaves it out.
        let planes = wiring.state.iter().map(|plane| {
            let bits = plane.iter().enumerate();
            bits.map(|(cell, signal)| signal.unwrap_or(ports.output.bit(cell))).collect_vec()
        });
        // Our own `token` is made from the state alone.
        let early = (!ring.is_arbiter() && hardware.style().is_none()).then(EarlyTokens::default);
        let clocks = model.bus([[ports.clock]]);
        let cycle = Cycle {
            clock: if ring.has_own_clocks() { Clock::Chosen(clocks) } else { Clock::Every(clocks) },
            inputs: model.bus([[ports.input]]),
            outputs: model.bus(planes.chain([vec![ports.output]])),
            before_edge: (ring.is_arbiter() || early.is_some())
                .then(|| model.bus([[ports.output]])),
        };
        Self { model, ring, wiring, cycle, early }
    }
}

impl Device for Verilated<'_> {
    type Error = CosimError;

    /// A run from power-on gets no deposit, so that it tests the initial values.
    fn load(&mut self, state: &State) -> Result<(), CosimError> {
        if *state == self.ring.power_on() {
            return Ok(());
        }
        for (plane, signals) in self.wiring.state.iter().enumerate() {
            for (cell, signal) in signals.iter().enumerate() {
                if let Some(signal) = *signal {
                    self.model.set(signal, state.bit(cell, plane).into());
                }
            }
        }
        Ok(())
    }

    fn flip(&mut self, fault: Fault) -> Result<(), CosimError> {
        let signal = self.wiring.state[fault.plane][fault.cell].ok_or(CosimError::NoStatePath)?;
        self.model.set(signal, !self.model.get(signal));
        Ok(())
    }

    fn read(&mut self, frame: &mut [u64]) -> Result<(), CosimError> {
        self.model.set(self.wiring.ports.input, 0);
        self.model.settle()?;
        let (outputs, before_edge) = frame.split_at_mut(self.cycle.outputs.words());
        self.model.read(&self.cycle.outputs, outputs);
        self.cycle.before_edge.iter().for_each(|bus| self.model.read(bus, before_edge));
        Ok(())
    }

    fn run(&mut self, steps: usize, inputs: &[u64], frames: &mut [u64]) -> Result<(), CosimError> {
        let Some(EarlyTokens { long_frames, tokens }) = &mut self.early else {
            return Ok(self.model.run(&self.cycle, steps, inputs, frames)?);
        };
        let (words, long_words) = (self.ring.frame_words(), self.cycle.output_words());
        long_frames.resize(steps * long_words, 0);
        self.model.run(&self.cycle, steps, inputs, long_frames)?;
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
