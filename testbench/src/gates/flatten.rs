//! Flattens a netlist's hierarchy into one graph.
//!
//! Yosys could do this, but then it would map and print the same cell N times. What has no gates
//! becomes an input, and matters only if something that is watched depends on it.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use ringsmith_hdl::is_identifier;
use rustc_hash::{FxHashMap, FxHashSet};

use super::circuit::Unreadable;
use super::definition::{Control, Definition, Driver, Function, NetBit, is_users};
use super::{Assertion, Circuit, Graph, Obstacle, Signal, Storage, Undefined, Wire};
use crate::tools::Verilog;
use crate::tools::yosys::{Attributes, Bit, Cell, Module, Netlist};

/// The most instances and gates that are flattened.
const MOST_PARTS: usize = 1 << 24;

struct Instance<'a> {
    definition: Rc<Definition<'a>>,
    /// Hierarchical name with a closing dot, or nothing for the top.
    prefix: String,
    /// The same as Verilog spells it.
    path: String,
    parent: Option<(usize, &'a Cell)>,
    first_child: usize,
    first_flip_flop: usize,
}

/// A signal, and the instance that it is in.
type Key = (usize, usize);

struct Flattener<'a> {
    verilog: &'a Verilog,
    unresolved: &'a FxHashSet<String>,
    instances: Vec<Instance<'a>>,
    circuit: Circuit,
    stored: Vec<Wire>,
    /// `None` while a signal waits for its operands.
    wires: FxHashMap<Key, Option<Wire>>,
    /// The signals that wait, each for the one after it.
    pending: Vec<Key>,
    /// The undefined values as their sources give them, each with its origin once that is known.
    open: FxHashMap<Wire, Option<Arc<str>>>,
}

/// `unresolved` has the hierarchical names that Yosys took for wires of their own.
pub(super) fn flatten(
    netlist: &Netlist,
    verilog: &Verilog,
    unresolved: &FxHashSet<String>,
) -> Result<Circuit, Obstacle> {
    let top = &netlist[verilog.top()];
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
    let circuit = Circuit {
        graph,
        inputs,
        outputs: BTreeMap::new(),
        flip_flops: Vec::new(),
        undefined: Vec::new(),
        assertions: Vec::new(),
        signals: FxHashMap::default(),
        assumptions: Default::default(),
        unreadable: Vec::new(),
    };
    let (wires, pending, open) = Default::default();
    let mut flattener =
        Flattener { verilog, unresolved, instances, circuit, stored, wires, pending, open };
    for (name, port) in ports("output").chain(ports("inout")) {
        let wires = port.bits.iter().map(|&bit| flattener.read(0, bit, &top.attributes)).collect();
        flattener.circuit.outputs.insert(name.clone(), wires);
    }
    (0..flattener.instances.len()).for_each(|instance| flattener.add_contents(instance));
    Ok(flattener.circuit)
}

fn instantiate<'a>(netlist: &'a Netlist, top: &'a Module) -> Result<Vec<Instance<'a>>, Obstacle> {
    let instance = |definition, prefix, path, parent| Instance {
        definition,
        prefix,
        path,
        parent,
        first_child: 0,
        first_flip_flop: 0,
    };
    let mut definitions: FxHashMap<&str, Rc<Definition>> = FxHashMap::default();
    let top = Rc::new(Definition::new(netlist, top));
    let mut instances = vec![instance(top, String::new(), String::new(), None)];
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
            let child = definitions
                .entry(&cell.kind)
                .or_insert_with(|| Rc::new(Definition::new(netlist, &netlist[&cell.kind])));
            let prefix = format!("{}{name}.", instances[index].prefix);
            let path = format!("{}{}.", instances[index].path, spelled(name));
            instances.push(instance(Rc::clone(child), prefix, path, Some((index, cell))));
        }
        index += 1;
    }
    Ok(instances)
}

/// A name of Yosys's as Verilog spells it: `g[3].c` as it is, and anything odd escaped.
fn spelled(name: &str) -> String {
    let is_index = |it: &str| it.strip_suffix(']').is_some_and(|n| n.parse::<i64>().is_ok());
    let is_step = |step: &str| {
        let mut parts = step.split('[');
        parts.next().is_some_and(is_identifier) && parts.all(is_index)
    };
    if name.split('.').all(is_step) { name.to_owned() } else { format!("\\{name} ") }
}

