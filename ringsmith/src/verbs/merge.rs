//! The `merge` verb, and the way in which it and `campaign` hand over results.

use std::path::PathBuf;

use anyhow::Result;
use ringsmith_sim::files::{FileError, OutputFile};
use ringsmith_testbench::campaign::{Failure, Results};

use crate::report::{Context, Outcome};
use crate::verdict::replay;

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

/// Where results go, besides standard output.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ResultOptions {
    /// Also write the results as JSON, which `merge` reads
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Where to save the first failing scenario [default: mismatch-DIGEST.json]
    #[arg(long, value_name = "FILE")]
    save_scenario: Option<PathBuf>,
}

/// The files of [`ResultOptions`], opened before the work so that a bad path costs no time.
pub struct Destination {
    output: Option<OutputFile>,
    scenario: Option<OutputFile>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    args.results.open()?.deliver(&Results::merge(&args.files)?, context)
}

impl ResultOptions {
    pub fn open(&self) -> Result<Destination, FileError> {
        let open = |path: &Option<PathBuf>| path.as_deref().map(OutputFile::create).transpose();
        Ok(Destination { output: open(&self.output)?, scenario: open(&self.save_scenario)? })
    }
}

impl Destination {
    /// Writes the files, and prints the report.
    pub fn deliver(self, results: &Results, context: &Context) -> Result<Outcome> {
        let (mut json, mut text) = (results.to_json(), results.to_string());
        if let Some(file) = self.output {
            file.commit_with(format!("{json}\n"))?;
        }
        if let Some(failure) = &results.failure {
            text += &replay::advice(save(failure, self.scenario), &mut json)?;
        }
        context.print(&json, text)?;
        Ok(Outcome::passed_if(results.passed()))
    }
}

fn save(failure: &Failure, chosen: Option<OutputFile>) -> Result<PathBuf, FileError> {
    let text = format!("{:#}\n", failure.replay);
    match chosen {
        Some(file) => {
            let path = file.path().to_owned();
            file.commit_with(text).map(|()| path)
        }
        None => replay::save(&text),
    }
}
