//! Proves what can be proved about a block in the time allowed, and samples what no theorem
//! covers either.

use ringsmith_sim::progress;
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_sim::ring::{Batch, RingModel, Run, Scenario, Scheduler};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Design, Findings, Limits, Property, ProveError, Question, Stop};

use super::ExportError;

/// The number of random starts behind a sampled recovery time.
pub(super) const SAMPLES: u64 = 200;
/// A sample that is still illegal after this many steps for each pair of cells is given up.
const PATIENCE: u64 = 64;

/// What is known about a block under one scheduler.
pub(super) struct Proof {
    pub scheduler: Scheduler,
    pub findings: Findings,
    /// The runs that reach the proved bounds.
    pub witnesses: Vec<Scenario>,
    /// The longest recovery seen, where none was proved.
    pub sampled_recovery: Option<u64>,
}

/// An arbiter's proof, or a ring's with `go` tied high and then its proof with any `go`. A ring that
/// fails the first is tried with one cell at a time instead.
pub(super) fn gather(hardware: &Hardware, limits: Limits) -> Result<Vec<Proof>, ExportError> {
    let ring = hardware.ring();
    let design = match Design::read(hardware) {
        Err(ProveError::TooManyCells(_) | ProveError::TooManyFlipFlops(_)) => None,
        design => Some(design?),
    };
    let schedulers = [Scheduler::Synchronous, Scheduler::Distributed];
    let schedulers = &schedulers[usize::from(ring.is_arbiter())..];
    let limits = Limits { time: limits.time / schedulers.len() as u32, ..limits };
    let mut proofs = Vec::new();
    for &scheduler in schedulers {
        let has_failed =
            proofs.first().is_some_and(|it: &Proof| it.findings.refutation().is_some());
        let scheduler = if has_failed { Scheduler::Central } else { scheduler };
        let question = Question { scheduler, with_wait: true };
        let findings = match design.as_ref().map(|design| design.prove(question, limits)) {
            None => Findings::default(),
            Some(Err(ProveError::Undecided {
                stop: Stop::Time | Stop::Memory, findings, ..
            })) => findings,
            Some(findings) => findings?,
        };
        let refutation = findings.refutation();
        if let (Some((_, flaw, _)), true) = (refutation, has_failed || ring.is_arbiter()) {
            return Err(ExportError::Refuted { ring: ring.to_string(), flaw });
        }
        let open = refutation.is_none()
            && findings.get(Property::Convergence).is_none()
            && Theorem::about(ring).is_none();
        let sampled_recovery = if open { sample_recovery(ring, scheduler)? } else { None };
        let reaching_bounds = findings.iter().filter(|(_, outcome)| outcome.bound().is_some());
        let witnesses = reaching_bounds
            .filter_map(|(_, outcome)| design.as_ref()?.scenario(outcome.trace()?, scheduler))
            .collect();
        proofs.push(Proof { scheduler, findings, witnesses, sampled_recovery });
    }
    Ok(proofs)
}

/// The longest recovery of the model from random starts, or `None` if one was given up.
fn sample_recovery(ring: &RingModel, scheduler: Scheduler) -> Result<Option<u64>, ExportError> {
    let (mut batch, mut longest) = (Batch::default(), 0);
    for seed in 0..SAMPLES {
        let scenario = Scenario::new(ring.clone(), PATIENCE * (ring.n() as u64).pow(2));
        let mut run =
            Run::new(Scenario { start: ring.random_state(seed), scheduler, seed, ..scenario })?;
        let mut counted = 0;
        loop {
            if progress::interrupted() {
                return Err(ExportError::Interrupted);
            } else if !run.next_batch(&mut batch, usize::MAX) {
                return Ok(None);
            }
            let stabilized_at = run.summary().stabilized_at;
            let illegal =
                stabilized_at.map_or(batch.steps, |step| (step - batch.first_step) as usize);
            counted +=
                (0..illegal).filter(|&step| !holds_grant(ring, batch.frame(step))).count() as u64;
            if stabilized_at.is_some() {
                break;
            }
        }
        longest = longest.max(counted);
    }
    Ok(Some(longest))
}

fn holds_grant(ring: &RingModel, frame: &[u64]) -> bool {
    frame[ring.frame_layout().early_outputs].iter().any(|&word| word != 0)
}
