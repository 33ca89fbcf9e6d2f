//! Proves what can be proved about a block in the time allowed, and samples what no theorem
//! covers either.

use ringsmith_sim::progress;
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_sim::ring::{Batch, RingModel, Run, Scenario, Scheduler};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::{Limits, Stop};
use ringsmith_testbench::prove::{Findings, Property, ProveError, Question, Subject};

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
    pub recovery: Recovery,
}

/// What is known of the ring's convergence.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Recovery {
    /// At this size, or by a theorem.
    Proved,
    /// This or another property is false.
    Refuted,
    /// Every random start recovered, and the slowest took so long.
    Seen(u64),
    /// A random start got stuck, or was given up.
    NotSeen,
}

impl Recovery {
    fn may_hold(self) -> bool {
        matches!(self, Self::Proved | Self::Seen(_))
    }
}

pub(super) fn is_recovery_proved(proofs: &[Proof]) -> bool {
    proofs.iter().any(|proof| proof.recovery == Recovery::Proved)
}

/// An arbiter's proof, or a ring's with `go` tied high and then its proof with any `go`. A ring that
/// fails the first is tried with one cell at a time instead.
pub(super) fn gather(hardware: &Hardware, limits: Limits) -> Result<Vec<Proof>, ExportError> {
    let ring = hardware.ring();
    let subject = match Subject::read(hardware) {
        Err(ProveError::TooManyCells(_) | ProveError::TooManyFlipFlops(_)) => None,
        subject => Some(subject?),
    };
    let under = |scheduler, limits| prove(ring, subject.as_ref(), scheduler, limits);
    let proofs = if ring.is_arbiter() {
        vec![under(Scheduler::Distributed, limits)?]
    } else {
        let half = Limits { time: limits.time / 2, ..limits };
        let first = under(Scheduler::Synchronous, half)?;
        let next =
            if first.recovery.may_hold() { Scheduler::Distributed } else { Scheduler::Central };
        vec![first, under(next, half)?]
    };
    if proofs.iter().any(|proof| proof.recovery.may_hold()) {
        return Ok(proofs);
    }
    let flaws: Option<Vec<_>> = proofs.iter().map(|proof| proof.findings.refutation()).collect();
    Err(match flaws.and_then(|mut flaws| flaws.pop()) {
        Some((_, flaw, _)) => ExportError::Refuted { ring: ring.to_string(), flaw },
        None => ExportError::NoRecovery(ring.to_string()),
    })
}

/// `subject` is `None` for a ring that is too large to try.
fn prove(
    ring: &RingModel,
    subject: Option<&Subject>,
    scheduler: Scheduler,
    limits: Limits,
) -> Result<Proof, ExportError> {
    let question = Question { scheduler, with_wait: true };
    let findings = match subject.map(|subject| subject.prove(question, limits)) {
        None => Findings::default(),
        Some(Err(ProveError::Undecided { stop: Stop::Time | Stop::Memory, findings, .. })) => {
            findings
        }
        Some(findings) => findings?,
    };
    let recovery = if findings.refutation().is_some() {
        Recovery::Refuted
    } else if findings.get(Property::Convergence).is_some() || Theorem::about(ring).is_some() {
        Recovery::Proved
    } else {
        sample_recovery(ring, scheduler)?
    };
    let reaching_bounds = findings.iter().filter(|(_, outcome)| outcome.bound().is_some());
    let witnesses = reaching_bounds
        .filter_map(|(_, outcome)| subject?.scenario(outcome.trace()?, scheduler))
        .collect();
    Ok(Proof { scheduler, findings, witnesses, recovery })
}

fn sample_recovery(ring: &RingModel, scheduler: Scheduler) -> Result<Recovery, ExportError> {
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
                return Ok(Recovery::NotSeen);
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
    Ok(Recovery::Seen(longest))
}

fn holds_grant(ring: &RingModel, frame: &[u64]) -> bool {
    frame[ring.frame_layout().early_outputs].iter().any(|&word| word != 0)
}
