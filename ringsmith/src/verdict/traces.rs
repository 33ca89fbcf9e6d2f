//! The files that record a ring's run.

use anyhow::{Context, Result};
use ringsmith_sim::files::{FileError, OutputFile};
use ringsmith_sim::ring::view::{Diagram, RingVcd, WHOLE_RUN};
use ringsmith_sim::ring::{Batch, Scenario};
use ringsmith_sim::scenario;

use crate::options::ring_run::RingRun;
use crate::options::run::RunOptions;

/// The files that record a run: `--vcd`, `--svg` and `--save-scenario`.
///
/// They are opened before the run, and replace their destinations only in [`Traces::finish`].
pub struct Traces {
    vcd: Option<RingVcd>,
    svg: Option<(OutputFile, Diagram)>,
    saved: Option<(OutputFile, String)>,
}

impl Traces {
    pub fn open(run: &RunOptions, ring_run: &RingRun, scenario: &Scenario) -> Result<Self> {
        let window = || ring_run.window.clone();
        let diagram = || Diagram::new(scenario, window()).context("cannot draw `--svg`");
        let vcd = |path| RingVcd::create(path, &scenario.ring, window().unwrap_or(WHOLE_RUN));
        let svg = |path| anyhow::Ok((OutputFile::create(path)?, diagram()?));
        let saved = |path| OutputFile::create(path).map(|file| (file, scenario::to_json(scenario)));
        Ok(Self {
            vcd: run.vcd.as_deref().map(vcd).transpose()?,
            svg: run.svg.as_deref().map(svg).transpose()?,
            saved: run.save_scenario.as_deref().map(saved).transpose()?,
        })
    }

    /// Whether no file needs to see the batches.
    pub fn is_empty(&self) -> bool {
        self.vcd.is_none() && self.svg.is_none()
    }

    pub fn record(&mut self, batch: &Batch) -> Result<(), FileError> {
        if let Some((_, diagram)) = &mut self.svg {
            diagram.record(batch);
        }
        self.vcd.as_mut().map_or(Ok(()), |vcd| vcd.record(batch))
    }

    pub fn finish(self) -> Result<(), FileError> {
        self.vcd.map_or(Ok(()), RingVcd::finish)?;
        let svg = self.svg.map(|(file, diagram)| (file, diagram.finish()));
        svg.into_iter().chain(self.saved).try_for_each(|(file, text)| file.commit_with(text))
    }
}
