//! The `cosim` verb.

mod bitstream;
mod election;
mod ring;

use anyhow::Result;

use super::{ELECTIONS_ONLY, RINGS_ONLY};
use crate::options::board::BoardOptions;
use crate::options::design::{DesignOptions, HardwareOptions};
use crate::options::election_run::ElectionRun;
use crate::options::ring_run::RingRun;
use crate::options::rtl::RtlOptions;
use crate::options::run::{Level, RunOptions};
use crate::report::{Context, Outcome};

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
    #[command(flatten)]
    pub election_run: ElectionRun,
    #[command(flatten)]
    pub election: election::Options,
    #[command(flatten)]
    pub rtl: RtlOptions,
    #[command(flatten)]
    pub board: BoardOptions,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let is_ring = args.run.is_ring(&args.design)?;
    if is_ring {
        context.refuse::<ElectionRun>(ELECTIONS_ONLY)?;
        context.refuse::<election::Options>(ELECTIONS_ONLY)?;
    } else {
        context.refuse::<RingRun>(RINGS_ONLY)?;
        context.refuse::<RtlOptions>(RINGS_ONLY)?;
    }
    if args.level == Level::Bitstream {
        context.refuse::<RtlOptions>(
            "cannot be used with `--level bitstream`, which runs what `build` makes",
        )?;
        return bitstream::run(args, context);
    }
    context.refuse::<BoardOptions>("needs `--level bitstream`")?;
    if is_ring { ring::run(args, context) } else { election::run(args, context) }
}
