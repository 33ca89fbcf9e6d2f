//! Finding a ring's ports and flip-flops in a compiled design.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use ringsmith_sim::bits;
use ringsmith_sim::ring::{Port, StateBit};

use super::CosimError;
use crate::hardware::Hardware;
use crate::tools::yosys::{self, Bit, Module};
use crate::tools::{BitRange, StatePath, StatePathError, split_index};
use crate::verilator::{Library, Model, Signal};

/// Where a compiled design has the ring's ports and flip-flops.
#[derive(Debug)]
pub(super) struct Wiring {
    pub ports: Ports,
    /// By plane and cell. `None` for a bit that is no flip-flop, or is out of reach.
    pub state: Vec<Vec<Option<Signal>>>,
    /// The positions in a frame of the bits that a flip-flop holds inverted.
    pub inverted: Vec<usize>,
    /// Flip-flops off the state path, by name.
    pub hidden: BTreeMap<String, Signal>,
}

/// A ring's ports, plane by plane and each plane from cell 0.
#[derive(Clone, Debug)]
pub(super) struct Ports {
    pub clock: Vec<Signal>,
    pub inputs: Vec<Vec<Signal>>,
    pub outputs: Vec<Vec<Signal>>,
    /// The reset, and its active level.
    pub reset: Option<(Signal, bool)>,
}

/// A flip-flop, and whether it holds the inverse of its bit of the state.
type Found = Option<(Signal, bool)>;

impl Wiring {
    /// `ascending` names the ports whose lowest index is their most significant bit.
    pub(super) fn of_rtl(
        hardware: &Hardware,
        library: &Library,
        ascending: &[String],
        hidden: &[String],
    ) -> Result<Self, CosimError> {
        let mut wiring = Self::find(hardware, library, ascending, |model, path, bit| {
            let (signal, position) = path.locate(bit, |name| look_up(model, name))?;
            Ok(Some((signal.bit(position), false)))
        })?;
        if !hidden.is_empty() {
            let mut model = hardware.at_rest(library)?;
            let on_path: HashSet<_> = wiring.state.iter().flatten().flatten().collect();
            let found =
                hidden.iter().filter_map(|name| Some((name.clone(), one_bit(&model, name)?)));
            let mut found = found.filter(|(_, signal)| !on_path.contains(signal)).collect_vec();
            let lost = forgetful(&mut model, found.iter().map(|&(_, signal)| signal))?;
            lost.into_iter().rev().for_each(|index| drop(found.remove(index)));
            wiring.hidden = found.into_iter().collect();
        }
        Ok(wiring)
    }

