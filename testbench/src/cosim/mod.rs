//! Running a ring's hardware in lockstep with its reference model.
//!
//! [`Hardware`](crate::hardware::Hardware) is Verilog, ours or yours, with the ring that it should be. A [`Simulator`]
//! compiles it once and runs scenarios on it. Beneath that, [`lockstep()`] compares the model with
//! any [`Device`], which may also be a bitstream or a board.
//!
//! This checks an arbiter written by hand, and could be the body of a `#[test]`:
//!
//! ```
//! use ringsmith_sim::ring::RingModel;
//! use ringsmith_testbench::cosim::{CosimError, Simulator};
//! use ringsmith_testbench::hardware::Hardware;
//! use ringsmith_testbench::tools::Verilog;
//!
//! # std::env::set_current_dir("../ringsmith/examples").unwrap();
//! let ring = RingModel::new("three-bit", 11, None)?.with_arbiter()?;
//! let verilog = Verilog::read("hand_arbiter", &["verilog/hand_arbiter.v"], &[], &[])?;
//! let hardware = Hardware::new(&ring, verilog, Some("{field}[{i}]".parse()?));
//! Simulator::rtl(&hardware)?.exercise(100, 1000)?;
//! # Ok::<(), CosimError>(())
//! ```

mod bench;
mod comparison;
mod compile;
mod compiled_model;
mod device;
mod error;
mod explore;
mod flip;
mod lockstep;
mod mismatch;
mod opinion;
mod report;
mod simulator;
mod verilated;
mod wiring;

pub use compiled_model::fast_run;
pub use device::Device;
pub use error::CosimError;
pub use explore::Exploration;
pub use flip::Flip;
pub use lockstep::{LockstepError, lockstep};
pub use mismatch::{Mismatch, Phase};
pub use report::Report;
pub(crate) use report::tied_high;
pub use simulator::Simulator;
pub use verilated::RESET_CLOCKS;
