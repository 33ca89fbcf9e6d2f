//! One module of the netlist, indexed by what drives each of its signals.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Obstacle;
use crate::tools::yosys::{Bit, Cell, Module, Netlist};

/// The gates that Yosys's `techmap` leaves.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Buffer,
    Not,
    And,
    Or,
    Xor,
    Xnor,
    Mux,
}

impl Function {
    fn of(kind: &str) -> Option<Self> {
        Some(match kind {
            "$_BUF_" => Self::Buffer,
            "$_NOT_" => Self::Not,
            "$_AND_" => Self::And,
            "$_OR_" => Self::Or,
            "$_XOR_" => Self::Xor,
            "$_XNOR_" => Self::Xnor,
            "$_MUX_" => Self::Mux,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Driver<'a> {
    /// A bit of one of the module's input ports.
    Port(&'a str, usize),
    /// A gate and its pins A, B and S. A pin that it lacks is 0.
    Gate(Function, [Bit; 3]),
    /// An entry of [`Definition::flip_flops`].
    FlipFlop(usize),
    /// An entry of [`Definition::children`], and the bit inside it that drives its output.
    Child(usize, Bit),
}

pub(super) struct FlipFlopCell {
    pub clock: Bit,
    pub d: Bit,
    pub power_on: bool,
}

pub(super) struct Definition<'a> {
    pub module: &'a Module,
    pub drivers: FxHashMap<usize, Driver<'a>>,
    pub flip_flops: Vec<FlipFlopCell>,
    pub children: Vec<(&'a str, &'a Cell)>,
}

/// Cells that say something about the design and drive nothing.
const REMARKS: [&str; 6] = ["$scopeinfo", "$print", "$check", "$assert", "$assume", "$cover"];

impl<'a> Definition<'a> {
    pub fn new(netlist: &'a Netlist, module: &'a Module) -> Result<Self, Obstacle> {
        let mut definition = Self {
            module,
            drivers: FxHashMap::default(),
            flip_flops: Vec::new(),
            children: Vec::new(),
        };
        for (name, port) in &module.ports {
            match port.direction.as_str() {
                "input" => {
                    for (index, &bit) in port.bits.iter().enumerate() {
                        definition.drive(bit, Driver::Port(name, index))?;
                    }
                }
                "output" => {}
                _ => return Err(Obstacle::Tristate),
            }
        }
        let high = high_at_power_on(module);
        for (name, cell) in &module.cells {
            let pin = |name: &str| {
                let bits = cell.connections.get(name);
                bits.and_then(|bits| bits.first().copied()).unwrap_or(Bit::Constant('0'))
            };
            if let Some(function) = Function::of(&cell.kind) {
                definition.drive(pin("Y"), Driver::Gate(function, ["A", "B", "S"].map(pin)))?;
            } else if cell.kind == "$_DFF_P_" {
                definition.drive(pin("Q"), Driver::FlipFlop(definition.flip_flops.len()))?;
                definition.flip_flops.push(FlipFlopCell {
                    clock: pin("C"),
                    d: pin("D"),
                    power_on: matches!(pin("Q"), Bit::Wire(q) if high.contains(&q)),
                });
            } else if let Some(child) = netlist.get(&cell.kind) {
                definition.add_child(name, cell, child)?;
            } else if !REMARKS.contains(&cell.kind.as_str()) {
                return Err(obstacle_of(&cell.kind));
            }
        }
        Ok(definition)
    }

    /// The signal as the Verilog names it, for messages.
    pub fn name_of(&self, signal: usize) -> String {
        let holds = |bit: &Bit| matches!(bit, Bit::Wire(other) if *other == signal);
        let mut nets = self.module.nets.iter();
        nets.find(|(name, net)| is_users(name) && net.bits.iter().any(holds))
            .map_or_else(|| "an unnamed signal".to_owned(), |(name, _)| format!("`{name}`"))
    }

    fn add_child(&mut self, name: &'a str, cell: &'a Cell, child: &Module) -> Result<(), Obstacle> {
        for (port_name, port) in &child.ports {
            if let ("output", Some(bits)) =
                (port.direction.as_str(), cell.connections.get(port_name))
            {
                for (&outside, &inside) in bits.iter().zip(&port.bits) {
                    self.drive(outside, Driver::Child(self.children.len(), inside))?;
                }
            }
        }
        self.children.push((name, cell));
        Ok(())
    }

    fn drive(&mut self, bit: Bit, driver: Driver<'a>) -> Result<(), Obstacle> {
        match bit {
            Bit::Wire(signal) if self.drivers.insert(signal, driver).is_some() => {
                Err(Obstacle::SeveralDrivers(self.name_of(signal)))
            }
            _ => Ok(()),
        }
    }
}

/// Whether a name comes from the Verilog and not from Yosys.
pub(super) fn is_users(name: &str) -> bool {
    !name.starts_with('$')
}

fn high_at_power_on(module: &Module) -> FxHashSet<usize> {
    let initialized = module.nets.values().filter_map(|net| {
        let digits = net.attributes.get("init")?.as_str()?;
        Some(net.bits.iter().zip(digits.chars().rev()))
    });
    initialized
        .flatten()
        .filter_map(|(bit, digit)| match (bit, digit) {
            (Bit::Wire(signal), '1') => Some(*signal),
            _ => None,
        })
        .collect()
}

fn obstacle_of(kind: &str) -> Obstacle {
    let is_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| kind.starts_with(prefix));
    if kind == "$_DFF_N_" {
        Obstacle::FallingEdge
    } else if is_any(&["$_DLATCH", "$_SR_"]) {
        Obstacle::Latch
    } else if is_any(&["$_DFF", "$_ALDFF"]) {
        Obstacle::AsynchronousReset
    } else if is_any(&["$mem"]) {
        Obstacle::Memory
    } else if is_any(&["$_TBUF_"]) {
        Obstacle::Tristate
    } else {
        Obstacle::Cell(kind.to_owned())
    }
}
