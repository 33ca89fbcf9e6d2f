//! Runs a proof within its limits of time and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::{RingModel, Scheduler};

use super::arbiter::ArbiterProver;
use super::machine::Machine;
use super::ring::RingProver;
use super::set::Space;
use super::{Design, Findings, Outcome, Property, ProveError, Prover, Stop};

const POLL: Duration = Duration::from_millis(50);

/// What to prove.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question {
    /// Who moves in a bare ring. An arbiter is always proved for any requests.
    pub scheduler: Scheduler,
    /// Whether to find a bare ring's longest wait for the token, which is slow for a large one.
    /// An arbiter's is always found.
    pub with_wait: bool,
}

impl Question {
    /// The properties of `ring`, cheapest first. Each may rely on those before it.
    pub fn properties(self, ring: &RingModel) -> Vec<Property> {
        let (arbiter, own_clocks) = (ring.is_arbiter(), ring.has_own_clocks());
        let paced_by_go = !arbiter && !own_clocks && self.scheduler != Scheduler::Synchronous;
        let candidates = [
            (Property::Control, paced_by_go),
            (Property::Exclusion, arbiter || own_clocks),
            (Property::Closure, true),
            (Property::Tenure, arbiter),
            (Property::Circulation, !arbiter),
            (Property::UpsetSafety, arbiter && ring.name() == "three-bit"),
            (Property::Wait, arbiter || self.with_wait),
            (Property::Convergence, true),
        ];
        candidates.into_iter().filter_map(|(property, asked)| asked.then_some(property)).collect()
    }
}

/// What a proof may use. It takes as many threads as the current rayon pool has.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall-clock time.
    pub time: Duration,
    /// Roughly how many bytes the decision diagrams may take.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(600), memory: 4 << 30 }
    }
}

impl Design {
    /// Decides each of the question's properties, and stops at the first that is false.
    pub fn prove(&self, question: Question, limits: Limits) -> Result<Findings, ProveError> {
        let abandoned = Arc::new(AtomicBool::new(false));
        let (sender, outcomes) = mpsc::channel();
        // One operation of the engine cannot be interrupted, so the clock is watched from here.
        let worker = thread::spawn({
            let (design, abandoned) = (self.clone(), Arc::clone(&abandoned));
            move || decide(&design, question, limits, abandoned, &sender)
        });
        let findings = collect(&question.properties(self.ring()), &outcomes, limits);
        abandoned.store(true, Relaxed);
        findings.unwrap_or_else(|| {
            std::panic::resume_unwind(worker.join().expect_err("only a panic ends the proof early"))
        })
    }
}

type Answer = Result<Outcome, Stop>;

fn decide(
    design: &Design,
    question: Question,
    limits: Limits,
    abandoned: Arc<AtomicBool>,
    answers: &Sender<Answer>,
) {
    Space::with(design.flip_flop_count(), limits, abandoned, |space| {
        let machine = match Machine::new(space, design) {
            Ok(machine) => machine,
            Err(stop) => return drop(answers.send(Err(stop))),
        };
        let prover: Box<dyn Prover> = if design.ring().is_arbiter() {
            Box::new(ArbiterProver::new(&machine))
        } else {
            Box::new(RingProver::new(&machine, question.scheduler))
        };
        for property in question.properties(design.ring()) {
            let answer = prover.prove(property);
            let holds = matches!(answer, Ok(Outcome::Holds | Outcome::Bounded(..)));
            if answers.send(answer).is_err() || !holds {
                return;
            }
        }
    });
}

/// Gives `None` if the answers end before they should.
fn collect(
    properties: &[Property],
    answers: &Receiver<Answer>,
    limits: Limits,
) -> Option<Result<Findings, ProveError>> {
    let (start, progress) = (Instant::now(), Progress::new("proving", None));
    let mut findings = Findings::default();
    for &property in properties {
        progress.relabel(format!("proving {property}"));
        let answer = loop {
            if progress::interrupted() {
                break Err(Stop::Interrupted);
            } else if start.elapsed() >= limits.time {
                break Err(Stop::Time);
            }
            match answers.recv_timeout(POLL) {
                Ok(answer) => break answer,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        };
        match answer {
            Ok(outcome) => findings.0.push((property, outcome)),
            Err(stop) => return Some(Err(ProveError::Undecided { property, stop, findings })),
        }
        if findings.refutation().is_some() {
            break;
        }
    }
    Some(Ok(findings))
}
