//! Runs a campaign's shards as a Slurm job array.
//!
//! Each task runs the very command that submitted it, finds from its environment that it is a
//! [`Task`], and leaves one file in a folder that is named after the campaign. Those files are all
//! the state there is, so running the command again repeats only what is missing.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use itertools::Itertools;
use ringsmith_sim::files;
use ringsmith_sim::files::IoContext;
use ringsmith_sim::progress::{self, Progress};

use super::spread::poll_interrupt;
use super::{Campaign, CampaignError, Plan, Results, Shard};
use crate::tools::Tool;
use crate::tools::cache::Key;

const SCRIPT: &str = include_str!("slurm_task.sh");
const SCRIPT_NAME: &str = "task.sh";
const NAME_DIGITS: usize = 12;
/// The controller is asked less and less often, from the first interval up to the second.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(10)];
const INTERRUPT_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// This process's part in a job array.
#[derive(Debug)]
pub struct Task {
    folder: PathBuf,
    index: u32,
}

impl Task {
    /// The task that this process is, if a [`JobArray`] started it.
    pub fn current() -> Option<Self> {
        let folder = env::var_os("RINGSMITH_SHARD_FOLDER")?.into();
        Some(Self { folder, index: env::var("SLURM_ARRAY_TASK_ID").ok()?.parse().ok()? })
    }

    /// Runs this task's shard of `shards`, and leaves the result for the submitter.
    pub fn run(&self, campaign: &dyn Campaign, shards: u32) -> Result<Results, CampaignError> {
        let results = campaign.run(Shard::new(self.index, shards)?)?;
        files::write(&result_path(&self.folder, self.index), results.to_json().to_string())?;
        Ok(results)
    }
}

/// The shards of one campaign on a cluster.
#[derive(Debug)]
pub struct JobArray<'a> {
    plan: &'a Plan,
    shards: u32,
    folder: PathBuf,
    /// The job's name, by which an earlier submission of the same work is found again.
    name: String,
}

impl<'a> JobArray<'a> {
    /// Makes the campaign's folder, if it is new, in `parent`, which every node must see.
    pub fn new(plan: &'a Plan, shards: u32, parent: &Path) -> Result<Self, CampaignError> {
        Shard::new(1, shards)?;
        Tool::Sbatch.path()?;
        let name = |key: Key| format!("ringsmith-{}", &key.digest()[..NAME_DIGITS]);
        let settings = serde_json::to_string(&(plan, shards)).expect("a plan is JSON");
        let folder = parent.join(name(Key::new("slurm").with(settings)));
        fs::create_dir_all(&folder).cannot("make", &folder)?;
        let folder = folder.canonicalize().cannot("find", &folder)?;
        let name = name(Key::new("slurm").with(folder.as_os_str().as_encoded_bytes()));
        Ok(Self { plan, shards, folder, name })
    }

    /// The folder of results and logs.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The shards that have no whole result of this campaign yet.
    pub fn missing(&self) -> Vec<u32> {
        let is_done = |&index: &u32| {
            Results::read(&result_path(&self.folder, index)).is_ok_and(|results| {
                let shard = (results.shard.index(), results.shard.count());
                results.plan == *self.plan && shard == (index, self.shards)
            })
        };
        (1..=self.shards).filter(|index| !is_done(index)).collect()
    }

    /// Has Slurm run `command` for each missing shard, waits, and merges. Ctrl-C cancels the job.
    pub fn run(
        &self,
        command: &[OsString],
        sbatch_options: &[String],
    ) -> Result<Results, CampaignError> {
        let outcome = self.complete(command, sbatch_options);
        if progress::interrupted() {
            // A `Job` would stop at once for the same Ctrl-C.
            let mut cancel = Command::new(Tool::Scancel.path()?);
            cancel.args(["--me", "--name", &self.name]).output().cannot("run", "scancel")?;
        }
        outcome?;
        let paths = (1..=self.shards).map(|index| result_path(&self.folder, index));
        Ok(Results::merge(&paths.collect_vec())?)
    }

    fn complete(
        &self,
        command: &[OsString],
        sbatch_options: &[String],
    ) -> Result<(), CampaignError> {
        if self.missing().is_empty() {
            return Ok(());
        }
        // A submitter that was killed has left its job running.
        self.wait()?;
        let missing = self.missing();
        if !missing.is_empty() {
            self.submit(&missing, command, sbatch_options)?;
            self.wait()?;
        }
        match self.missing().as_slice() {
            [] => Ok(()),
            lost @ [first, ..] => Err(CampaignError::LostShards {
                lost: lost.len(),
                count: self.shards,
                log: self.folder.join(format!("shard-{first}.log")),
            }),
        }
    }

    fn submit(
        &self,
        shards: &[u32],
        command: &[OsString],
        options: &[String],
    ) -> Result<(), CampaignError> {
        files::write(&self.folder.join(SCRIPT_NAME), SCRIPT)?;
        let started_in = env::current_dir().cannot("find", ".")?;
        let sbatch = Tool::Sbatch.job()?.in_folder(&self.folder).args(options);
        sbatch
            .args(["--job-name", &self.name, "--array", &ranges(shards)])
            .args(["--output", "shard-%a.log", SCRIPT_NAME])
            .args([&started_in, &self.folder])
            .args(command)
            .run()?;
        Ok(())
    }

    fn wait(&self) -> Result<(), CampaignError> {
        let progress = Progress::new("waiting for Slurm", Some(self.shards.into()));
        let ([mut interval, longest], mut done) = (POLL_INTERVALS, 0);
        loop {
            let queued = self.queued()?;
            if queued == 0 {
                return Ok(());
            }
            let newly_done = u64::from(self.shards).saturating_sub(queued + done);
            progress.advance(newly_done);
            done += newly_done;
            let since = Instant::now();
            while since.elapsed() < interval {
                poll_interrupt()?;
                thread::sleep(INTERRUPT_POLL_INTERVAL);
            }
            interval = longest.min(interval * 9 / 8);
        }
    }

    /// The number of tasks that are waiting or running.
    fn queued(&self) -> Result<u64, CampaignError> {
        let squeue = Tool::Squeue.job()?.args(["--me", "--all", "--array", "--noheader"]);
        let names = squeue.args(["--name", &self.name, "--format", "%j"]).run()?;
        Ok(names.lines().filter(|line| line.trim() == self.name).count() as u64)
    }
}

fn result_path(folder: &Path, index: u32) -> PathBuf {
    folder.join(format!("shard-{index}.json"))
}

/// Rising numbers in the form of `--array`, such as `1-4,7-7`.
fn ranges(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|one, next| one + 1 == *next);
    runs.map(|run| format!("{}-{}", run[0], run[run.len() - 1])).join(",")
}
