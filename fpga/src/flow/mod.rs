//! From Verilog to a bitstream, through Yosys, nextpnr and IceStorm.

mod build;
mod fit;
mod icestorm;
mod place;
mod programmer;

pub use build::{Build, BuildError, build};
pub use fit::NoFit;
pub(crate) use icestorm::{CHIP_MODULE, OSCILLATOR_PORT, unpack};
pub use place::{DEFAULT_SEED, Placement, Usage};
pub(crate) use place::{Pinout, pack, place};
pub use programmer::{DETACHED_PORT, flash};
