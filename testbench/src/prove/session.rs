//! Runs a proof within its limits of time and memory.

use std::rc::Rc;
use std::sync::{Arc, mpsc};

use ringsmith_sim::progress::Progress;

use super::arbiter::ArbiterProver;
use super::machine::Machine;
use super::ring::RingProver;
use super::{Findings, Outcome, Property, ProveError, Prover, Question, Subject};
use crate::bdd::Space;
use crate::gates::check_assertions;
use crate::limits::{Deadline, Limits, Stop, supervised};

impl Subject {
    /// Decides each of the question's properties, and stops at the first that is false. The
    /// design's own assertions must hold too.
    pub fn prove(&self, question: Question, limits: Limits) -> Result<Findings, ProveError> {
        let go_high = self.ring().driver(question.scheduler).ties_go_high();
        let mut assumptions = self.assumptions.clone();
        assumptions.extend(question.assumptions(self.ring()));
        assumptions.extend(check_assertions(
            &self.hardware,
            go_high,
            Deadline::after(limits.time),
        )?);

        let (progress, (sender, outcomes)) =
            (Arc::new(Progress::new("proving", None)), mpsc::channel());
        let (subject, label) = (self.clone(), Arc::downgrade(&progress));
        let ending = supervised(limits, move |abandoned| {
            Space::with(subject.flip_flops.len(), limits, abandoned, |space| {
                let begin = |property| {
                    label.upgrade().inspect(|it| it.relabel(format!("proving {property}")));
                };
                subject.decide(space, question, begin, |outcome| drop(sender.send(outcome)))
            })
        });

        let properties = self.properties(question);
        let decided: Vec<_> = properties.iter().copied().zip(outcomes.try_iter()).collect();
        let next = properties.get(decided.len()).copied();
        let findings = Findings { decided, assumptions };
        match (ending.flatten(), next) {
            (Err(stop), Some(property)) if findings.refutation().is_none() => {
                Err(ProveError::Undecided { property, stop, findings })
            }
            _ => Ok(findings),
        }
    }

    /// The question's properties, after those of the protection and of the reset.
    fn properties(&self, question: Question) -> Vec<Property> {
        let masking = self.hardware.ring().is_protected().then_some(Property::Masking);
        let reset = self.has_reset.then_some(Property::Reset);
        masking.into_iter().chain(reset).chain(question.properties(self.ring())).collect()
    }

    /// Gives `report` each outcome as it comes, so that a proof that is stopped keeps those before.
    fn decide(
        &self,
        space: Rc<Space>,
        question: Question,
        begin: impl Fn(Property),
        report: impl Fn(Outcome),
    ) -> Result<(), Stop> {
        let (machine, ring) = (Machine::new(space, self)?, self.ring());
        let prover: &dyn Prover = match ring.driver(question.scheduler).scheduler() {
            Some(scheduler) => &RingProver::new(&machine, ring, scheduler)?,
            None => &ArbiterProver::new(&machine, ring)?,
        };
        for property in self.properties(question) {
            begin(property);
            let outcome = prover.prove(property)?;
            let is_refuted = matches!(outcome, Outcome::Refuted(..));
            report(outcome);
            if is_refuted {
                break;
            }
        }
        Ok(())
    }
}