impl Flattener<'_> {
    /// Adds an instance's flip-flops, assertions and named signals to the circuit.
    fn add_contents(&mut self, instance: usize) {
        let definition = Rc::clone(&self.instances[instance].definition);
        for index in 0..definition.flip_flops.len() {
            let storage = self.storage(instance, &definition, index);
            self.circuit.flip_flops.push(storage);
        }
        for cell in &definition.assertions {
            let [holds, enabled] =
                ["A", "EN"].map(|pin| self.read(instance, cell.pin(pin), &cell.attributes));
            let fails = self.circuit.graph.and(enabled, !holds);
            self.circuit.assertions.push(Assertion { fails, place: self.place(&cell.attributes) });
        }
        for (name, net) in definition.module.nets.iter().filter(|(name, _)| is_users(name)) {
            let bits = net.bits.iter().map(|&bit| Some(self.read(instance, bit, &net.attributes)));
            let signal = Signal { bits: bits.collect(), range: net.range() };
            self.circuit
                .signals
                .insert(format!("{}{name}", self.instances[instance].prefix), signal);
        }
    }

    fn storage(&mut self, instance: usize, definition: &Definition, index: usize) -> Storage {
        let flip_flop = &definition.flip_flops[index];
        let cell = flip_flop.cell;
        let mut read = |bit| self.read(instance, bit, &cell.attributes);
        let (mut d, shown) = (read(cell.pin("D")), read(cell.pin("Q")));
        let clock = read(flip_flop.clock.0).inverted_if(flip_flop.clock.1);
        let overrides: Vec<_> = (flip_flop.overrides.iter())
            .map(|&((pin, low), value)| (read(pin).inverted_if(low), read(value)))
            .collect();
        let mut overridden = Wire::LOW;
        for (active, value) in overrides {
            d = self.circuit.graph.mux(active, value, d);
            overridden = self.circuit.graph.or(overridden, active);
        }

        let Instance { prefix, path, first_flip_flop, .. } = &self.instances[instance];
        let named = cell.pin("Q").signal().and_then(|signal| definition.nets.get(&signal));
        let name = named.map_or("", |bit| bit.name);
        let position = named.and_then(|bit| bit.net.index(bit.position));
        let select = position.map_or(String::new(), |index| format!("[{index}]"));
        Storage {
            register: format!("{prefix}{name}"),
            index: position,
            path: format!("{path}{}{select}", spelled(name)),
            q: self.stored[first_flip_flop + index],
            d,
            shown,
            clock,
            overridden,
            power_on: named.and_then(|bit| bit.net.initial(bit.position)),
            inverted: false,
        }
    }

    /// A bit as something with these attributes reads it.
    fn read(&mut self, instance: usize, bit: Bit, reader: &Attributes) -> Wire {
        let wire = self.wire(instance, bit);
        self.used(wire, reader)
    }

    /// Synthesis may resolve an undefined value differently for each of its readers, so each gets
    /// an input of its own.
    fn used(&mut self, wire: Wire, reader: &Attributes) -> Wire {
        let Some(origin) = self.open.get(&wire) else { return wire };
        let origin = origin.clone().unwrap_or_else(|| self.origin_in(reader));
        let wire = self.circuit.graph.input();
        self.circuit.undefined.push(Undefined { wire, origin });
        wire
    }

    fn origin_in(&self, reader: &Attributes) -> Arc<str> {
        let kinds = "an `x` or `z`, an index out of range, a division by 0, or a `unique` case \
                     with no match or several";
        format!("a value is undefined at {} ({kinds})", self.place(reader)).into()
    }

    /// Where a cell has no place, that of the nearest signal which it feeds will do.
    fn place(&self, attributes: &Attributes) -> String {
        let top = || format!("module {}", self.verilog.top());
        let mut readers = self.pending.iter().rev().filter_map(|(instance, signal)| {
            self.instances[*instance].definition.nets.get(signal)?.net.attributes.place()
        });
        attributes
            .place()
            .or_else(|| readers.next())
            .map_or_else(top, |place| self.verilog.restore_names(&place))
    }

    /// A signal's name and place, for messages.
    fn describe(&self, (instance, signal): Key) -> String {
        let Instance { definition, prefix, .. } = &self.instances[instance];
        match definition.nets.get(&signal) {
            Some(NetBit { name, net, .. }) if is_users(name) => {
                format!("`{prefix}{name}` at {}", self.place(&net.attributes))
            }
            Some(bit) => format!("a signal at {}", self.place(&bit.net.attributes)),
            None => "an unnamed signal".to_owned(),
        }
    }

    fn undefined(&mut self, origin: Option<Arc<str>>) -> Wire {
        let wire = self.circuit.graph.input();
        self.open.insert(wire, origin);
        wire
    }

    fn unreadable(&mut self, why: Unreadable) -> Wire {
        let wire = self.circuit.graph.input();
        self.circuit.unreadable.push((wire, why));
        wire
    }

    fn obstacle(&mut self, kind: fn(String) -> Obstacle, key: Key) -> Wire {
        self.unreadable(Unreadable::Obstacle(kind(self.describe(key))))
    }

    /// Keeps its own stack, because a chain of gates can be as long as the ring.
    fn wire(&mut self, instance: usize, bit: Bit) -> Wire {
        loop {
            let Some(&key) = self.pending.last() else {
                match self.known(instance, bit) {
                    Ok(wire) => return wire,
                    Err(root) => self.pending.push(root),
                }
                continue;
            };
            self.wires.insert(key, None);
            let wire = match self.evaluate(key) {
                Ok(wire) => wire,
                Err(operand) if self.wires.contains_key(&operand) => {
                    let mut members = self.pending.iter().skip_while(|&&other| other != operand);
                    let named = members.find(|&&member| self.describe(member).starts_with('`'));
                    self.obstacle(Obstacle::CombinationalLoop, *named.unwrap_or(&key))
                }
                Err(operand) => {
                    self.pending.push(operand);
                    continue;
                }
            };
            self.wires.insert(key, Some(wire));
            self.pending.pop();
        }
    }

    /// The wire of a bit, or else the signal that has to be evaluated first.
    fn known(&mut self, instance: usize, bit: Bit) -> Result<Wire, Key> {
        match bit {
            Bit::Constant(digit @ ('0' | '1')) => Ok(Wire::constant(digit == '1')),
            Bit::Constant(_) => Ok(self.undefined(None)),
            Bit::Wire(signal) => {
                self.wires.get(&(instance, signal)).copied().flatten().ok_or((instance, signal))
            }
        }
    }

    fn operand(&mut self, instance: usize, (bit, low): Control, cell: &Cell) -> Result<Wire, Key> {
        let wire = self.known(instance, bit)?;
        Ok(self.used(wire, &cell.attributes).inverted_if(low))
    }

    fn evaluate(&mut self, key: Key) -> Result<Wire, Key> {
        let (instance, signal) = key;
        let Instance { parent, first_child, first_flip_flop, .. } = self.instances[instance];
        let definition = Rc::clone(&self.instances[instance].definition);
        let named = definition.nets.get(&signal).filter(|bit| is_users(bit.name));
        let Some(&driver) = definition.drivers.get(&signal) else {
            return Ok(self.undriven(key, named));
        };
        Ok(match driver {
            Driver::FlipFlop(index) => {
                let flip_flop = &definition.flip_flops[index];
                let mut shown = self.stored[first_flip_flop + index];
                for &(control, value) in &flip_flop.overrides {
                    let active = self.operand(instance, control, flip_flop.cell)?;
                    let value = self.operand(instance, (value, false), flip_flop.cell)?;
                    shown = self.circuit.graph.mux(active, value, shown);
                }
                shown
            }
            Driver::Child(index, bit) => self.known(first_child + index, bit)?,
            Driver::Port(name, index) => match parent {
                None => self.circuit.inputs[name][index],
                Some((parent, cell)) => {
                    match cell.connections.get(name).and_then(|it| it.get(index)) {
                        Some(&bit) => self.known(parent, bit)?,
                        None => {
                            let path = self.instances[instance].prefix.trim_end_matches('.');
                            let place = self.place(&cell.attributes);
                            let origin = format!(
                                "the input `{name}` of `{path}` at {place} is not connected"
                            );
                            self.undefined(Some(origin.into()))
                        }
                    }
                }
            },
            Driver::Gate(Function::Buffer, [a, ..], _) => {
                let wire = self.known(instance, a)?;
                match (self.open.get(&wire), named) {
                    (Some(None), Some(bit)) => {
                        self.undefined(Some(self.origin_in(&bit.net.attributes)))
                    }
                    _ => wire,
                }
            }
            Driver::Gate(function, pins, cell) => {
                let [a, b, select] = pins.map(|bit| self.known(instance, bit));
                let [a, b, select] =
                    [a?, b?, select?].map(|wire| self.used(wire, &cell.attributes));
                let graph = &mut self.circuit.graph;
                match function {
                    Function::Buffer => a,
                    Function::Not => !a,
                    Function::And => graph.and(a, b),
                    Function::Or => graph.or(a, b),
                    Function::Xor => graph.xor(a, b),
                    Function::Xnor => !graph.xor(a, b),
                    Function::Mux => graph.mux(select, b, a),
                }
            }
            Driver::Tristate(cell) => {
                let mut pin = |bit| self.operand(instance, (bit, false), cell);
                let (enable, value) = (pin(cell.pin("E"))?, pin(cell.pin("A"))?);
                let floating = pin(Bit::Constant('z'))?;
                self.circuit.graph.mux(enable, value, floating)
            }
            Driver::Undefined => self.undefined(None),
            Driver::Bus => self.obstacle(Obstacle::Tristate, key),
            Driver::Several => self.unreadable(Unreadable::SeveralDrivers(self.describe(key))),
            Driver::Other(cell) if cell.kind.starts_with("$_DLATCH") => {
                self.obstacle(Obstacle::Latch, key)
            }
            Driver::Other(cell) => {
                self.unreadable(Unreadable::Obstacle(Obstacle::Cell(cell.kind.clone())))
            }
        })
    }

    fn undriven(&mut self, key: Key, named: Option<&NetBit>) -> Wire {
        let Some(bit) = named else { return self.undefined(None) };
        if let Some(value) = bit.net.initial(bit.position) {
            // A register that is never assigned keeps its initial value.
            Wire::constant(value)
        } else if self.unresolved.contains(bit.name) {
            self.obstacle(Obstacle::HierarchicalName, key)
        } else {
            self.undefined(Some(format!("{} has no driver", self.describe(key)).into()))
        }
    }
}
