//! Running a ring's hardware in lockstep with its reference model.
//!
//! [`Hardware`] is Verilog, ours or yours, with the ring that it should be. A [`Simulator`]
//! compiles it once and runs scenarios on it. Beneath that, [`lockstep()`] compares the model with
//! any [`Device`], which may also be a bitstream or a board.

mod bench;
mod device;
mod error;
mod hardware;
mod lockstep;
mod mismatch;
mod report;
mod simulator;
mod verilated;

pub use device::Device;
pub use error::CosimError;
pub use hardware::{Hardware, StateBit};
pub use lockstep::{LockstepError, lockstep};
pub use mismatch::{Mismatch, Phase};
pub use report::Report;
pub use simulator::Simulator;
