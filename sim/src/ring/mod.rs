//! Reference models of the self-stabilizing token rings.
//!
//! A [`RingModel`] is a design from the [`CATALOGUE`] at one size. Its rules are written once, over
//! [`Lanes`]. A [`Run`] plays a [`Scenario`] with a lane for each cell, and [`RingModel::clock`]
//! evaluates the same rules with a lane for each scenario or gate.

mod arbiter;
mod catalogue;
mod cells;
pub mod check;
mod clock;
mod error;
mod fault;
mod lanes;
mod model;
mod rules;
mod run;
mod scenario;
mod state;
pub mod view;

pub use self::catalogue::CATALOGUE;
pub use self::cells::CellSet;
pub use self::clock::{CellClock, Clock, exactly_one};
pub use self::error::RingError;
pub use self::fault::Fault;
pub use self::lanes::Lanes;
pub use self::model::{MAX_CELLS, MAX_STATES, RingModel};
pub use self::rules::{About, Clocking, Field};
pub use self::run::{Batch, Run, Summary};
pub use self::scenario::{Scenario, Scheduler, Stimulus};
pub use self::state::{State, StateBit};
