//! Any design as gates between flip-flops, before its ports have roles.

use std::collections::BTreeMap;
use std::sync::Arc;

use ringsmith_sim::assumptions::{Assumptions, some_of};
use rustc_hash::FxHashMap;

use super::{GatesError, Graph, Obstacle, Substitution, Wire};
use crate::tools::{BitRange, Direction, Port, PortMap, Reset};

/// Which form of a design is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level<'a> {
    /// The Verilog as it is written.
    #[default]
    Rtl,
    /// What `synth_ice40` makes of it, with these options.
    Gates(&'a str),
}

/// A design as gates. Its input gates are the input ports, the flip-flops and what is undefined.
#[derive(Clone, Debug)]
pub struct Circuit {
    /// All the logic.
    pub graph: Graph,
    /// The input ports, least significant bit first.
    pub inputs: BTreeMap<String, Vec<Wire>>,
    /// The output ports.
    pub outputs: BTreeMap<String, Vec<Wire>>,
    /// The flip-flops, with those of memories.
    pub flip_flops: Vec<Storage>,
    /// The values that the Verilog leaves open. Each may be anything at any clock.
    pub undefined: Vec<Undefined>,
    /// The design's own assertions.
    pub assertions: Vec<Assertion>,
    /// Every named signal, by its path below the top.
    pub signals: FxHashMap<String, Signal>,
    /// What the reading took for granted.
    pub assumptions: Assumptions,
    /// Inputs that stand for what could not be turned into gates, or has two drivers.
    pub(super) unreadable: Vec<(Wire, Unreadable)>,
}

/// One flip-flop of a [`Circuit`].
#[derive(Clone, Debug)]
pub struct Storage {
    /// The register's path below the top, such as `rx.count`.
    pub register: String,
    /// Its index in the register, unless that has only one bit.
    pub index: Option<i64>,
    /// The hierarchical name by which a Verilog testbench reaches it.
    pub path: String,
    /// What it holds, which is an input gate of the graph.
    pub q: Wire,
    /// What it holds after the next rising edge of `clock`.
    pub d: Wire,
    /// What the logic reads of it: `q`, unless an asynchronous reset overrides that.
    pub shown: Wire,
    /// Its clock.
    pub clock: Wire,
    /// Whether an asynchronous reset is active.
    pub overridden: Wire,
    /// Its initial value, if it has one.
    pub power_on: Option<bool>,
    /// Whether synthesis stores the register's inverse in it.
    pub inverted: bool,
}

impl Storage {
    /// A key that sorts by name, with `mem[2]` before `mem[10]` and a register's lowest bit first.
    pub fn natural_order(&self) -> (Vec<(usize, String)>, Option<i64>) {
        let letters: Vec<_> = self.register.chars().collect();
        let runs = letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let key = |run: &[char]| {
            (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.iter().collect())
        };
        (runs.map(key).collect(), self.index)
    }

    /// Its name in the source, such as `rx.count[3]`.
    pub fn name(&self) -> String {
        self.index.map_or(self.register.clone(), |index| format!("{}[{index}]", self.register))
    }
}

/// One use of a value that the Verilog leaves open.
#[derive(Clone, Debug)]
pub struct Undefined {
    /// An input gate of the graph.
    pub wire: Wire,
    /// What it is, with file and line.
    pub origin: Arc<str>,
}

/// An `assert` in the design.
#[derive(Clone, Debug)]
pub struct Assertion {
    /// High in a clock in which it fails.
    pub fails: Wire,
    /// Its file and line.
    pub place: String,
}

/// A named vector.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Least significant first. Synthesis may have removed some.
    pub bits: Vec<Option<Wire>>,
    /// Its declared range.
    pub range: BitRange,
}

/// Why a signal has no gates.
#[derive(Clone, Debug)]
pub(super) enum Unreadable {
    Obstacle(Obstacle),
    SeveralDrivers(String),
}

impl Circuit {
    /// The ports, inputs first.
    pub fn ports(&self) -> Vec<Port> {
        let sides = [(Direction::Input, &self.inputs), (Direction::Output, &self.outputs)];
        let ports = sides.into_iter().flat_map(|(direction, ports)| {
            ports.iter().map(move |(name, wires)| Port {
                name: name.clone(),
                direction,
                width: wires.len(),
            })
        });
        ports.collect()
    }

    /// Puts the second wire of each pair in the place of the first, which is an input gate.
    pub fn replace(&mut self, pairs: impl IntoIterator<Item = (Wire, Wire)>) {
        let copy = Substitution::new(&mut self.graph, pairs);
        let stored = self.flip_flops.iter_mut();
        let wires = (self.outputs.values_mut().flatten())
            .chain(
                stored.flat_map(|it| [&mut it.d, &mut it.shown, &mut it.clock, &mut it.overridden]),
            )
            .chain(self.assertions.iter_mut().map(|assertion| &mut assertion.fails))
            .chain(self.signals.values_mut().flat_map(|signal| signal.bits.iter_mut().flatten()));
        wires.for_each(|wire| *wire = copy.of(*wire));
    }

