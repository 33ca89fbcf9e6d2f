//! The gates that a proof is about.

use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{RingModel, exactly_one};
use rustc_hash::FxHashMap;

use super::ProveError;
use crate::gates::{AfterReset, GatesError, Graph, RingCircuit, Wire};
use crate::hardware::Hardware;
use crate::limits::{Deadline, Limits};
use crate::sat::Solver;

/// The largest ring that a proof is attempted for.
pub const MAX_CELLS: usize = 256;
/// The most flip-flops that a proof is attempted for.
pub const MAX_FLIP_FLOPS: usize = 4096;

/// A ring's Verilog as gates, ready to be proved.
#[derive(Clone, Debug)]
pub struct Subject {
    pub(super) hardware: Hardware,
    /// The plain ring, if the hardware's is protected.
    ring: RingModel,
    pub(super) graph: Graph,
    /// For each gate, whether an output or the ring's state depends on it.
    pub(super) needed: Vec<bool>,
    /// At `port * n + cell`: `go` or `req`, and then the coins.
    pub(super) inputs: Vec<Wire>,
    /// For each cell with a clock of its own, whether that ticks.
    pub(super) ticks: Vec<Wire>,
    /// At `plane * n + cell`.
    pub(super) outputs: Vec<Wire>,
    /// The predicate of the ring's `legal`.
    pub(super) predicate: Wire,
    /// Where the flip-flops decide that: whether the outputs are what the rule makes of them.
    pub(super) outputs_agree: Wire,
    /// In the order of [`Bit::near`].
    pub(super) flip_flops: Vec<Bit>,
    /// For an arbiter, the flip-flops that hold the grants of the last clock.
    pub(super) last_outputs: Vec<Wire>,
    /// Whether a reset should give a legal state. It cannot where the rule's own start is illegal.
    pub(super) has_reset: bool,
    pub(super) assumptions: Assumptions,
}

/// A flip-flop.
#[derive(Clone, Debug)]
pub(super) struct Bit {
    pub name: String,
    pub now: Wire,
    pub next: Wire,
    /// What it holds after power-on or, if there is a reset, after that. `None` is either value.
    pub start: Option<bool>,
    /// Whether the proof added it, to remember something. Nothing in the design reads it.
    pub is_ghost: bool,
    /// Its cell and plane in the model, if it is on the state path.
    pub place: Option<(usize, usize)>,
    /// The cell that it seems to belong to. A wrong guess costs only time.
    pub near: usize,
}

impl Subject {
    /// Refuses a ring that has too many cells.
    pub fn admit(cells: usize) -> Result<(), ProveError> {
        if cells > MAX_CELLS { Err(ProveError::TooManyCells(cells)) } else { Ok(()) }
    }

    /// Has Yosys turn the Verilog into gates.
    ///
    /// A ring whose ports show every token is legal when one bit of `token` is high. Any other is
    /// judged by its flip-flops, as the model is.
    pub fn read(whole: &Hardware) -> Result<Self, ProveError> {
        let hardware = &through_votes(whole)?;
        let ring = hardware.ring();
        let by_ports = ports_show_legality(ring);
        Self::admit(ring.n())?;
        if !by_ports && hardware.state_path().is_none() {
            return Err(ProveError::NeedsStatePath(ring.to_string()));
        }
        let circuit = RingCircuit::read(hardware)?;
        let starts = start_values(&circuit)?;
        let RingCircuit {
            mut graph,
            input,
            output,
            state,
            hidden,
            hidden_names,
            mut assumptions,
            ..
        } = circuit.holding_reset(false);
        if let Some(reset) = hardware.ports().reset() {
            assumptions.add(format!("`{}` is active only at the start", reset.name));
        }
        if state.is_none() {
            assumptions
                .add("with no `--state-path`, a state is legal when one bit of `token` is high");
        }
        if hardware.shares_source_with_model() {
            assumptions
                .add("the Verilog was compiled from the same rule file that says what is legal");
        }
        let state = state.unwrap_or_default();
        let (predicate, outputs_agree) = graph.record(|| {
            if by_ports {
                return (exactly_one(output[..ring.n()].iter().copied()), Wire::HIGH);
            }
            let stored: Vec<_> =
                state.iter().map(|bit| bit.map_or(Wire::LOW, |bit| bit.q)).collect();
            let model = ring.clock(&stored, &input, None);
            // An arbiter's grants have properties of their own.
            let compared = model.output.iter().zip(&output).filter(|_| !ring.is_arbiter());
            (model.legal, compared.fold(Wire::HIGH, |all, (&own, &other)| all & !(own ^ other)))
        });

        let own_clocks = if ring.has_own_clocks() { ring.n() } else { 0 };
        let ticks: Vec<_> = (0..own_clocks).map(|_| graph.input()).collect();
        let placed = state.into_iter().enumerate().filter_map(|(index, flip_flop)| {
            let (cell, plane) = (index / ring.planes(), index % ring.planes());
            Some((
                flip_flop?,
                format!("cell{cell}.{}", ring.plane_name(plane)),
                Some((cell, plane)),
            ))
        });
        let others = hidden.into_iter().zip(hidden_names).map(|(bit, name)| (bit, name, None));
        let flip_flops = placed.chain(others).map(|(flip_flop, name, place)| {
            let tick = ticks.get(flip_flop.clock).copied().unwrap_or(Wire::HIGH);
            let next = graph.mux(tick, flip_flop.d, flip_flop.q);
            let start = starts[&flip_flop.q];
            Bit { name, now: flip_flop.q, next, start, is_ghost: false, place, near: 0 }
        });

        let starts_legal = ring.is_legal(&ring.survey(&ring.power_on(), None));
        let mut subject = Self {
            hardware: whole.clone(),
            ring: ring.clone(),
            flip_flops: flip_flops.collect(),
            graph,
            needed: Vec::new(),
            inputs: input,
            ticks,
            outputs: output,
            predicate,
            outputs_agree,
            last_outputs: Vec::new(),
            has_reset: hardware.ports().reset().is_some() && starts_legal,
            assumptions,
        };
        if ring.is_arbiter() {
            subject.remember_outputs();
        }
        subject.drop_what_nothing_reads();
        if subject.flip_flops.len() > MAX_FLIP_FLOPS {
            return Err(ProveError::TooManyFlipFlops(subject.flip_flops.len()));
        }
        subject.sort_into_cells();
        Ok(subject)
    }

