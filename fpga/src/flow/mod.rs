//! From Verilog to a bitstream, through Yosys, nextpnr and IceStorm.

mod build;
mod fit;
mod icestorm;
mod place;

pub use build::{Build, BuildError, build};
pub use fit::NoFit;
pub use icestorm::flash;
pub(crate) use icestorm::{CHIP_MODULE, unpack};
pub use place::{DEFAULT_SEED, Pinout, Placement, Usage, pack, place};
