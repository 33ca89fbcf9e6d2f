//! A proof that a ring's Verilog follows its rule.
//!
//! The hardware and the model are given the same state and inputs, and a SAT solver shows that
//! their outputs and next states cannot differ. With equal power-on values, every run is then the
//! same by induction. Flip-flops that are not on the state path may hold anything.
//!
//! ```no_run
//! # use std::time::Duration;
//! # use ringsmith_testbench::{equiv, gates::Level, hardware::Hardware};
//! # fn example(hardware: &Hardware) -> Result<(), equiv::EquivError> {
//! let comparison = equiv::compare(hardware, Level::Rtl, Duration::from_secs(60))?;
//! assert!(comparison.difference.is_none());
//! # Ok(())
//! # }
//! ```

mod claim;
mod example;
mod miter;

use std::time::Duration;

use ringsmith_sim::assumptions::{Assumptions, some_of};
use ringsmith_sim::progress::Progress;
use ringsmith_sim::ring::Scenario;
use serde::Serialize;

pub use self::claim::Claim;
use self::miter::Miter;
use crate::gates::{GatesError, Level, RESET_CLOCKS, RingCircuit, check_assertions};
use crate::hardware::Hardware;
use crate::limits::{Deadline, Stop};

/// Why the Verilog was shown neither to follow the rule nor to differ from it.
#[derive(Debug, thiserror::Error)]
pub enum EquivError {
    /// The Verilog cannot be read as the gates of this ring.
    #[error(transparent)]
    Gates(#[from] GatesError),
    /// Nothing says which flip-flop is which.
    #[error("to compare states, give the design's `--state-path`; its flip-flops are {0}")]
    NeedsStatePath(String),
    /// The solver was stopped.
    #[error("{0} before the Verilog was shown to follow the rule, or to differ from it")]
    Undecided(#[from] Stop),
}

/// The result of [`compare`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// How many flip-flops on the state path were compared.
    pub compared: usize,
    /// How many others the ring depends on. They may hold anything.
    pub hidden: usize,
    /// The first difference, if there is one.
    pub difference: Option<Difference>,
    /// What the verdict takes for granted.
    pub assumptions: Assumptions,
}

/// When a [`Difference`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// In a flip-flop's initial value.
    PowerOn,
    /// In what a flip-flop holds after a reset.
    Reset,
    /// In an output, before a clock edge.
    Output,
    /// In a flip-flop, after a clock edge.
    NextState,
}

/// One bit in which the hardware and the model disagree.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// When it shows.
    pub when: When,
    /// The cell.
    pub cell: usize,
    /// The model's name for the flip-flop or the output.
    pub signal: String,
    /// What the model has there. The hardware has the opposite.
    pub expected: bool,
    /// The flip-flops off the state path that must hold another value than at power-on, and that
    /// value. With none, `scenario` is enough.
    pub hidden: Vec<(String, bool)>,
    /// A run of one step that shows it.
    #[serde(skip)]
    pub scenario: Scenario,
}

/// Proves that `hardware` follows its ring's rule, or finds a difference. The solver gets `time`.
pub fn compare(
    hardware: &Hardware,
    level: Level,
    time: Duration,
) -> Result<Comparison, EquivError> {
    let progress = Progress::new("reading the Verilog", None);
    let circuit = RingCircuit::read_at(hardware, level)?;
    let Some(state) = &circuit.state else {
        return Err(EquivError::NeedsStatePath(some_of(&circuit.hidden_names)));
    };
    progress.relabel("comparing it with the rule");
    let (ring, deadline) = (hardware.ring(), Deadline::after(time));
    let (compared, hidden) = (state.iter().flatten().count(), circuit.hidden.len());

    let mut assumptions = circuit.assumptions.clone();
    assumptions.extend(check_assertions(hardware, false, deadline)?);
    if let Some(reset) = hardware.ports().reset() {
        assumptions.add(format!(
            "`{}` is held for at least {RESET_CLOCKS} clocks at the start, and outputs are not \
             compared while it is active",
            reset.name
        ));
    }
    match ring.state_bits().count() - compared {
        0 => {}
        removed => assumptions.add(format!(
            "synthesis removed {removed} flip-flop(s), and nothing that was compared depends on them"
        )),
    }
    assumptions.add(match level {
        Level::Rtl => "this is the Verilog as Yosys reads it, before synthesis",
        Level::Gates(_) => "this is the netlist before placement and routing, with no timing",
    });
    if hardware.shares_source_with_model() {
        assumptions.add("the Verilog and the model come from one rule file, so this checks only the two compilers");
    }
    if ring.has_own_clocks() {
        assumptions.add("flip-flops are ideal: there is no metastability and no skew");
    }

    let difference = Miter::new(ring, circuit).first_difference(deadline)?;
    Ok(Comparison { compared, hidden, difference, assumptions })
}
