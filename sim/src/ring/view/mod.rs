//! Ways to look at a run: as text, as a waveform, as a picture, and live. [`Findings`] sets the
//! results of searches side by side.
//!
//! A view of a run is fed [`Batch`](super::Batch)es, so it shows a device's frames as readily as the model's.

mod bands;
mod csv;
mod diagram;
mod findings;
mod grid;
mod listing;
#[cfg(not(target_family = "wasm"))]
pub mod live;
mod moment;
mod outcome;
mod steps;
mod symbol;
#[cfg(not(target_family = "wasm"))]
mod vcd;

use std::ops::RangeInclusive;

pub use self::csv::StepCsv;
pub use self::diagram::{Diagram, DiagramTooLarge};
pub use self::findings::{Findings, ParameterSweep};
pub use self::listing::Listing;
pub use self::moment::Moment;
pub use self::outcome::outcome;
pub use self::steps::StepPrinter;
#[cfg(not(target_family = "wasm"))]
pub use self::vcd::RingVcd;

/// The steps to show, both ends included.
pub type Window = RangeInclusive<u64>;

/// The window that shows everything.
pub const WHOLE_RUN: Window = 0..=u64::MAX;
