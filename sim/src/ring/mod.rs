//! Reference models of ring algorithms.
//!
//! A [`RingModel`] is a rule file at one size, with its cell compiled to gates. Every engine
//! evaluates those: a [`Run`] plays a [`Scenario`] with a lane for each cell, [`check`] tabulates
//! them, and [`RingModel::clock`] gives a lane to each scenario or gate. [`Legality`] and
//! [`Scheduler`] say, once for all engines, which states are legal and which steps may be taken.
//! Each of the [`Additions`] makes one cell from another, and the result describes itself.

mod additions;
mod arbiter;
mod cell;
mod cell_set;
pub mod check;
mod clock;
mod compared;
mod driver;
mod error;
mod fault;
mod identity;
mod interface;
mod legality;
mod model;
mod protect;
mod run;
mod scenario;
mod scheduler;
mod shown;
mod state;
pub mod theorems;
pub mod view;
mod worst;

pub use ringsmith_gates::Lanes;
pub use ringsmith_rules::{Algorithm, CATALOGUE, Goal, MAX_CELLS, Params, RuleFile};

pub use self::additions::Additions;
pub use self::cell::{CellClock, CellInputs};
pub use self::cell_set::CellSet;
pub use self::clock::{Clock, exactly_one};
pub use self::driver::Driver;
pub use self::error::RingError;
pub use self::fault::Fault;
pub use self::identity::{Identity, builtin, with_states};
pub use self::interface::{Field, Port, PortRole};
pub use self::legality::Legality;
pub use self::model::RingModel;
pub use self::protect::{COPIES, copy_name, majority};
pub use self::run::{
    Batch, BurstLayout, CompiledStep, FrameLayout, Pass, Run, Source, StepProgram, Summary,
};
pub use self::scenario::{Scenario, Stimulus};
pub use self::scheduler::{Scheduler, Turn};
pub use self::shown::Shown;
pub use self::state::{State, StateBit};
pub use self::worst::LoopTooLong;
