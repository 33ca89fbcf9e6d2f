//! From Verilog to a bitstream, through Yosys, nextpnr and IceStorm.

mod place;

pub use place::{DEFAULT_SEED, Pinout, Placement, Usage, pack, place};
