//! The `sim` verb.

mod election;
mod ring;

use anyhow::Result;

use super::{ELECTIONS_ONLY, RINGS_ONLY};
use crate::options::design::DesignOptions;
use crate::options::election_run::ElectionRun;
use crate::options::ring_run::RingRun;
use crate::options::run::RunOptions;
use crate::report::{Context, Outcome};

/// Run the reference model and show the run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith sim three-bit -n 5 --init t=01010 --steps 12
  ringsmith sim stages --ids 5,2,9,7")]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    #[command(flatten)]
    pub run: RunOptions,
    #[command(flatten)]
    pub ring_run: RingRun,
    #[command(flatten)]
    pub ring: ring::Options,
    #[command(flatten)]
    pub election_run: ElectionRun,
    #[command(flatten)]
    pub election: election::Options,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if args.run.is_ring(&args.design)? {
        context.refuse::<ElectionRun>(ELECTIONS_ONLY)?;
        context.refuse::<election::Options>(ELECTIONS_ONLY)?;
        ring::run(args, context)
    } else {
        context.refuse::<RingRun>(RINGS_ONLY)?;
        context.refuse::<ring::Options>(RINGS_ONLY)?;
        election::run(args, context)
    }
}
