//! The `campaign` verb.

use anyhow::{Context as _, Result};
use ringsmith_sim::ring::Scheduler;
use ringsmith_sim::typed;
use ringsmith_testbench::campaign::{
    Campaign, ElectionCampaign, ElectionSettings, RingCampaign, RingSettings, Upsets, Width,
};

use crate::context::{Context, Outcome};
use crate::options::design::{DesignOptions, Named};
use crate::options::hardware::HardwareOptions;
use crate::options::init::Init;
use crate::options::results::ResultOptions;
use crate::options::rtl::RtlOptions;
use crate::options::run::DEFAULT_SEED;
use crate::options::scheduler;
use crate::options::sharing::{SharingOptions, width};
use crate::verdict::campaign;

const EXAMPLES: &str = "\
Examples:
  ringsmith campaign three-bit -n 64 --scheduler distributed
  ringsmith campaign three-bit -n 8 --arbiter --upsets all
  ringsmith campaign stages -n 16 --scenarios 1e5 --slurm 20";

/// Co-simulate very many scenarios, on this machine or on a Slurm cluster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    size: SizeOptions,
    #[command(flatten)]
    ring: RingOptions,
    #[command(flatten)]
    sharing: SharingOptions,
    #[command(flatten)]
    results: ResultOptions,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    rtl: RtlOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Campaign")]
struct SizeOptions {
    /// Number of scenarios [default: what takes a few seconds, and at most a million]
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    scenarios: Option<u64>,

    /// Seed of every random choice; nothing else decides the result [default: 1]
    #[arg(long, value_name = "S", value_parser = typed::number::<u64>)]
    seed: Option<u64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
struct RingOptions {
    #[arg(long, value_name = "S", help = scheduler::help_for_one())]
    scheduler: Option<Scheduler>,

    /// Length of each scenario [default: 16N, and at least 1000]
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    steps: Option<u64>,

    /// Start every scenario in one state, given as for `sim`, or in the `worst` [default: at random]
    #[arg(long, value_name = "FIELD=VALUES")]
    init: Vec<String>,

    /// Random upsets in each scenario, or `all`: every single and double upset of every legal state
    /// that power-on leads to [default: 1]
    #[arg(long, value_name = "K|all", value_parser = upsets)]
    upsets: Option<Upsets>,

    /// Fail if a recovery takes more steps than this, or never ends
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    recover_within: Option<u64>,

    /// Scenarios in a vector: 64, 128, 256 or 512 [default: the widest that the processor has]
    #[arg(long, value_name = "L", value_parser = width)]
    lanes: Option<Width>,
}

fn upsets(text: &str) -> Result<Upsets> {
    if text.trim().eq_ignore_ascii_case("all") {
        return Ok(Upsets::Every);
    }
    Ok(Upsets::Random(typed::number(text).ok().context("give a number, or `all`")?))
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let prepare = || match args.design.required()? {
        Named::Ring(_) => ring_campaign(args),
        Named::Election(_) | Named::Program(_) => election_campaign(args, context),
    };
    campaign::run(prepare, &args.sharing, &args.results, |_| Ok(()), context)
}

fn ring_campaign(args: &Args) -> Result<Box<dyn Campaign>> {
    RingCampaign::admit(args.design.size_or_default()?)?;
    let ring = args.design.ring()?;
    let settings = RingSettings {
        scheduler: args.ring.scheduler.unwrap_or_default(),
        scenarios: args.size.scenarios,
        steps: args.ring.steps,
        upsets: args.ring.upsets.unwrap_or(Upsets::Usual),
        seed: args.size.seed.unwrap_or(DEFAULT_SEED),
        width: args.ring.lanes.unwrap_or_else(Width::widest),
        recover_within: args.ring.recover_within,
        further: args.ring.scheduler.is_none(),
    };
    let init = Init(&args.ring.init);
    let start = init.state(&ring, settings.scheduler, settings.seed)?;
    // With no start, each scenario draws its own.
    let start = start.filter(|_| !init.is_all_random());
    let hardware = args.rtl.hardware(&ring, &args.hardware)?;
    Ok(Box::new(RingCampaign::starting(&hardware, &settings, start)?))
}

fn election_campaign(args: &Args, context: &Context) -> Result<Box<dyn Campaign>> {
    context.refuse_ring_options::<RingOptions>()?;
    context.refuse::<RtlOptions>("is for token rings; an election's own code is a `--program`")?;
    args.hardware.for_election_run()?;
    let settings = ElectionSettings {
        n: args.design.size_or_default()?,
        id_bits: args.hardware.id_bits,
        scenarios: args.size.scenarios,
        seed: args.size.seed.unwrap_or(DEFAULT_SEED),
    };
    Ok(Box::new(ElectionCampaign::new(args.design.protocol()?, &settings)?))
}
