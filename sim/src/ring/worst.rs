//! Playing the worst run that a search finds.

use super::Scenario;
use super::check::chance::{self, Request};
use super::check::{CheckError, Finding, check};

/// The most steps for which the turns of a loop are written out.
const MAX_LOOPED_STEPS: u64 = 100_000;

/// A run that would follow a loop for more steps than a schedule should hold.
#[derive(Debug, thiserror::Error)]
#[error(
    "the worst run of this ring loops for ever; follow it for at most {MAX_LOOPED_STEPS} steps"
)]
pub struct LoopTooLong;

impl Scenario {
    /// Searches every start and schedule of its ring, under its scheduler. With coins, the
    /// finding's run is drawn from its seed.
    pub fn worst_case(&self) -> Result<Finding, CheckError> {
        if self.ring.algorithm().coins.is_empty() {
            return check(&self.ring, self.scheduler);
        }
        let request = Request { exact: false, seed: self.seed, ..Request::default() };
        chance::search(&self.ring, self.scheduler, request)
    }

    /// Takes the start and the schedule of the run that was found. A loop is repeated to the end.
    pub fn follow(&mut self, finding: Finding) -> Result<(), LoopTooLong> {
        let Self { start, mut schedule, .. } = finding.witness;
        if finding.verdict.is_loop() && !schedule.is_empty() {
            if self.steps > MAX_LOOPED_STEPS {
                return Err(LoopTooLong);
            }
            schedule = schedule.into_iter().cycle().take(self.steps as usize).collect();
        }
        (self.start, self.schedule) = (start, schedule);
        Ok(())
    }
}
