//! Running a campaign of any kind, here or on a cluster, and its verdict.

use std::time::Instant;

use anyhow::{Context as _, Result};
use ringsmith_sim::files::{FileError, OutputFile};
use ringsmith_testbench::campaign::slurm::{JobArray, Task};
use ringsmith_testbench::campaign::{Campaign, Results, Shard};

use super::replay;
use crate::context::{Context, Outcome};
use crate::options::results::ResultOptions;
use crate::options::sharing::SharingOptions;
use crate::output::note;

/// Runs the campaign that `prepare` makes, or this Slurm task's share of it. `record` is given
/// the results before they are printed.
pub fn run(
    prepare: impl FnOnce() -> Result<Box<dyn Campaign>>,
    sharing: &SharingOptions,
    results: &ResultOptions,
    record: impl FnOnce(&Results) -> Result<()>,
    context: &Context,
) -> Result<Outcome> {
    if let (Some(shards), Some(task)) = (sharing.slurm, Task::current()) {
        return Ok(Outcome::passed_if(task.run(&*prepare()?, shards)?.passed()));
    }
    let destination = Destination::open(results)?;
    let campaign = prepare()?;
    let results = match sharing.slurm {
        Some(shards) => on_slurm(&*campaign, shards, sharing)?,
        None => here(&*campaign, sharing.shard.unwrap_or(Shard::WHOLE), context)?,
    };
    record(&results)?;
    destination.deliver(&results, context)
}

fn here(campaign: &dyn Campaign, shard: Shard, context: &Context) -> Result<Results> {
    let start = Instant::now();
    let results = campaign.run(shard)?;
    if !context.json {
        let (seconds, threads) = (start.elapsed().as_secs_f64(), rayon::current_num_threads());
        let rate = results.tally.steps as f64 / seconds;
        note(format_args!("{seconds:.2} s on {threads} thread(s): {rate:.2e} steps a second"));
    }
    Ok(results)
}

fn on_slurm(campaign: &dyn Campaign, shards: u32, options: &SharingOptions) -> Result<Results> {
    let parent = options.slurm_folder.clone().unwrap_or_else(|| ".".into());
    let array = JobArray::new(campaign.plan(), shards, &parent)?;
    let (missing, folder) = (array.missing().len(), array.folder().display());
    note(format_args!(
        "{missing} of {shards} shards to run; results and logs are kept in {folder}"
    ));
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    let command: Vec<_> = [program.into()].into_iter().chain(std::env::args_os().skip(1)).collect();
    Ok(array.run(&command, &options.sbatch)?)
}

/// The files of [`ResultOptions`], opened before the work so that a bad path costs no time.
pub struct Destination {
    output: Option<OutputFile>,
    scenario: Option<OutputFile>,
}

impl Destination {
    pub fn open(options: &ResultOptions) -> Result<Self, FileError> {
        Ok(Self {
            output: OutputFile::create_if_named(options.output.as_deref())?,
            scenario: OutputFile::create_if_named(options.save_scenario.as_deref())?,
        })
    }

    /// Writes the files, and prints the report.
    pub fn deliver(self, results: &Results, context: &Context) -> Result<Outcome> {
        let (mut json, mut text) = (results.to_json(), results.to_string());
        if let Some(file) = self.output {
            file.commit_with(format!("{json}\n"))?;
        }
        if let Some(failure) = &results.failure {
            let saved = replay::save_to(self.scenario, &format!("{:#}\n", failure.replay));
            text += &replay::advice_with_flips(saved, &failure.flips, &mut json)?;
        }
        context.conclude(json, text, &results.assumptions())?;
        Ok(Outcome::passed_if(results.passed()))
    }
}
