//! Why some Verilog gave no gates.

use crate::limits::Stop;
use crate::tools::{PortError, StatePathError, ToolError};

/// Why some Verilog gave no circuit.
#[derive(Debug, thiserror::Error)]
pub enum GatesError {
    /// Yosys is missing, or refused the Verilog.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// It is more than gates and flip-flops.
    #[error("the Verilog is not plain gates and flip-flops: {0}")]
    Obstacle(#[from] Obstacle),
    /// What it does depends on a value that the Verilog leaves open.
    #[error(
        "{0}, and that can change what the design does; simulation and synthesis may each read \
         it their own way, so give it one value"
    )]
    Undefined(String),
    /// It should be protected, but an upset gets past its votes.
    #[error("it does not mask every upset: {0}")]
    Unmasked(Box<super::Breach>),
    /// One of its own assertions does not hold.
    #[error(
        "the design's own assertion at {place} can fail in clock {clock}; if it only says which \
         inputs are allowed, put it inside `ifndef SYNTHESIS"
    )]
    Assertion {
        /// Its file and line.
        place: String,
        /// The first clock in which it can, counted from power-on.
        clock: usize,
    },
    /// Its ports are not those that it should have.
    #[error(transparent)]
    Ports(#[from] PortError),
    /// Its state is not where the state path says.
    #[error(transparent)]
    StatePath(#[from] StatePathError),
    /// An option names something that the design has not, or that cannot play that role.
    #[error("{0}")]
    Role(String),
}

impl From<Stop> for GatesError {
    fn from(stopped: Stop) -> Self {
        match stopped {
            Stop::Time | Stop::Memory => Obstacle::Undecided.into(),
            Stop::Interrupted => ToolError::Interrupted.into(),
        }
    }
}

/// What keeps a design from being gates between flip-flops. A simulator may still run it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// A level-sensitive storage element.
    #[error("{0} is a latch")]
    Latch(String),
    /// An array with too many words to become flip-flops.
    #[error("it has a memory of more than {0} words")]
    LargeMemory(usize),
    /// A gated, divided or second clock.
    #[error("the clock of `{0}` does not come straight from the port `{1}`")]
    DerivedClock(String, String),
    /// A `negedge` flip-flop.
    #[error("`{0}` takes the falling edge")]
    FallingEdge(String),
    /// A flip-flop that an ordinary input can change without a clock edge.
    #[error("`{0}` has an asynchronous set or reset that is driven by an input other than a reset")]
    AsynchronousReset(String),
    /// Logic that depends on the level of the clock.
    #[error("it reads the clock `{0}` as data")]
    ClockAsData(String),
    /// Logic that reads its own output.
    #[error("{0} is part of a combinational loop")]
    CombinationalLoop(String),
    /// A signal that is driven from several sides in turn.
    #[error("{0} is a tristate bus or an `inout` port")]
    Tristate(String),
    /// A name that leads into another module, which Yosys's own reader takes for a new wire.
    #[error("{0} is a hierarchical name, which takes a Yosys with `read_slang`")]
    HierarchicalName(String),
    /// A primitive that has no gates.
    #[error("it has a cell of type `{0}`")]
    Cell(String),
    /// Too much logic.
    #[error("it has more than {0} gates")]
    TooLarge(usize),
    /// The solver ran out of time.
    #[error("its undefined values or its assertions could not be shown to be harmless in time")]
    Undecided,
}