    /// The ring that the Verilog should be.
    pub fn ring(&self) -> &RingModel {
        &self.ring
    }

    /// The number of flip-flops, all of whose values a proof covers.
    pub fn flip_flop_count(&self) -> usize {
        let copies = self.hardware.ring().planes() / self.ring.planes();
        self.flip_flops.iter().filter(|bit| !bit.is_ghost).count() * copies
    }

    /// Telling a new grant from a lasting one takes the last clock's. Most arbiters store it.
    fn remember_outputs(&mut self) {
        for &output in &self.outputs {
            let stored = self.flip_flops.iter().find(|bit| bit.next == output).map(|bit| bit.now);
            self.last_outputs.push(stored.unwrap_or_else(|| {
                let (name, now) = (String::new(), self.graph.input());
                let start = Some(false);
                let ghost =
                    Bit { name, now, next: output, start, is_ghost: true, place: None, near: 0 };
                self.flip_flops.push(ghost);
                now
            }));
        }
    }

    fn drop_what_nothing_reads(&mut self) {
        let gates = self.graph.gates();
        let next: FxHashMap<_, _> =
            self.flip_flops.iter().map(|bit| (bit.now.gate(), bit.next)).collect();
        let placed = self.flip_flops.iter().filter(|bit| bit.place.is_some()).map(|bit| bit.now);
        let mut pending: Vec<_> = placed
            .chain(self.outputs.clone())
            .chain(self.last_outputs.clone())
            .chain([self.predicate, self.outputs_agree])
            .collect();
        self.needed = vec![false; gates.len()];
        while let Some(gate) = pending.pop().map(Wire::gate) {
            if !std::mem::replace(&mut self.needed[gate], true) {
                pending.extend(gates[gate].operands().chain(next.get(&gate).copied()));
            }
        }
        self.flip_flops.retain(|bit| self.needed[bit.now.gate()]);
    }

    /// A flip-flop that is not on the state path goes with the cell whose input it reads, or else
    /// with the flip-flops that it reads.
    fn sort_into_cells(&mut self) {
        let mut cells: Vec<_> =
            self.flip_flops.iter().map(|bit| bit.place.map(|(cell, _)| cell)).collect();
        let mut reads = vec![None; self.graph.gates().len()];
        for (index, input) in self.inputs.iter().enumerate() {
            reads[input.gate()] = Some(index % self.ring.n());
        }
        for _ in 0..2 {
            for (index, gate) in self.graph.gates().iter().enumerate() {
                reads[index] =
                    gate.operands().map(|wire| reads[wire.gate()]).max().unwrap_or(reads[index]);
            }
            for (bit, cell) in self.flip_flops.iter().zip(&mut cells) {
                *cell = cell.or(reads[bit.next.gate()]);
            }
            for (bit, &cell) in self.flip_flops.iter().zip(&cells) {
                reads[bit.now.gate()] = cell;
            }
        }
        for (bit, cell) in self.flip_flops.iter_mut().zip(cells) {
            bit.near = cell.unwrap_or(0);
        }
        self.flip_flops.sort_by_key(|bit| bit.near);
    }
}

/// Shows that a protected ring masks every upset, as [`Subject::read`] does. Any other passes.
pub fn check_masking(hardware: &Hardware) -> Result<(), ProveError> {
    if hardware.ring().is_protected() {
        RingCircuit::read(&through_votes(hardware)?)?;
    }
    Ok(())
}

fn through_votes(hardware: &Hardware) -> Result<Hardware, ProveError> {
    let is_lost = hardware.ring().is_protected() && hardware.state_path().is_none();
    if is_lost { Err(ProveError::NeedsCopies) } else { Ok(hardware.through_votes()) }
}

/// Whether the port `token` alone tells a legal state from an illegal one.
pub(super) fn ports_show_legality(ring: &RingModel) -> bool {
    let algorithm = ring.algorithm();
    algorithm.legal.is_one_token
        && algorithm.transits.is_empty()
        && !ring.is_arbiter()
        && !ring.has_own_clocks()
}

/// The [`Bit::start`] of each flip-flop, by its output.
fn start_values(circuit: &RingCircuit) -> Result<FxHashMap<Wire, Option<bool>>, GatesError> {
    let placed = circuit.state.iter().flatten().copied();
    let flip_flops = placed.chain(circuit.hidden.iter().copied().map(Some));
    let Some(AfterReset { graph, state, hidden }) = circuit.after_reset() else {
        return Ok(flip_flops.flatten().map(|it| (it.q, Some(it.power_on))).collect());
    };
    let mut solver = Solver::new(Deadline::after(Limits::default().time));
    let held = flip_flops.zip(state.into_iter().chain(hidden));
    let values = held.filter_map(|(it, wire)| Some((it?.q, wire))).map(|(q, wire)| {
        let can_be_high = solver.is_possible(&graph, &[wire])?;
        Ok((q, (can_be_high != solver.is_possible(&graph, &[!wire])?).then_some(can_be_high)))
    });
    values.collect()
}
