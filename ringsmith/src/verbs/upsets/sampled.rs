//! `upsets` of a block that is too large for exact answers, or whose real inputs are known.

use anyhow::Result;
use ringsmith_sim::files::{self, OutputFile};
use ringsmith_testbench::campaign::{
    Campaign, RecordedInputs, Results, TwinCampaign, TwinSettings, Width,
};
use ringsmith_testbench::gates::Block;
use ringsmith_testbench::tools::Verilog;
use ringsmith_testbench::upsets::picture;

use super::Args;
use crate::context::{Context, Outcome};
use crate::options::results::ResultOptions;
use crate::options::run::DEFAULT_SEED;
use crate::verdict::campaign;

pub fn run(verilog: &Verilog, block: &Block, args: &Args, context: &Context) -> Result<Outcome> {
    let options = &args.sampling;
    // Better to learn of an unwritable file now than after the work.
    OutputFile::create_if_named(args.svg.as_deref())?;
    let prepare = || -> Result<Box<dyn Campaign>> {
        let settings = TwinSettings {
            samples: options.samples,
            window: options.window,
            horizon: options.horizon,
            stimulus: options
                .inputs
                .as_deref()
                .map(|path| RecordedInputs::read(path, block))
                .transpose()?,
            seed: options.seed.unwrap_or(DEFAULT_SEED),
            width: options.lanes.unwrap_or_else(Width::widest),
        };
        Ok(Box::new(TwinCampaign::new(verilog, block, settings)?))
    };
    let results = ResultOptions { output: options.output.clone(), save_scenario: None };
    let draw = |results: &Results| {
        let svg =
            || picture::sampled_tiles(verilog.top(), block, &results.tally.exposures).to_svg();
        Ok(args.svg.iter().try_for_each(|path| files::write(path, svg()))?)
    };
    campaign::run(prepare, &options.sharing, &results, draw, context)
}
