//! The `merge` verb.

use std::path::PathBuf;

use anyhow::Result;

use ringsmith_testbench::campaign::Results;

use crate::context::{Context, Outcome};
use crate::options::results::ResultOptions;
use crate::verdict::campaign::Destination;

const EXAMPLE: &str = "\
Example:
  ringsmith campaign three-bit --shard 1/2 -o first.json
  ringsmith campaign three-bit --shard 2/2 -o second.json
  ringsmith merge first.json second.json";

/// Join the results of a campaign's shards
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// What `campaign --shard` wrote with `-o` or `--json`, for every shard, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    results: ResultOptions,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    Destination::open(&args.results)?.deliver(&Results::merge(&args.files)?, context)
}
