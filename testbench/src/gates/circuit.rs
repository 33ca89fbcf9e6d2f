//! A ring's ports and state, found among its gates and flip-flops.

use std::collections::BTreeMap;

use ringsmith_sim::ring::RingModel;
use rustc_hash::FxHashMap;

use super::flatten::{Circuit, FlipFlop, Register, flatten};
use super::{GatesError, Graph, Wire};
use crate::tools::{StatePath, StatePathError, Verilog, yosys};

/// Nothing here merges, re-encodes or drops a flip-flop, and no `case` becomes a ROM.
const SCRIPT: &str = "hierarchy -check\nproc -norom\ntechmap\nwrite_json gates.json";

/// A ring's Verilog as gates, with its ports checked and its state found.
#[derive(Clone, Debug)]
pub struct RingCircuit {
    /// All the logic. What it reads of its input gates is `input` and the flip-flops' outputs.
    pub graph: Graph,
    /// `go` or `req`, by cell.
    pub input: Vec<Wire>,
    /// `token` or `grant`, by cell.
    pub output: Vec<Wire>,
    /// The flip-flops on the state path, at `cell * planes + plane`, or `None` without a path.
    /// A bit that the model has as a constant has no flip-flop.
    pub state: Option<Vec<Option<FlipFlop>>>,
    /// Every other flip-flop.
    pub hidden: Vec<FlipFlop>,
    /// A Verilog name for each of `hidden`, or nothing for one that has none.
    pub hidden_names: Vec<String>,
    planes: usize,
}

impl RingCircuit {
    /// Has Yosys turn `verilog`, which should implement `ring`, into gates.
    pub fn read(
        verilog: &Verilog,
        ring: &RingModel,
        state_path: Option<&StatePath>,
    ) -> Result<Self, GatesError> {
        let Circuit { graph, mut inputs, mut outputs, flip_flops, registers } = read(verilog)?;
        take_port(&mut inputs, "input", "clk", ring.clocks())?;
        let input = take_port(&mut inputs, "input", ring.input_name(), ring.n())?;
        let output = take_port(&mut outputs, "output", ring.output_name(), ring.n())?;
        if let Some((extra, _)) = inputs.pop_first() {
            return Err(GatesError::ExtraInput(extra));
        }
        let mut unclaimed: Vec<_> = flip_flops.into_iter().map(Some).collect();
        let state = state_path.map(|path| claim_state(ring, path, &registers, &mut unclaimed));
        let state = state.transpose()?;
        let hidden_names = names_of(&unclaimed, &registers);
        let hidden = unclaimed.into_iter().flatten().collect();
        Ok(Self { graph, input, output, state, hidden, hidden_names, planes: ring.planes() })
    }

    /// The flip-flop that holds one bit of the model's state, if one is known to.
    pub fn state_bit(&self, cell: usize, plane: usize) -> Option<FlipFlop> {
        self.state.as_ref()?[cell * self.planes + plane]
    }
}

fn read(verilog: &Verilog) -> Result<Circuit, GatesError> {
    let modules = yosys::read_netlist(&yosys::run(verilog, SCRIPT)?, "gates.json", verilog.top())?;
    Ok(flatten(&modules, &modules[verilog.top()])?)
}

fn take_port(
    ports: &mut BTreeMap<String, Vec<Wire>>,
    direction: &'static str,
    name: &'static str,
    width: usize,
) -> Result<Vec<Wire>, GatesError> {
    let port = ports.remove(name).filter(|wires| wires.len() == width);
    port.ok_or(GatesError::Port { direction, name, width })
}

fn claim_state(
    ring: &RingModel,
    path: &StatePath,
    registers: &FxHashMap<String, Register>,
    unclaimed: &mut [Option<FlipFlop>],
) -> Result<Vec<Option<FlipFlop>>, StatePathError> {
    let look_up = |name: &str| registers.get(name).map(|register| (register, register.range));
    let mut state = vec![None; ring.n() * ring.planes()];
    for bit in ring.state_bits() {
        let (register, position) = path.locate(bit, look_up)?;
        let index =
            register.bits[position].ok_or_else(|| StatePathError::NotRegister(path.expand(bit)))?;
        let flip_flop =
            unclaimed[index].take().ok_or_else(|| StatePathError::Shared(path.expand(bit)))?;
        state[bit.cell * ring.planes() + bit.plane] = Some(flip_flop);
    }
    Ok(state)
}

/// Of several names for one flip-flop, the first in alphabetical order.
fn names_of(
    flip_flops: &[Option<FlipFlop>],
    registers: &FxHashMap<String, Register>,
) -> Vec<String> {
    let mut names: Vec<_> =
        flip_flops.iter().map(|present| present.map(|_| String::new())).collect();
    for (name, Register { bits, range }) in registers {
        for (bit, position) in bits.iter().zip(0..) {
            let Some(known) = bit.and_then(|index| names[index].as_mut()) else { continue };
            let index = range.right + position * (range.left - range.right).signum();
            let name = if bits.len() == 1 { name.clone() } else { format!("{name}[{index}]") };
            if known.is_empty() || name < *known {
                *known = name;
            }
        }
    }
    names.into_iter().flatten().collect()
}
