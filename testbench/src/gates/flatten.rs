//! Flattens a netlist's hierarchy into one graph.
//!
//! Yosys could do this, but then it would map and print the same cell N times.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::definition::{Definition, Driver, Function, is_users};
use super::{Graph, Obstacle, Wire};
use crate::tools::BitRange;
use crate::tools::yosys::{Bit, Cell, Module, Netlist};

/// The most instances and gates that are flattened.
const MOST_PARTS: usize = 1 << 24;

/// A flip-flop that takes `d` on a rising edge.
#[derive(Clone, Copy, Debug)]
pub struct FlipFlop {
    /// Its output, which is an input gate of the graph.
    pub q: Wire,
    /// Its next value.
    pub d: Wire,
    /// The bit of the port `clk` that clocks it.
    pub clock: usize,
    /// Its value at power-on; 0 if the Verilog gives none.
    pub power_on: bool,
}

/// A named vector, with the flip-flop behind each of its bits.
pub(super) struct Register {
    pub bits: Vec<Option<usize>>,
    pub range: BitRange,
}

/// Any design whose flip-flops are all clocked straight from the port `clk`.
pub(super) struct Circuit {
    pub graph: Graph,
    pub inputs: BTreeMap<String, Vec<Wire>>,
    pub outputs: BTreeMap<String, Vec<Wire>>,
    pub flip_flops: Vec<FlipFlop>,
    pub registers: FxHashMap<String, Register>,
}

struct Instance<'a> {
    definition: Rc<Definition<'a>>,
    /// Hierarchical name with a closing dot, or nothing for the top.
    prefix: String,
    parent: Option<(usize, &'a Cell)>,
    first_child: usize,
    first_flip_flop: usize,
}

/// A bit, and the instance that it is in.
type Place = (usize, Bit);

struct Flattener<'a> {
    instances: Vec<Instance<'a>>,
    graph: Graph,
    inputs: BTreeMap<String, Vec<Wire>>,
    stored: Vec<Wire>,
    /// `None` while a signal waits for its operands.
    wires: FxHashMap<(usize, usize), Option<Wire>>,
}

pub(super) fn flatten(netlist: &Netlist, top: &Module) -> Result<Circuit, Obstacle> {
    let instances = instantiate(netlist, top)?;
    let mut graph = Graph::default();
    let ports = |direction: &'static str| {
        top.ports.iter().filter(move |(_, port)| port.direction == direction)
    };
    let inputs = ports("input")
        .map(|(name, port)| (name.clone(), port.bits.iter().map(|_| graph.input()).collect()))
        .collect();
    let all_flip_flops = instances.iter().flat_map(|instance| &instance.definition.flip_flops);
    let stored = all_flip_flops.map(|_| graph.input()).collect();
    let mut flattener = Flattener { instances, graph, inputs, stored, wires: FxHashMap::default() };

    let mut outputs = BTreeMap::new();
    for (name, port) in ports("output") {
        let wires = port.bits.iter().map(|&bit| flattener.wire((0, bit)));
        outputs.insert(name.clone(), wires.collect::<Result<_, _>>()?);
    }
    let flip_flops = flattener.flip_flops()?;
    let registers = flattener.instances.iter().flat_map(registers_of).collect();
    let Flattener { graph, inputs, .. } = flattener;
    let circuit = Circuit { graph, inputs, outputs, flip_flops, registers };
    refuse_clock_as_data(&circuit)?;
    Ok(circuit)
}

fn instantiate<'a>(netlist: &'a Netlist, top: &'a Module) -> Result<Vec<Instance<'a>>, Obstacle> {
    let instance = |definition, prefix, parent| Instance {
        definition,
        prefix,
        parent,
        first_child: 0,
        first_flip_flop: 0,
    };
    let mut definitions: FxHashMap<&str, Rc<Definition>> = FxHashMap::default();
    let mut instances =
        vec![instance(Rc::new(Definition::new(netlist, top)?), String::new(), None)];
    let (mut index, mut flip_flops, mut parts) = (0, 0, 0);
    while index < instances.len() {
        let definition = Rc::clone(&instances[index].definition);
        parts += definition.module.cells.len();
        if parts > MOST_PARTS {
            return Err(Obstacle::TooLarge(MOST_PARTS));
        }
        instances[index].first_child = instances.len();
        instances[index].first_flip_flop = flip_flops;
        flip_flops += definition.flip_flops.len();
        for &(name, cell) in &definition.children {
            if !definitions.contains_key(cell.kind.as_str()) {
                let child = Definition::new(netlist, &netlist[&cell.kind])?;
                definitions.insert(&cell.kind, Rc::new(child));
            }
            let child = Rc::clone(&definitions[cell.kind.as_str()]);
            let prefix = format!("{}{name}.", instances[index].prefix);
            instances.push(instance(child, prefix, Some((index, cell))));
        }
        index += 1;
    }
    Ok(instances)
}

