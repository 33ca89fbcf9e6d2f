//! Campaigns on Verilog that cannot be widened.
//!
//! The model's kernel makes the very scenarios that a widened campaign would run, and Verilator
//! takes them one by one. The counts then come from the model, cut off where the hardware differed.

use std::ops::Range;

use super::cohort::{Cohort, Watcher};
use super::population::Population;
use super::record::Recorder;
use crate::campaign::plan::GROUP;
use crate::campaign::workers::Worker;
use crate::campaign::{CampaignError, Tally};
use crate::cosim::Simulator;

/// The memory that one thread's recorded scenarios may take, unless a single one needs more.
const RECORDING_BYTES: u64 = 32 << 20;
/// What a recorded step takes, besides a bit or two for each cell.
const BYTES_PER_STEP: u64 = 96;

pub(super) struct OneAtATime<'a> {
    population: &'a Population,
    recorder: &'a Recorder,
    simulator: &'a Simulator,
    counts: Cohort<'a>,
}

impl<'a> OneAtATime<'a> {
    pub fn new(
        population: &'a Population,
        recorder: &'a Recorder,
        simulator: &'a Simulator,
    ) -> Self {
        Self { population, recorder, simulator, counts: Cohort::new(population, &recorder.kernel) }
    }

    /// How many scenarios to record together: a divisor of a group.
    pub fn cohort_size(population: &Population) -> u64 {
        let bytes = population.steps * (BYTES_PER_STEP + population.ring.n() as u64 / 4);
        1 << (RECORDING_BYTES / bytes).clamp(1, GROUP).ilog2()
    }
}

impl Worker for OneAtATime<'_> {
    fn run(&mut self, scenarios: Range<u64>) -> Result<(), CampaignError> {
        let recorded =
            self.recorder.record(self.population, scenarios.clone(), self.population.steps)?;
        let mut mismatches = Mismatches(Vec::new());
        for (number, (scenario, _)) in scenarios.clone().zip(recorded) {
            let report = self.simulator.run(&scenario)?;
            // A stuck ring is clocked a few more times than the kernel does.
            let step = report.mismatch.map(|mismatch| mismatch.step.min(report.summary.steps));
            mismatches.0.extend(step.map(|step| (step, number % GROUP)));
        }
        self.counts.run_watched(scenarios, &mut mismatches)
    }

    fn into_tally(self) -> Tally {
        self.counts.into_tally()
    }
}

/// The step and the lane of each.
struct Mismatches(Vec<(u64, u64)>);

impl Watcher for Mismatches {
    fn mismatched(&self, step: u64) -> u64 {
        self.0.iter().filter(|(at, _)| *at == step).fold(0, |lanes, (_, lane)| lanes | 1 << lane)
    }
}
