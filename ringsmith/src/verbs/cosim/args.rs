//! The options of `cosim`.

use std::num::NonZeroU32;

use ringsmith_testbench::cosim::Flip;

use crate::options::board::BoardOptions;
use crate::options::design::DesignOptions;
use crate::options::election_run::ElectionRun;
use crate::options::hardware::HardwareOptions;
use crate::options::ring_run::RingRun;
use crate::options::rtl::RtlOptions;
use crate::options::run::RunOptions;
use crate::options::values::positive;

/// Run the Verilog under Verilator in lockstep with the reference model
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith cosim three-bit -n 8 --init random --vcd ring.vcd
  ringsmith cosim stages --ids 5,2,9,7")]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    #[command(flatten)]
    pub hardware: HardwareOptions,
    /// What to run against the model
    #[arg(long, value_name = "L", default_value = "rtl", ignore_case = true)]
    pub level: Level,
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub ring_run: RingRun,
    /// Flip a flip-flop of your Verilog that is not on the state path, such as `40:timer[3]`; repeatable
    #[arg(long, value_name = "STEP:NAME", requires = "state_path", help_heading = "Ring runs")]
    pub flip: Vec<Flip>,
    #[command(flatten)]
    pub election_run: ElectionRun,
    #[command(flatten)]
    pub election: ElectionOptions,
    #[command(flatten)]
    pub rtl: RtlOptions,
    #[command(flatten)]
    pub board: BoardOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Election")]
pub struct ElectionOptions {
    /// Give each node its own clock and time of reset; the fastest is R times the slowest
    #[arg(long, value_name = "R")]
    pub clock_ratio: Option<f64>,

    /// Clocks after which a node that is awake but not done raises `error` [default: grows with N]
    #[arg(long, value_name = "CLOCKS", value_parser = positive)]
    pub deadline: Option<NonZeroU32>,
}

/// What `cosim` runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    /// The Verilog as written
    Rtl,
    /// Yosys's iCE40 netlist
    Gates,
    /// The board's bitstream, unpacked again and driven through its pins
    Bitstream,
}
