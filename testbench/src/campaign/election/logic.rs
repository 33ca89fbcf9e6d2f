//! The node's logic as a kernel, with a node in each lane. Its RAM is left outside.

use itertools::{Itertools, izip};
use ringsmith_hdl::election::{
    DEFAULT_NAME, IdWidth, Image, OptionalInputs, RAM_WORDS, node_design,
};

use super::signals::{Bus, LANES};
use crate::campaign::kernel::{Compiled, GENERATOR, Program, Slot, Width};
use crate::election::{INPUT_PORTS, OUTPUT_PORTS};
use crate::gates::{Block, GatesError, Roles, Substitution, Wire};
use crate::tools::Verilog;

/// Data, strobe and acknowledgement.
pub(super) const LINK_WIRES: usize = 3;
const STROBE: usize = 1;
/// The one-bit outputs, and `drew`.
pub(super) const OUTPUT_BITS: usize = OUTPUT_PORTS.len() + 1;
pub(super) const ADDRESS_BITS: usize = RAM_WORDS.ilog2() as usize;
pub(super) const DATA_BITS: usize = u16::BITS as usize;

/// One call of the kernel is one rising edge. A signal of a fixed width goes by its first slot.
pub(super) struct Logic {
    pub kernel: Compiled,
    pub slots: usize,
    /// Every slot, and what it holds at power-on.
    pub power_on: Vec<(Slot, bool)>,
    pub start: Slot,
    pub swapped: Slot,
    pub id: Bus,
    pub deadline: Bus,
    pub ring_size: Bus,
    pub random: Bus,
    /// What the neighbours drive.
    pub from_previous: Slot,
    pub from_next: Slot,
    /// For each port, whether the last move of the neighbour's strobe has yet to arrive.
    pub held: Slot,
    pub read_data: Slot,
    /// These show what the RAM saw at the edge.
    pub read_enable: Slot,
    pub read_address: Slot,
    pub write_enable: Slot,
    pub write_address: Slot,
    pub write_data: Slot,
    /// These show the node after the edge.
    pub to_previous: Slot,
    pub to_next: Slot,
    pub outputs: Slot,
    pub leader_id: Bus,
    /// Whether a strobe that the node drives has moved, or one of its flags.
    pub noteworthy: Slot,
    /// Whether any of its pins has.
    pub stirred: Slot,
}

impl Logic {
    /// Has Yosys turn the node's Verilog into gates, and compiles them.
    pub fn new(optional: OptionalInputs, width: IdWidth) -> Result<Self, GatesError> {
        let Block { circuit, .. } = Block::read(&without_ram(optional, width), &Roles::default())?;
        assert!(circuit.undefined.is_empty(), "the node has no undefined values");
        let input = |name: &str| circuit.inputs.get(name).cloned().unwrap_or_default();
        let output = |name: &str| circuit.outputs.get(name).cloned().unwrap_or(vec![Wire::LOW]);
        let mut layout = Layout {
            program: Program { graph: circuit.graph, ..Program::default() },
            slots: GENERATOR.len(),
            inputs: Vec::new(),
        };

        let state = layout.feed(circuit.flip_flops.iter().map(|it| it.q).collect());
        let [start, id, deadline, ring_size, random, read_data] =
            ["start", "id", "deadline", "ring_size", "random", "ram_read_data"]
                .map(|name| layout.feed(input(name)));
        let (swapped, is_swapped) = layout.load(1);
        let [(from_previous, previous), (from_next, next)] =
            [LINK_WIRES; 2].map(|it| layout.load(it));
        let (held, are_held) = layout.load(2);
        let mut seen = layout.exchanged_if(is_swapped[0], &previous, &next);
        for (port, &is_held) in are_held.iter().enumerate() {
            let strobe = &mut seen[port * LINK_WIRES + STROBE];
            *strobe = layout.program.graph.xor(*strobe, is_held);
        }
        layout.inputs.extend(INPUT_PORTS.into_iter().flat_map(input).zip(seen.clone()));
        layout.inputs.push((input("reset")[0], Wire::LOW));

        let Layout { program, inputs, .. } = &mut layout;
        let before = Substitution::new(&mut program.graph, inputs.iter().copied());
        let updates = circuit.flip_flops.iter().map(|it| (it.q, before.of(it.d))).collect_vec();
        // No pin depends on the RAM's output, so the word from before the edge will do.
        let after = Substitution::new(&mut program.graph, inputs.iter().chain(&updates).copied());
        state.clone().zip(updates).for_each(|(slot, (_, value))| program.store(slot, value));
        let shown = |copy: &Substitution, name| {
            output(name).into_iter().map(|it| copy.of(it)).collect_vec()
        };

        let [read_enable, read_address, write_enable, write_address, write_data] =
            RAM_OUTPUTS.map(|name| layout.store(&shown(&before, name)).start);
        let leader_id = layout.store(&shown(&after, "leader_id"));
        let pins = OUTPUT_PORTS
            .into_iter()
            .chain(["drew"])
            .flat_map(|name| shown(&after, name))
            .collect_vec();
        let (left, right) = pins[..2 * LINK_WIRES].split_at(LINK_WIRES);
        let driven = layout.exchanged_if(is_swapped[0], left, right);
        let to_previous = layout.store(&driven).start;

        let (outputs, outputs_moved) = layout.watch(&pins);
        let (_, inputs_moved) = layout.watch(&seen);
        let is_noteworthy = |pin: &usize| *pin >= 2 * LINK_WIRES || pin % LINK_WIRES == STROBE;
        let noteworthy =
            layout.store_any((0..OUTPUT_BITS).filter(is_noteworthy).map(|pin| outputs_moved[pin]));
        let stirred = layout.store_any(outputs_moved.into_iter().chain(inputs_moved));
        layout.program.end_stage();

        let levels = circuit.flip_flops.iter().map(|it| it.power_on == Some(true));
        let power_on = (state.start..layout.slots).zip(levels.chain(std::iter::repeat(false)));
        let lanes = Width::of(LANES).expect("kernels come in this width");
        Ok(Self {
            slots: layout.slots,
            kernel: Compiled::new(&layout.program, layout.slots, lanes)?,
            power_on: power_on.collect(),
            start: start.start,
            swapped,
            id,
            deadline,
            ring_size,
            random,
            from_previous,
            from_next,
            held,
            read_data: read_data.start,
            read_enable,
            read_address,
            write_enable,
            write_address,
            write_data,
            to_previous,
            to_next: to_previous + LINK_WIRES,
            outputs,
            leader_id,
            noteworthy,
            stirred,
        })
    }
}