    pub(super) fn of_gates(
        hardware: &Hardware,
        library: &Library,
        gates: &Module,
    ) -> Result<Self, CosimError> {
        let flip_flops = gates.cells.iter().filter(|(_, cell)| cell.kind.contains("DFF"));
        let drivers: HashMap<Bit, &String> = flip_flops
            .filter_map(|(name, cell)| Some((*cell.connections.get("Q")?.first()?, name)))
            .collect();
        // An iCE40's flip-flops all power on as 0, so one that should be 1 holds the inverse.
        let initial = gates.nets.values().flat_map(|net| {
            net.bits.iter().enumerate().filter(|&(position, _)| net.initial(position) == Some(true))
        });
        let inverted: HashSet<_> = initial.map(|(_, bit)| bit).collect();
        let is_ascending =
            |name: &&String| gates.look_up(name).is_some_and(|(_, it)| it.left < it.right);
        let ascending = gates.ports.keys().filter(is_ascending).cloned().collect_vec();
        let mut before_synthesis = None;
        Self::find(hardware, library, &ascending, |model, path, bit| {
            match path
                .locate(bit, |name| gates.look_up(name))
                .map(|(bits, position)| bits[position])
            {
                Ok(Bit::Constant('x')) => Ok(None),
                Ok(wire) => {
                    let not_register = || StatePathError::NotRegister(path.expand(bit));
                    let name = drivers.get(&wire).ok_or_else(not_register)?;
                    let signal = model.signal(&format!("{name}.Q")).ok();
                    Ok(signal.map(|signal| (signal, inverted.contains(&wire))))
                }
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
        ascending: &[String],
        mut find: impl FnMut(&Model, &StatePath, StateBit) -> Result<Found, CosimError>,
    ) -> Result<Self, CosimError> {
        let (ring, mut model) = (hardware.ring(), hardware.at_rest(library)?);
        let ports = Ports::find(&model, hardware, ascending)?;
        let (mut state, mut inverted) = (vec![vec![None; ring.n()]; ring.planes()], Vec::new());
        if let Some(path) = hardware.state_path() {
            let (mut found, mut taken) = (Vec::new(), HashSet::new());
            for bit in ring.state_bits() {
                let Some((signal, is_inverted)) = find(&model, path, bit)? else { continue };
                if !taken.insert(signal) {
                    return Err(StatePathError::Shared(path.expand(bit)).into());
                }
                found.push((bit, signal));
                state[bit.plane][bit.cell] = Some(signal);
                inverted
                    .extend(is_inverted.then(|| 64 * bit.plane * ring.plane_words() + bit.cell));
            }
            if let Some(&index) = forgetful(&mut model, found.iter().map(|it| it.1))?.first() {
                return Err(StatePathError::NotRegister(path.expand(found[index].0)).into());
            }
        }
        Ok(Self { ports, state, inverted, hidden: BTreeMap::new() })
    }
}

fn look_up(model: &Model, name: &str) -> Option<(Signal, BitRange)> {
    let signal = model.signal(name).ok()?;
    let variable = model.variable(signal);
    Some((signal, BitRange { left: variable.left, right: variable.right }))
}

/// A signal of one bit, or one bit of a wider one.
fn one_bit(model: &Model, name: &str) -> Option<Signal> {
    let selected = || {
        let (vector, index) = split_index(name)?;
        let (signal, range) = look_up(model, vector)?;
        Some(signal.bit(range.position(index)?))
    };
    model.signal(name).ok().filter(|signal| signal.width() == 1).or_else(selected)
}

fn flattened(hardware: &Hardware) -> Result<Module, CosimError> {
    let script = "proc; memory_collect; memory_map; flatten; write_json flat.json";
    let folder = yosys::run(hardware.verilog(), script)?;
    Ok(Module::read(&folder, "flat.json", hardware.verilog().top())?)
}

/// The indices of the wires among some bits. A wire takes a deposit too, but loses it to its driver
/// as soon as the logic settles.
fn forgetful(
    model: &mut Model,
    signals: impl ExactSizeIterator<Item = Signal>,
) -> Result<Vec<usize>, CosimError> {
    let (count, bus) = (signals.len(), model.bus([signals]));
    let mut kept = [0u64, 1].map(|level| vec![level.wrapping_neg(); bus.words()]);
    for kept in &mut kept {
        model.write(&bus, kept);
        model.settle()?;
        model.read(&bus, kept);
    }
    Ok((0..count).filter(|&at| bits::bit(&kept[0], at) || !bits::bit(&kept[1], at)).collect())
}

impl Ports {
    fn find(model: &Model, hardware: &Hardware, ascending: &[String]) -> Result<Self, CosimError> {
        let (ring, map) = (hardware.ring(), hardware.ports());
        let by_cell = |role| -> Result<Vec<Signal>, CosimError> {
            let (name, port) = (map.name(role), model.port(map.name(role))?);
            let mut bits = (0..port.width()).map(|position| port.bit(position)).collect_vec();
            if ascending.iter().any(|port| port == name) {
                bits.reverse();
            }
            Ok(bits)
        };
        let planes = |ports: &[Port]| -> Result<_, CosimError> {
            let mut bits = Vec::new();
            for port in ports {
                bits.extend(port.by_plane(&by_cell(port.name)?));
            }
            Ok(bits.chunks(ring.n()).map(<[_]>::to_vec).collect())
        };
        let reset = map.reset().map(|it| model.port(&it.name).map(|port| (port, it.active_high)));
        Ok(Self {
            clock: by_cell("clk")?,
            inputs: planes(ring.inputs())?,
            outputs: planes(ring.outputs())?,
            reset: reset.transpose()?,
        })
    }
}
