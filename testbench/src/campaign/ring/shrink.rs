//! Makes a failing scenario as short and as plain as it can be while it still fails under Verilator.

use std::ops::Range;

use ringsmith_sim::ring::{Batch, Run, Scenario, StateBit};

use crate::campaign::CampaignError;
use crate::cosim::{CosimError, Flip, Report, Simulator};

/// The cell-steps that shrinking may simulate. A count, not a time, so that it is repeatable.
const BUDGET: u64 = 200_000_000;
/// What starting a simulation costs, as a number of steps.
const STEPS_PER_START: u64 = 20;

/// Shrinks the scenario of a failed run, which had these upsets off the state path.
pub(super) fn shrink(
    simulator: &Simulator,
    failed: Report,
    flips: Vec<Flip>,
) -> Result<(Report, Vec<Flip>), CampaignError> {
    let calm = if flips.is_empty() { failed.clone() } else { simulator.run(&failed.scenario)? };
    if !calm.passed() {
        return Ok((shrink_scenario(simulator, calm)?, Vec::new()));
    }
    // Steps cannot be dropped without moving the flips, so the run only starts at the last of them.
    let mut flips = flips;
    flips.retain(|flip| flip.step < failed.scenario.steps);
    if let Some(Flip { step, name }) = flips.last().cloned() {
        let at_once = vec![Flip { step: 0, name }];
        let later = simulator.run_with_flips(&from_step(&failed.scenario, step)?, &at_once)?;
        if !later.passed() {
            return Ok((later, at_once));
        }
    }
    Ok((failed, flips))
}

/// The start and the faults change only if there is a state path.
fn shrink_scenario(simulator: &Simulator, failed: Report) -> Result<Report, CampaignError> {
    let sets_state = simulator.hardware().state_path().is_some();
    let mut shrinker = Shrinker { simulator, best: failed, budget: BUDGET };
    if sets_state {
        shrinker.start_later()?;
    }
    shrinker.drop_parts(|scenario| scenario.faults.len(), without_faults)?;
    shrinker.drop_parts(|scenario| scenario.schedule.len(), without_steps)?;
    if sets_state {
        shrinker.drop_parts(|scenario| ones_of_start(scenario).len(), without_ones)?;
    }
    Ok(shrinker.best)
}

struct Shrinker<'a> {
    simulator: &'a Simulator,
    best: Report,
    budget: u64,
}

impl Shrinker<'_> {
    /// Keeps `candidate` if it fails too, and its scheduler could have made it.
    fn attempt(&mut self, candidate: &Scenario) -> Result<bool, CampaignError> {
        let cost = (candidate.steps + STEPS_PER_START) * candidate.ring.n() as u64;
        self.budget = self.budget.saturating_sub(cost);
        let report = match self.simulator.run(candidate) {
            // One of the design's own checks has failed, which is another fault than this one.
            Err(CosimError::Stopped(_)) => return Ok(false),
            report => report?,
        };
        let is_alike = report.mismatch.is_some() || self.best.mismatch.is_none();
        let is_better = !report.passed() && is_alike && obeys_scheduler(&report.scenario);
        if is_better {
            self.best = report;
        }
        Ok(is_better)
    }

    /// Hardware that keeps all its state on the state path fails in one step from the last state
    /// in which it agreed with the model. Hardware with more state may need a longer run-up.
    fn start_later(&mut self) -> Result<(), CampaignError> {
        let whole = self.best.scenario.clone();
        let mut kept = 1;
        while kept < whole.steps && !self.attempt(&from_step(&whole, whole.steps - kept)?)? {
            kept *= 2;
        }
        Ok(())
    }

    /// Tries to do without ever smaller runs of some parts of the scenario.
    fn drop_parts(
        &mut self,
        count: fn(&Scenario) -> usize,
        without: fn(&Scenario, Range<usize>) -> Option<Scenario>,
    ) -> Result<(), CampaignError> {
        let mut size = count(&self.best.scenario).next_power_of_two();
        while size > 0 {
            let mut first = 0;
            while first < count(&self.best.scenario) && self.budget > 0 {
                let parts = first..count(&self.best.scenario).min(first + size);
                match without(&self.best.scenario, parts) {
                    Some(candidate) if self.attempt(&candidate)? => {}
                    _ => first += size,
                }
            }
            size /= 2;
        }
        Ok(())
    }
}

fn from_step(scenario: &Scenario, first: u64) -> Result<Scenario, CampaignError> {
    let (mut run, mut batch) = (Run::new(scenario.first_steps(first))?, Batch::default());
    while run.next_batch(&mut batch, usize::MAX) {}
    let later = without_steps(scenario, 0..first as usize).expect("the last step is kept");
    Ok(Scenario { start: run.state().clone(), ..later })
}

fn without_steps(scenario: &Scenario, steps: Range<usize>) -> Option<Scenario> {
    let (gone, length) = (steps.start as u64..steps.end as u64, steps.len() as u64);
    let mut shorter = scenario.clone();
    let given = shorter.schedule.len();
    shorter.schedule.drain(steps.start.min(given)..steps.end.min(given));
    shorter.steps -= length;
    shorter.faults.retain(|fault| !gone.contains(&fault.step));
    for fault in shorter.faults.iter_mut().filter(|fault| fault.step >= gone.end) {
        fault.step -= length;
    }
    (shorter.steps > 0).then_some(shorter)
}

fn without_faults(scenario: &Scenario, faults: Range<usize>) -> Option<Scenario> {
    let mut calmer = scenario.clone();
    calmer.faults.drain(faults);
    Some(calmer)
}

/// The flip-flops that start as 1.
fn ones_of_start(Scenario { ring, start, .. }: &Scenario) -> Vec<StateBit> {
    ring.state_bits().filter(|bit| start.bit(bit.cell, bit.plane)).collect()
}

fn without_ones(scenario: &Scenario, ones: Range<usize>) -> Option<Scenario> {
    let mut plainer = scenario.clone();
    for &StateBit { cell, plane, .. } in &ones_of_start(scenario)[ones] {
        plainer.start.flip(cell, plane);
    }
    Some(plainer)
}

/// With another state, the same `go` may move two cells, which a central scheduler never does.
fn obeys_scheduler(scenario: &Scenario) -> bool {
    let Scenario { ring, schedule, faults, .. } = scenario;
    if scenario.driver().picks_several() {
        return true;
    }
    let mut state = scenario.start.clone();
    schedule.iter().zip(0..).all(|(stimulus, step)| {
        for fault in faults.iter().filter(|fault| fault.step == step) {
            state.flip(fault.cell, fault.plane);
        }
        let clock = ring.step(&state, stimulus);
        state = ring.state_after(&clock);
        clock.moves.iter().filter(|&&moves| moves).count() <= 1
    })
}