/// The named nets of one instance that hold at least one flip-flop.
fn registers_of<'a>(instance: &'a Instance) -> impl Iterator<Item = (String, Register)> + 'a {
    let definition = &instance.definition;
    let named = definition.module.nets.iter().filter(|(name, _)| is_users(name));
    named.filter_map(|(name, net)| {
        let flip_flop = |bit: &Bit| match bit {
            Bit::Wire(signal) => match definition.drivers.get(signal)? {
                Driver::FlipFlop(index) => Some(instance.first_flip_flop + index),
                _ => None,
            },
            Bit::Constant(_) => None,
        };
        let bits: Vec<_> = net.bits.iter().map(flip_flop).collect();
        let (_, range) = definition.module.look_up(name)?;
        let holds_state = bits.iter().any(Option::is_some);
        holds_state.then(|| (format!("{}{name}", instance.prefix), Register { bits, range }))
    })
}

fn refuse_clock_as_data(circuit: &Circuit) -> Result<(), Obstacle> {
    let gates = circuit.graph.gates();
    let mut reads_clock = vec![false; gates.len()];
    for clock in circuit.inputs.get("clk").into_iter().flatten() {
        reads_clock[clock.gate()] = true;
    }
    for (index, gate) in gates.iter().enumerate() {
        reads_clock[index] |= gate.operands().any(|wire| reads_clock[wire.gate()]);
    }
    let next_values = circuit.flip_flops.iter().map(|flip_flop| &flip_flop.d);
    let mut data = next_values.chain(circuit.outputs.values().flatten());
    if data.any(|wire| reads_clock[wire.gate()]) {
        return Err(Obstacle::ClockAsData);
    }
    Ok(())
}

impl Flattener<'_> {
    fn flip_flops(&mut self) -> Result<Vec<FlipFlop>, Obstacle> {
        let clock_port = self.inputs.get("clk").into_iter().flatten().copied();
        let clocks: FxHashMap<Wire, usize> = clock_port.zip(0..).collect();
        let mut flip_flops = Vec::with_capacity(self.stored.len());
        for instance in 0..self.instances.len() {
            for cell in &Rc::clone(&self.instances[instance].definition).flip_flops {
                let clock = self.wire((instance, cell.clock))?;
                flip_flops.push(FlipFlop {
                    q: self.stored[flip_flops.len()],
                    d: self.wire((instance, cell.d))?,
                    clock: *clocks.get(&clock).ok_or(Obstacle::DerivedClock)?,
                    power_on: cell.power_on,
                });
            }
        }
        Ok(flip_flops)
    }

    /// Keeps its own stack, because a chain of gates can be as long as the ring.
    fn wire(&mut self, root: Place) -> Result<Wire, Obstacle> {
        let mut pending = Vec::new();
        loop {
            match self.known(root) {
                Ok(wire) => return Ok(wire),
                Err(signal) if pending.is_empty() => pending.push(signal),
                Err(_) => {}
            }
            let (instance, signal) = pending[pending.len() - 1];
            let definition = Rc::clone(&self.instances[instance].definition);
            let Some(&driver) = definition.drivers.get(&signal) else {
                return Err(Obstacle::Undriven(definition.name_of(signal)));
            };
            match self.evaluate(instance, driver) {
                Ok(wire) => {
                    self.wires.insert((instance, signal), Some(wire));
                    pending.pop();
                }
                Err(operand) => {
                    self.wires.insert((instance, signal), None);
                    if self.wires.contains_key(&operand) {
                        return Err(Obstacle::CombinationalLoop);
                    }
                    pending.push(operand);
                }
            }
        }
    }

    /// The wire at `place`, or else the signal that has to be evaluated first.
    fn known(&self, (instance, bit): Place) -> Result<Wire, (usize, usize)> {
        match bit {
            Bit::Constant(digit) => Ok(Wire::constant(digit == '1')),
            Bit::Wire(signal) => {
                let key = (instance, signal);
                self.wires.get(&key).copied().flatten().ok_or(key)
            }
        }
    }

    fn evaluate(&mut self, instance: usize, driver: Driver) -> Result<Wire, (usize, usize)> {
        let Instance { parent, first_child, first_flip_flop, .. } = self.instances[instance];
        match driver {
            Driver::FlipFlop(index) => Ok(self.stored[first_flip_flop + index]),
            Driver::Child(index, bit) => self.known((first_child + index, bit)),
            Driver::Port(name, index) => match parent {
                None => Ok(self.inputs[name][index]),
                Some((parent, cell)) => {
                    let bit = cell.connections.get(name).and_then(|bits| bits.get(index));
                    bit.map_or(Ok(Wire::LOW), |&bit| self.known((parent, bit)))
                }
            },
            Driver::Gate(function, pins) => {
                let [a, b, select] = pins.map(|bit| self.known((instance, bit)));
                let (a, b, select) = (a?, b?, select?);
                Ok(match function {
                    Function::Buffer => a,
                    Function::Not => !a,
                    Function::And => self.graph.and(a, b),
                    Function::Or => self.graph.or(a, b),
                    Function::Xor => self.graph.xor(a, b),
                    Function::Xnor => !self.graph.xor(a, b),
                    Function::Mux => self.graph.mux(select, b, a),
                })
            }
        }
    }
}