    /// Holds each tied input at its value, and takes it off the list of inputs.
    pub(super) fn tie(&mut self, ports: &PortMap) {
        self.assumptions.extend(ports.assumptions());
        let mut pairs = Vec::new();
        for (name, value) in ports.ties() {
            let bits = self.inputs.remove(name).into_iter().flatten().zip(0..);
            let level =
                |at| Wire::constant(value.checked_shr(at).is_some_and(|rest| rest & 1 == 1));
            pairs.extend(bits.map(|(wire, at)| (wire, level(at))));
        }
        self.replace(pairs);
    }

    /// Lists the bits of an ascending port, such as `[0:7]`, from its lowest index too.
    pub(super) fn order_ports_by_index(&mut self) {
        for (name, wires) in self.inputs.iter_mut().chain(&mut self.outputs) {
            if self.signals.get(name).is_some_and(|it| it.range.left < it.range.right) {
                wires.reverse();
            }
        }
    }

    /// For each gate, whether one of `roots` depends on it, now or through flip-flops.
    pub fn cone(&self, roots: impl IntoIterator<Item = Wire>) -> Vec<bool> {
        let gates = self.graph.gates();
        let next: FxHashMap<_, _> = self.flip_flops.iter().map(|it| (it.q.gate(), it.d)).collect();
        let mut inside = vec![false; gates.len()];
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(gate) = pending.pop().map(Wire::gate) {
            if !std::mem::replace(&mut inside[gate], true) {
                pending.extend(gates[gate].operands().chain(next.get(&gate).copied()));
            }
        }
        inside
    }

    /// Drops the flip-flops and undefined values that `watched` do not depend on. What remains
    /// must be plain gates, and flip-flops on the rising edge of a bit of the port `clock`.
    ///
    /// Returns the dropped flip-flops.
    pub(super) fn narrow(
        &mut self,
        clock: &str,
        watched: impl Fn(&Self) -> Vec<Wire>,
    ) -> Result<Vec<Storage>, GatesError> {
        let inside = self.cone(watched(self));
        let unreadable = self.unreadable.iter().filter(|(wire, _)| inside[wire.gate()]);
        // A second driver is a fault in the design, and so counts for more than a limit of ours.
        match unreadable
            .map(|(_, why)| why)
            .min_by_key(|why| matches!(why, Unreadable::Obstacle(_)))
        {
            Some(Unreadable::SeveralDrivers(signal)) => {
                return Err(GatesError::Undefined(format!("{signal} has more than one driver")));
            }
            Some(Unreadable::Obstacle(obstacle)) => return Err(obstacle.clone().into()),
            None => {}
        }
        let dropped = self.flip_flops.extract_if(.., |it| !inside[it.q.gate()]).collect();
        self.undefined.retain(|undefined| inside[undefined.wire.gate()]);

        let mut clocks = self.inputs.get(clock).cloned().unwrap_or_default();
        clocks.sort();
        let is_clock = |wire| clocks.binary_search(&wire).is_ok();
        if let Some(odd) = self.flip_flops.iter().find(|it| !is_clock(it.clock)) {
            return Err(match is_clock(!odd.clock) {
                true => Obstacle::FallingEdge(odd.name()).into(),
                false => Obstacle::DerivedClock(odd.name(), clock.to_owned()).into(),
            });
        }
        if clocks.iter().any(|wire| inside[wire.gate()]) {
            return Err(Obstacle::ClockAsData(clock.to_owned()).into());
        }
        self.clear_harmless(&watched(self))?;
        Ok(dropped)
    }

    /// A wire that is high while the reset is active.
    pub(super) fn active(&self, reset: &Reset) -> Wire {
        self.inputs[&reset.name][0].inverted_if(!reset.active_high)
    }

    /// A glitch on an input could reset a flip-flop between two edges, which no clock would show.
    pub(super) fn refuse_overrides_from(&self, inputs: &[Wire]) -> Result<(), Obstacle> {
        let mut reads_input = vec![false; self.graph.gates().len()];
        inputs.iter().for_each(|wire| reads_input[wire.gate()] = true);
        for (index, gate) in self.graph.gates().iter().enumerate() {
            reads_input[index] |= gate.operands().any(|wire| reads_input[wire.gate()]);
        }
        let exposed = self.flip_flops.iter().find(|it| reads_input[it.overridden.gate()]);
        exposed.map_or(Ok(()), |it| Err(Obstacle::AsynchronousReset(it.name())))
    }

    /// Says which of `flip_flops` are taken to power on as 0.
    pub(super) fn note_uninitialized<'a>(
        flip_flops: impl Iterator<Item = &'a Storage>,
        notes: &mut Assumptions,
    ) {
        let registers = Self::registers(flip_flops.filter(|it| it.power_on.is_none()));
        if !registers.is_empty() {
            notes.add(format!(
                "registers with no initial value were taken to power on as 0: {}",
                some_of(&registers)
            ));
        }
    }

    /// The registers that `flip_flops` belong to, each once.
    pub fn registers<'a>(flip_flops: impl IntoIterator<Item = &'a Storage>) -> Vec<&'a str> {
        let mut registers: Vec<_> = flip_flops.into_iter().map(|it| it.register.as_str()).collect();
        registers.sort_unstable();
        registers.dedup();
        registers
    }
}
