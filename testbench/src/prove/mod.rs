//! Proofs about the Verilog of a ring or an arbiter, from every state of its flip-flops.
//!
//! Yosys turns the Verilog into gates, and OxiDD, a package for binary decision diagrams, follows
//! all of their runs at once. No run is cut off at a depth, so the bounds that come out are exact.
//!
//! ```no_run
//! # use ringsmith_testbench::hardware::Hardware;
//! use ringsmith_testbench::prove::{Subject, Property, Question};
//! use ringsmith_testbench::limits::Limits;
//!
//! # fn example(hardware: &Hardware) -> Result<(), ringsmith_testbench::prove::ProveError> {
//! let findings = Subject::read(hardware)?.prove(Question::default(), Limits::default())?;
//! assert!(findings.refutation().is_none());
//! println!("recovers within {:?} steps", findings.bound(Property::Convergence));
//! # Ok(())
//! # }
//! ```

mod arbiter;
mod error;
mod finding;
mod machine;
mod question;
mod ring;
mod search;
mod session;
mod subject;
mod trace;
mod variables;
mod walk;

pub use error::ProveError;
pub use finding::{Findings, Flaw, Outcome, Property};
pub use question::Question;
pub use subject::{MAX_CELLS, MAX_FLIP_FLOPS, Subject, check_masking};
pub use trace::Trace;

use self::machine::Machine;
use self::search::any_step;
use crate::bdd::Set;
use crate::limits::Stop;

/// Decides the properties of one kind of design, in the order of [`Question::properties`].
trait Prover {
    fn prove(&self, property: Property) -> Result<Outcome, Stop>;
}

/// [`Property::Reset`], which is the same for every kind.
fn reset(machine: &Machine, legal: &Set) -> Result<Outcome, Stop> {
    let illegal = !legal & &machine.power_on & &machine.clocks;
    Ok(Outcome::unless(Flaw::IllegalAfterReset, any_step(machine, illegal)?))
}
