//! Runs a campaign's shards as a Slurm job array.
//!
//! Each task runs the very command that submitted it, finds from its environment that it is a
//! [`Task`], and leaves one file in a folder that is named after the campaign. Those files are all
//! the state there is, so running the command again repeats only what is missing.

mod options;
mod queue;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use itertools::Itertools;
use ringsmith_sim::files;
use ringsmith_sim::files::IoContext;
use ringsmith_sim::progress::{self, Progress};

use self::options::SbatchOptions;
use self::queue::Queue;
use super::workers::poll_interrupt;
use super::{Campaign, CampaignError, Plan, Results, Shard};
use crate::tools::cache::Key;
use crate::tools::{Tool, ToolError};

const SCRIPT: &str = include_str!("task.sh");
const SCRIPT_NAME: &str = "task.sh";
/// Names the clusters that the last job was sent to, if it was not the local one.
const CLUSTERS_NAME: &str = "clusters";
/// A busy controller lets polls time out. One that has answered is given up after this long.
const LONGEST_SILENCE: Duration = Duration::from_secs(1800);
/// One that has never answered is more likely misnamed, and is asked only this often.
const FIRST_POLLS: u32 = 3;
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
            self.queue().cancel()?;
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
        self.wait(false)?;
        let missing = self.missing();
        if !missing.is_empty() {
            self.submit(&missing, command, sbatch_options)?;
            self.wait(true)?;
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
        let SbatchOptions { throttle, clusters, others } =
            SbatchOptions::read(options, |name| env::var(name).ok());
        let array = [ranges(shards)].into_iter().chain(throttle).join("%");
        let record = self.folder.join(CLUSTERS_NAME);
        files::write(&record, clusters.as_deref().unwrap_or_default())?;
        let sbatch = Tool::Sbatch.job()?.in_folder(&self.folder).args(others);
        let submitted = sbatch
            .args(clusters.map(|names| format!("--clusters={names}")))
            .args(["--job-name", &self.name, "--array", &array])
            .args(["--output", "shard-%a.log", SCRIPT_NAME])
            .args([&started_in, &self.folder])
            .args(command)
            .run();
        // A misspelt cluster must not be asked for ever after. A timeout may have queued the job.
        if let Err(ToolError::Failed { message, .. }) = &submitted
            && !message.contains("timed out")
        {
            files::write(&record, "")?;
        }
        Ok(submitted.map(drop)?)
    }

    fn wait(&self, has_answered: bool) -> Result<(), CampaignError> {
        let progress = Progress::new("waiting for Slurm", Some(self.shards.into()));
        let ([mut interval, longest], mut done) = (POLL_INTERVALS, 0);
        let (queue, mut last_answer) = (self.queue(), has_answered.then(Instant::now));
        for poll in 1.. {
            match (queue.tasks(), last_answer) {
                (Ok(0), _) => break,
                (Ok(queued), _) => {
                    let newly_done = u64::from(self.shards).saturating_sub(queued + done);
                    progress.advance(newly_done);
                    done += newly_done;
                    last_answer = Some(Instant::now());
                }
                (Err(_), _) if self.missing().is_empty() => break,
                (Err(error), None) if poll >= FIRST_POLLS => return Err(error.into()),
                (Err(error), Some(answer)) if answer.elapsed() > LONGEST_SILENCE => {
                    return Err(error.into());
                }
                (Err(_), _) => {}
            }
            let since = Instant::now();
            while since.elapsed() < interval {
                poll_interrupt()?;
                thread::sleep(INTERRUPT_POLL_INTERVAL);
            }
            interval = longest.min(interval * 9 / 8);
        }
        Ok(())
    }

    /// Where the last job went, whatever this command's own options say.
    fn queue(&self) -> Queue<'_> {
        let clusters = fs::read_to_string(self.folder.join(CLUSTERS_NAME)).ok();
        Queue { name: &self.name, clusters: clusters.filter(|names| !names.is_empty()) }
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
