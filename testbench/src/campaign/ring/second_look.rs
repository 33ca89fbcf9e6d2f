//! The runs under Verilator that show what a campaign's own scenarios cannot.

use super::investigate;
use super::population::Population;
use super::record::Recorder;
use crate::campaign::plan::GROUP;
use crate::campaign::{CampaignError, Failure, Further};
use crate::cosim::Simulator;
use crate::tools::Verilog;

/// How many of a widened campaign's scenarios also run with the design's checks, and for how long.
pub(super) const CHECKED_SCENARIOS: u64 = GROUP;
const CHECKED_STEPS: u64 = 10_000;

/// Whether the Verilog checks anything itself. Gates hold no such checks.
pub(super) fn has_checks(verilog: &Verilog) -> bool {
    verilog.mentions(r"\b(assert|assume|unique0?|priority)\b|\$(error|fatal|stop|finish)\b")
}

/// What is to be looked at. The reset always is, if there is one.
#[derive(Clone, Copy, Default)]
pub(super) struct SecondLook {
    /// Runs the first scenarios with the design's own checks.
    pub checks: bool,
    /// Makes the further runs of `cosim`.
    pub explores: bool,
}

impl SecondLook {
    /// A failure gets the scenario number `number`.
    pub fn take(
        self,
        simulator: &Simulator,
        population: &Population,
        scenarios: u64,
        number: u64,
    ) -> Result<(Further, Option<Failure>), CampaignError> {
        let mut found = match self.explores {
            true => simulator.explore(population.seed)?,
            false => simulator.explore_reset()?,
        };
        if self.checks {
            let first = 0..scenarios.min(CHECKED_SCENARIOS);
            let steps = population.steps.min(CHECKED_STEPS);
            for (scenario, _) in Recorder::new(population)?.record(population, first, steps)? {
                let report = simulator.run(&scenario)?;
                found.runs += 1;
                found.steps += report.summary.steps;
                if report.mismatch.is_some() {
                    found.failure.get_or_insert((report, Vec::new()));
                }
            }
        }
        let mismatches = found.failure.is_some().into();
        let failure = found.failure.map(|(report, flips)| {
            let step = report.mismatch.as_ref().map_or(0, |mismatch| mismatch.step);
            investigate::confirmed(simulator, (number, step), report, flips)
        });
        Ok((
            Further { scenarios: found.runs, steps: found.steps, mismatches },
            failure.transpose()?,
        ))
    }
}
