//! A faster [`Device`] for our own chain of cells.
//!
//! Verilator evaluates all logic that depends on an input or on a writable variable anew before
//! each clock edge, rising or falling, which makes three passes over a chain in every step. So the
//! chain goes, unchanged, inside a bench that holds its inputs in registers and reaches the
//! flip-flops by their hierarchical names. That leaves one pass. The bench has an array for each
//! plane, with an element for each cell, so that the pass rolls up into loops over the cells.

use itertools::Itertools;
use ringsmith_sim::bits;
use ringsmith_sim::ring::{Additions, Fault, RingModel, State, StateBit};

use super::{CosimError, Device};
use crate::hardware::Hardware;
use crate::tools::{StatePath, Verilog};
use crate::verilator::{Bus, Cycle, Effort, Model, Options, Signal};

/// Whether the ring has one clock and no reset, and its outputs are made from the state alone.
pub(super) fn fits(ring: &RingModel) -> bool {
    !ring.has_own_clocks() && ring.additions() == Additions::default()
}

pub(super) fn options() -> Options {
    Options::default().public("*_bench", "plane_*").rolled().effort(Effort::FastRun)
}

/// The hardware inside its bench.
pub(super) fn wrap(hardware: &Hardware, path: &StatePath) -> Verilog {
    let (ring, top, n) = (hardware.ring(), hardware.verilog().top(), hardware.ring().n());
    let mut lines = vec![format!("module {top}_bench (input clk, input deposit, input prime);")];
    for (role, planes) in [
        ("input", ring.inputs().len()),
        ("deposit", ring.planes()),
        ("frame", ring.planes() + ring.output_bits()),
    ] {
        let kind = if role == "frame" { "wire" } else { "reg" };
        lines.extend((0..planes).map(|plane| format!("{kind} plane_{role}_{plane} [{n}];")));
    }

    let ports = ring.inputs().iter().chain(ring.outputs());
    lines.extend(ports.clone().map(|it| format!("wire [{}:0] bus_{};", n * it.bits - 1, it.name)));
    let connections = ports.map(|port| format!(", .{0}(bus_{0})", port.name)).join("");
    lines.push(format!("{top} ring (.clk(clk){connections});"));

    lines.push(format!("for (genvar i = 0; i < {n}; i++) begin : each"));
    lines.extend(ring.inputs().iter().enumerate().map(|(plane, port)| {
        format!(
            "reg held_{plane};
             always @(posedge clk or posedge prime) held_{plane} <= plane_input_{plane}[i];
             assign bus_{}[i] = held_{plane};",
            port.name
        )
    }));
    let output_bits = ring.outputs().iter().flat_map(|it| (0..it.bits).map(move |bit| (it, bit)));
    lines.extend(output_bits.zip(ring.planes()..).map(|((port, bit), plane)| {
        format!("assign plane_frame_{plane}[i] = bus_{}[i * {} + {bit}];", port.name, port.bits)
    }));
    lines.push("end".to_owned());

    let mut deposits = Vec::new();
    for ((field, planes), cell) in
        ring.field_planes().collect_vec().into_iter().cartesian_product(0..n)
    {
        let register = path.expand(StateBit { cell, plane: planes.start, field, position: 0 });
        let bits =
            |role| planes.clone().rev().map(|it| format!("plane_{role}_{it}[{cell}]")).join(", ");
        lines.push(format!("assign {{{}}} = ring.{register};", bits("frame")));
        // `prime` is low here. But unless this reads the register, Verilator may update the cells
        // in place, one after the other, and that cannot be rolled up.
        let new = bits("deposit");
        deposits.push(format!("ring.{register} <= prime ? ring.{register} : {{{new}}};"));
    }
    lines.push(format!(
        "always @(posedge deposit) begin\n{}\nend\nendmodule\n",
        deposits.join("\n")
    ));
    hardware.verilog().clone().wrapped(&format!("{top}_bench"), lines.join("\n"))
}

/// One powered instance of the bench.
pub(super) struct Bench<'a> {
    model: Model,
    ring: &'a RingModel,
    cycle: Cycle,
    new_state: Bus,
    /// A rising edge here copies `new_state` into the flip-flops.
    deposit: Signal,
    /// A rising edge here sets the inputs without clocking the ring.
    prime: Signal,
    is_fresh: bool,
}

impl<'a> Bench<'a> {
    pub(super) fn new(model: Model, ring: &'a RingModel) -> Result<Self, CosimError> {
        let bus = |role: &str, planes: usize| -> Result<Bus, CosimError> {
            let planes = (0..planes).map(|plane| model.array(&format!("plane_{role}_{plane}")));
            Ok(model.bus(planes.collect::<Result<Vec<_>, _>>()?))
        };
        let cycle = Cycle {
            clock: model.rising_clock("clk")?,
            inputs: bus("input", ring.inputs().len())?,
            outputs: bus("frame", ring.planes() + ring.output_bits())?,
            before_edge: None,
        };
        let (deposit, prime) = (model.port("deposit")?, model.port("prime")?);
        Ok(Self {
            new_state: bus("deposit", ring.planes())?,
            model,
            ring,
            cycle,
            deposit,
            prime,
            is_fresh: true,
        })
    }

    fn pulse(&mut self, strobe: Signal) -> Result<(), CosimError> {
        [1, 0].into_iter().try_for_each(|level| {
            self.model.set(strobe, level);
            Ok(self.model.settle()?)
        })
    }

    fn set_inputs(&mut self, inputs: &[u64]) -> Result<(), CosimError> {
        self.model.write(&self.cycle.inputs, inputs);
        self.pulse(self.prime)
    }

    fn set_state(&mut self, words: &[u64]) -> Result<(), CosimError> {
        self.model.write(&self.new_state, words);
        self.pulse(self.deposit)
    }
}

impl Device for Bench<'_> {
    type Error = CosimError;

    /// A run from power-on gets no deposit, so that it tests the initial values.
    fn load(&mut self, state: &State) -> Result<(), CosimError> {
        let is_there_already = std::mem::take(&mut self.is_fresh) && *state == self.ring.power_on();
        if is_there_already { Ok(()) } else { self.set_state(state.words()) }
    }

    fn flip(&mut self, Fault { cell, plane, .. }: Fault) -> Result<(), CosimError> {
        let mut words = vec![0; self.new_state.words()];
        self.model.read(&self.cycle.outputs, &mut words);
        bits::flip(&mut words[plane * self.ring.plane_words()..], cell);
        self.set_state(&words)
    }

    fn read(&mut self, frame: &mut [u64]) -> Result<(), CosimError> {
        self.set_inputs(&vec![0; self.ring.input_words()])?;
        self.model.read(&self.cycle.outputs, frame);
        Ok(())
    }

    /// Each edge also takes in the next step's inputs, so they run one step ahead.
    fn run(&mut self, steps: usize, inputs: &[u64], frames: &mut [u64]) -> Result<(), CosimError> {
        let Some(last) = steps.checked_sub(1) else { return Ok(()) };
        let (input_words, frame_words) = (self.ring.input_words(), self.ring.frame_words());
        self.set_inputs(inputs)?;
        self.model.run(&self.cycle, last, &inputs[input_words..], frames)?;
        Ok(self.model.run(
            &self.cycle,
            1,
            &inputs[last * input_words..],
            &mut frames[last * frame_words..],
        )?)
    }

    fn observes(&self, cell: usize, plane: usize) -> bool {
        plane >= self.ring.planes() || self.ring.constant(cell, plane).is_none()
    }
}
