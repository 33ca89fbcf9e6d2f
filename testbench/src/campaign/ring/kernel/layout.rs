//! What is where in a kernel's memory.

use ringsmith_sim::ring::RingModel;

use crate::campaign::kernel::{GENERATOR, Slot};

/// Masks of scenarios that the kernel and its caller exchange. Those that the kernel writes
/// describe the state that it was called with.
#[derive(Clone, Copy)]
pub enum Flag {
    /// From the caller: the scenario is running.
    Live,
    /// From the caller: the scenario has recovered from its start or its latest upset.
    Recovered,
    /// A live scenario needs the caller to look at the flags below.
    Attention,
    /// The state meets the predicate of legality.
    Legal,
    /// No cell can move.
    Stuck,
    /// An output of the hardware differs from the model's.
    WrongOutput,
    /// The step led the hardware to another state than the model.
    WrongState,
    /// An arbiter grants a request.
    Granting,
    /// An arbiter grants more than one.
    DoubleGrant,
}

pub const FLAGS: usize = Flag::DoubleGrant as usize + 1;

impl Flag {
    pub const fn slot(self) -> Slot {
        GENERATOR.len() + self as usize
    }
}

/// The slots that depend on the ring.
#[derive(Clone, Copy)]
pub struct Layout {
    n: usize,
    planes: usize,
    rules: usize,
    ports: usize,
}

impl Layout {
    pub fn of(ring: &RingModel) -> Self {
        Self {
            n: ring.n(),
            planes: ring.planes(),
            rules: ring.rule_names().len(),
            ports: ring.inputs().len(),
        }
    }

    /// The scenarios in which some cell has moved by this rule.
    pub fn fired(self, rule: usize) -> Slot {
        GENERATOR.len() + FLAGS + rule
    }

    /// One bit of the state. Hardware and model share it for as long as they agree.
    pub fn state(self, cell: usize, plane: usize) -> Slot {
        self.fired(self.rules) + cell * self.planes + plane
    }

    /// A cell's latest bit of an input port. Only an arbiter's kernel and a recording one keep it.
    pub fn input(self, port: usize, cell: usize) -> Slot {
        self.state(self.n, 0) + port * self.n + cell
    }

    /// Whether a cell's clock ticked. Only a recording kernel keeps it.
    pub fn tick(self, cell: usize) -> Slot {
        self.input(self.ports, 0) + cell
    }

    /// A flip-flop of the hardware that the model knows nothing of.
    pub fn hidden(self, index: usize) -> Slot {
        self.tick(self.n) + index
    }
}
