//! Options of a single run, ring or election alike.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result};
use ringsmith_sim::scenario::{self, ScenarioFile, Stored};
use ringsmith_sim::{files, ring, typed};

use super::design::{DesignOptions, Named};

/// Where a run comes from and where it is recorded.
#[derive(clap::Args)]
#[command(next_help_heading = "Run")]
pub struct RunOptions {
    /// Seed of every random choice; the same seed gives the same run anywhere [default: 1]
    #[arg(long, value_name = "S", value_parser = typed::number::<u64>)]
    pub seed: Option<u64>,

    /// Replay a saved scenario; DESIGN may then be left out
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,

    /// Save the run as a scenario
    #[arg(long, value_name = "FILE")]
    pub save_scenario: Option<PathBuf>,

    /// Write the waveform, and a GTKWave save file beside it
    #[arg(long, value_name = "FILE")]
    pub vcd: Option<PathBuf>,

    /// Draw a space-time diagram
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    #[arg(skip)]
    read: OnceLock<ScenarioFile>,
}

/// The seed of a run that names none.
pub const DEFAULT_SEED: u64 = 1;

impl RunOptions {
    /// The options of a run that is not recorded.
    pub fn unrecorded(seed: Option<u64>, scenario: Option<PathBuf>) -> Self {
        Self { seed, scenario, save_scenario: None, vcd: None, svg: None, read: OnceLock::new() }
    }

    /// Whether the run is of a token ring, going by the design or else by the scenario.
    pub fn is_ring(&self, design: &DesignOptions) -> Result<bool> {
        if design.named()?.is_none()
            && let Some((_, file)) = self.scenario_file()?
        {
            return Ok(file.holds::<ring::Scenario>());
        }
        Ok(matches!(design.required()?, Named::Ring(_)))
    }

    /// What `--scenario` holds, if it was given.
    pub fn stored<S: Stored>(&self) -> Result<Option<S>> {
        let Some((path, file)) = self.scenario_file()? else { return Ok(None) };
        file.scenario().map(Some).with_context(|| path.display().to_string())
    }

    /// Reads the file only once, since it may be a pipe.
    fn scenario_file(&self) -> Result<Option<(&Path, &ScenarioFile)>> {
        let Some(path) = &self.scenario else { return Ok(None) };
        if self.read.get().is_none() {
            let text = files::read_text(path, scenario::MAX_BYTES)?;
            let file = ScenarioFile::parse(&text).with_context(|| path.display().to_string())?;
            self.read.get_or_init(|| file);
        }
        Ok(self.read.get().map(|file| (path.as_path(), file)))
    }
}
