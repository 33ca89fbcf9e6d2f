//! Finding a ring's ports and flip-flops in a compiled design.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use ringsmith_sim::bits;
use ringsmith_sim::ring::StateBit;

use super::CosimError;
use crate::hardware::Hardware;
use crate::tools::yosys::{self, Bit, Module};
use crate::tools::{BitRange, StatePath, StatePathError};
use crate::verilator::{Direction, Library, Model, Signal};

/// Where a compiled design has the ring's ports and flip-flops.
#[derive(Debug)]
pub(super) struct Wiring {
    pub ports: Ports,
    /// By plane and cell. `None` for a bit that is no flip-flop, or is out of reach.
    pub state: Vec<Vec<Option<Signal>>>,
}

/// A ring's three ports.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ports {
    pub clock: Signal,
    pub input: Signal,
    pub output: Signal,
}

impl Wiring {
    pub(super) fn of_rtl(hardware: &Hardware, library: &Library) -> Result<Self, CosimError> {
        Self::find(hardware, library, |model, path, bit| {
            let (signal, position) = path.locate(bit, |name| {
                let signal = model.signal(name).ok()?;
                let variable = model.variable(signal);
                Some((signal, BitRange { left: variable.left, right: variable.right }))
            })?;
            Ok(Some(signal.bit(position)))
        })
    }

    pub(super) fn of_gates(
        hardware: &Hardware,
        library: &Library,
        gates: &Module,
    ) -> Result<Self, CosimError> {
        let flip_flops = gates.cells.iter().filter(|(_, cell)| cell.kind.starts_with("SB_DFF"));
        let drivers: HashMap<Bit, &String> = flip_flops
            .filter_map(|(name, cell)| Some((*cell.connections.get("Q")?.first()?, name)))
            .collect();
        let mut before_synthesis = None;
        Self::find(hardware, library, |model, path, bit| {
            match path
                .locate(bit, |name| gates.look_up(name))
                .map(|(bits, position)| bits[position])
            {
                Ok(wire) if drivers.contains_key(&wire) => {
                    Ok(Some(model.signal(&format!("{}.Q", drivers[&wire]))?))
                }
                Ok(Bit::Constant('x')) => Ok(None),
                Ok(_) => Err(StatePathError::NotRegister(path.expand(bit)).into()),
                // Synthesis drops a register that nothing depends on, but the path may also be wrong.
                Err(_) => {
                    let source = match &before_synthesis {
                        Some(source) => source,
                        None => before_synthesis.insert(flattened(hardware)?),
                    };
                    Ok(path.locate(bit, |name| source.look_up(name)).map(|_| None)?)
                }
            }
        })
    }

    /// Each flip-flop is tried on a model that is then dropped.
    fn find(
        hardware: &Hardware,
        library: &Library,
        mut find: impl FnMut(&Model, &StatePath, StateBit) -> Result<Option<Signal>, CosimError>,
    ) -> Result<Self, CosimError> {
        let (ring, mut model) = (hardware.ring(), library.instantiate()?);
        let ports = Ports::find(&model, hardware)?;
        let mut state = vec![vec![None; ring.n()]; ring.planes()];
        if let Some(path) = hardware.state_path() {
            let (mut found, mut taken) = (Vec::new(), HashSet::new());
            for bit in ring.state_bits() {
                let Some(signal) = find(&model, path, bit)? else { continue };
                if !taken.insert(signal) {
                    return Err(StatePathError::Shared(path.expand(bit)).into());
                }
                found.push((bit, signal));
                state[bit.plane][bit.cell] = Some(signal);
            }
            if let Some(bit) = first_that_forgets(&mut model, &found)? {
                return Err(StatePathError::NotRegister(path.expand(bit)).into());
            }
        }
        Ok(Self { ports, state })
    }
}

fn flattened(hardware: &Hardware) -> Result<Module, CosimError> {
    let script = "proc; memory_collect; memory_map; flatten; write_json flat.json";
    let folder = yosys::run(hardware.verilog(), script)?;
    Ok(Module::read(&folder, "flat.json", hardware.verilog().top())?)
}

/// A wire takes a deposit too, but loses it to its driver as soon as the logic settles.
fn first_that_forgets(
    model: &mut Model,
    state: &[(StateBit, Signal)],
) -> Result<Option<StateBit>, CosimError> {
    let bus = model.bus([state.iter().map(|&(_, signal)| signal)]);
    let mut kept = vec![0; bus.words()];
    for level in [1u64, 0] {
        model.write(&bus, &vec![level.wrapping_neg(); bus.words()]);
        model.settle()?;
        model.read(&bus, &mut kept);
        if let Some(index) = (0..state.len()).find(|&index| bits::bit(&kept, index) != (level == 1))
        {
            return Ok(Some(state[index].0));
        }
    }
    Ok(None)
}

impl Ports {
    /// Further outputs do no harm, but a further input would be left undriven.
    fn find(model: &Model, hardware: &Hardware) -> Result<Self, CosimError> {
        let ring = hardware.ring();
        let needed = [
            (Direction::Input, ring.clocks(), "clk"),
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