/// A program whose signals take the next free slots.
struct Layout {
    program: Program,
    slots: usize,
    /// What stands for each of the circuit's inputs and flip-flops.
    inputs: Vec<(Wire, Wire)>,
}

impl Layout {
    fn bus(&mut self, bits: usize) -> Bus {
        self.slots += bits;
        self.slots - bits..self.slots
    }

    fn load(&mut self, bits: usize) -> (Slot, Vec<Wire>) {
        let bus = self.bus(bits);
        (bus.start, bus.map(|slot| self.program.load(slot)).collect())
    }

    /// Slots from which these wires of the circuit are loaded.
    fn feed(&mut self, wires: Vec<Wire>) -> Bus {
        let (first, loaded) = self.load(wires.len());
        self.inputs.extend(wires.into_iter().zip(loaded));
        first..self.slots
    }

    fn store(&mut self, values: &[Wire]) -> Bus {
        let bus = self.bus(values.len());
        bus.clone().zip(values).for_each(|(slot, &value)| self.program.store(slot, value));
        bus
    }

    fn store_any(&mut self, values: impl Iterator<Item = Wire>) -> Slot {
        let any = values.fold(Wire::LOW, |any, value| self.program.graph.or(any, value));
        self.store(&[any]).start
    }

    /// Stores `values`, and tells of each whether it differs from the last call's.
    fn watch(&mut self, values: &[Wire]) -> (Slot, Vec<Wire>) {
        let bus = self.store(values);
        let moved = bus.clone().zip(values).map(|(slot, &value)| {
            let last = self.program.load(slot);
            self.program.graph.xor(last, value)
        });
        (bus.start, moved.collect())
    }

    /// The wires of `first` and then of `second`, or the other way round.
    fn exchanged_if(&mut self, exchange: Wire, first: &[Wire], second: &[Wire]) -> Vec<Wire> {
        let pairs = izip!(first, second).chain(izip!(second, first));
        pairs.map(|(&own, &other)| self.program.graph.mux(exchange, other, own)).collect()
    }
}

const RAM_OUTPUTS: [&str; 5] = [
    "ram_read_enable",
    "ram_read_address",
    "ram_write_enable",
    "ram_write_address",
    "ram_write_data",
];

/// The node of `gen`, with ports where its RAM was. As gates, that would be most of the work.
fn without_ram(optional: OptionalInputs, width: IdWidth) -> Verilog {
    let mut design = node_design(&Image::blank(optional), width, DEFAULT_NAME);
    let node = design.modules.last_mut().expect("the node is the top");
    let ram = node.rams.remove(0);
    node.input("ram_read_data", ram.write_data.width(), "");
    let values =
        [ram.read_enable, ram.read_address, ram.write_enable, ram.write_address, ram.write_data];
    for (name, value) in RAM_OUTPUTS.into_iter().zip(values) {
        node.output(name, value, "");
    }
    Verilog::generated(&design.top().name, design.verilog())
}
