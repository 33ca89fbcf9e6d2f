//! The node's Verilog, compiled once and then run as many times as there are nodes.

use itertools::Itertools;
use ringsmith_hdl::election::{DEFAULT_NAME, IdWidth, Image, OptionalInputs, node_design};

use super::pins::{INPUT_PORTS, Inputs, OUTPUT_PORTS, Outputs};
use crate::tools::{ToolError, Verilog, ice40};
use crate::verilator::{self, Cycle, Effort, Library, Model, Options, Signal};

const NODE: &str = "election_node";
const RAM: &str = "node.ram";

/// A compiled node. It serves rings of any size with any IDs, and threads may share it.
#[derive(Clone, Debug)]
pub struct Simulator {
    library: Library,
    width: IdWidth,
    optional: OptionalInputs,
    /// What to put in the RAM at run time, unless the build has it there already.
    image: Option<Vec<u64>>,
}

impl Simulator {
    /// The Verilog as written. One build serves every protocol that reads the same inputs.
    pub fn rtl(image: &Image, width: IdWidth) -> Result<Self, ToolError> {
        let blank = node_design(&Image::blank(image.inputs()), width, DEFAULT_NAME).verilog();
        Self::loading(&blank, width, image.inputs(), &image.words())
    }

    /// The node that [`Simulator::rtl`] compiles: that of `gen`, with nothing in its RAM.
    pub fn blank_verilog(width: IdWidth) -> String {
        node_design(&Image::default(), width, DEFAULT_NAME).verilog()
    }

    /// A variant of [`Simulator::blank_verilog`], with `words` to put in its RAM.
    pub fn from_verilog(text: &str, width: IdWidth, words: &[u16]) -> Result<Self, ToolError> {
        Self::loading(text, width, OptionalInputs::default(), words)
    }

    fn loading(
        text: &str,
        width: IdWidth,
        optional: OptionalInputs,
        words: &[u16],
    ) -> Result<Self, ToolError> {
        let options = Options::default().public(NODE, "ram").effort(Effort::FastRun);
        let library = verilator::compile(
            &in_socket(Verilog::generated(NODE, text), width, optional),
            &options,
        )?;
        Ok(Self {
            library,
            width,
            optional,
            image: Some(words.iter().map(|&word| word.into()).collect()),
        })
    }

    /// Yosys's iCE40 netlist of the node, with the program in its block RAM.
    pub fn gates(image: &Image, width: IdWidth) -> Result<Self, ToolError> {
        Self::preloaded(&Self::synthesize(image, width)?.simulation()?, width, image.inputs())
    }

    /// The netlist that [`Simulator::gates`] compiles.
    pub fn synthesize(image: &Image, width: IdWidth) -> Result<ice40::Netlist, ToolError> {
        ice40::synthesize(&Verilog::generated(
            NODE,
            node_design(image, width, DEFAULT_NAME).verilog(),
        ))
    }

    /// A variant of the netlist from [`Simulator::synthesize`].
    pub fn from_gates(gates: &Verilog, width: IdWidth) -> Result<Self, ToolError> {
        Self::preloaded(gates, width, OptionalInputs::default())
    }

    fn preloaded(
        gates: &Verilog,
        width: IdWidth,
        optional: OptionalInputs,
    ) -> Result<Self, ToolError> {
        Ok(Self {
            optional,
            library: verilator::compile(
                &in_socket(gates.clone(), width, optional),
                &Options::default(),
            )?,
            width,
            image: None,
        })
    }

    /// The width of its IDs.
    pub fn width(&self) -> IdWidth {
        self.width
    }

    pub(super) fn power_on(&self, id: u32, n: usize, deadline: u32) -> Result<Chip<'_>, ToolError> {
        let mut model = self.library.instantiate()?;
        model.set(model.port("id")?, id.into());
        model.set(model.port("deadline")?, deadline.into());
        if self.optional.ring_size {
            model.set(model.port("ring_size")?, n as u64);
        }
        let random = self.optional.random.then(|| model.port("random")).transpose()?;
        let cycle = Cycle {
            clock: model.rising_clock("clk")?,
            inputs: model.bus([[model.port("inputs")?]]),
            outputs: model.bus([[model.port("outputs")?]]),
            before_edge: None,
        };
        let leader_id = model.port("leader_id")?;
        Ok(Chip { model, cycle, leader_id, random, image: self.image.as_deref(), edges: 0 })
    }
}

/// Gathers the node's one-bit ports into two words, which are far quicker to set and to read.
fn in_socket(node: Verilog, width: IdWidth, optional: OptionalInputs) -> Verilog {
    let connect = |bus: &str, ports: &[&str]| {
        ports.iter().zip(0..).map(|(port, bit)| format!(".{port}({bus}[{bit}])")).join(", ")
    };
    let flags = OUTPUT_PORTS.into_iter().chain(optional.random.then_some("drew")).collect_vec();
    let (inputs, outputs) = (connect("inputs", &INPUT_PORTS), connect("outputs", &flags));
    let [last_in, last_out, last] =
        [INPUT_PORTS.len(), flags.len(), width.bits()].map(|bits| bits - 1);
    let words = [optional.random.then_some("random"), optional.ring_size.then_some("ring_size")];
    let declared = words.iter().flatten().map(|port| format!(" input [{last}:0] {port},")).join("");
    let words = words.iter().flatten().map(|port| format!(".{port}({port}), ")).join("");
    let text = format!(
        "module socket (
  input clk, input [{last}:0] id, input [31:0] deadline, input [{last_in}:0] inputs,{declared}
  output [{last}:0] leader_id, output [{last_out}:0] outputs
);
  {NODE} node (.clk(clk), .id(id), .deadline(deadline), .leader_id(leader_id), {words}{inputs}, {outputs});
endmodule
"
    );
    node.wrapped("socket", text)
}

/// An iCE40's block RAM reads zero for this many clocks after configuration: 3 us at 48 MHz.
pub(crate) const RAM_START_UP: u64 = 144;

/// One running node.
pub(super) struct Chip<'a> {
    model: Model,
    cycle: Cycle,
    leader_id: Signal,
    random: Option<Signal>,
    image: Option<&'a [u64]>,
    edges: u64,
}

impl Chip<'_> {
    /// Gives the node one rising edge.
    #[inline]
    pub fn tick(&mut self, mut inputs: Inputs) -> Result<Outputs, ToolError> {
        // Loading the image this late makes every run a test of the RAM's slow start.
        if let (RAM_START_UP, Some(image)) = (self.edges, self.image) {
            let ram = self.model.bus(self.model.array(RAM)?.into_iter().map(|word| [word]));
            self.model.write(&ram, image);
        }
        // A netlist has its program from the first, and waits so as to keep the same time.
        if self.edges < RAM_START_UP && self.image.is_none() {
            inputs = inputs.in_reset();
        }
        self.edges += 1;
        let mut outputs = [0];
        self.model.run(&self.cycle, 1, &[inputs.0], &mut outputs)?;
        Ok(Outputs(outputs[0]))
    }

    /// Puts a word on `random`, if the node has that input.
    pub fn offer(&mut self, word: impl FnOnce() -> u32) {
        if let Some(random) = self.random {
            self.model.set(random, word().into());
        }
    }

    /// Whether its RAM has come to life.
    pub fn has_started(&self) -> bool {
        self.edges > RAM_START_UP
    }

    pub fn leader_id(&self) -> u32 {
        self.model.get(self.leader_id) as u32
    }
}
