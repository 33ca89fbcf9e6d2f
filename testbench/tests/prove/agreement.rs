//! The proofs of the Verilog agree with the search of the model.

use ringsmith_sim::ring::check::check;
use ringsmith_sim::ring::{CATALOGUE, RingModel, Run, Scheduler};
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Flaw, Property, Question, Subject};

use crate::{edited, generated, prove};

#[track_caller]
fn assert_agrees(design: &Subject) {
    let ring = design.ring();
    for scheduler in Scheduler::ALL {
        let context = format!("{ring}, {scheduler}");
        let findings = prove(design, scheduler);
        let worst = findings.bound(Property::Convergence);
        assert_eq!(worst, check(ring, scheduler).unwrap().verdict.worst_steps(), "{context}");

        let (_, last) = findings.iter().last().unwrap();
        let Some(trace) = last.trace() else { continue };
        let scenario = design.scenario(trace, scheduler).unwrap();
        let mut run = Run::new(scenario.clone()).unwrap();
        while run.next_batch(&mut Default::default(), usize::MAX) {}
        assert_eq!(run.summary().stabilized_at.filter(|_| worst.is_some()), worst, "{context}");
        match findings.refutation().map(|(_, flaw, _)| flaw) {
            Some(Flaw::FrozenToken | Flaw::DeadEnd) => assert!(run.summary().stuck, "{context}"),
            Some(Flaw::NeverLegal | Flaw::Starves(_)) => {
                assert_eq!(run.state(), &scenario.start, "{context}")
            }
            Some(Flaw::LeavesLegalStates) => {
                assert_eq!(run.summary().left_legal_at, Some(0), "{context}")
            }
            flaw => assert_eq!(flaw, None, "{context}"),
        }
    }
}

#[test]
fn every_ring_has_the_bound_of_its_model_and_a_witness_that_replays() {
    for about in CATALOGUE {
        let ring = RingModel::new(about.name, 3, None).unwrap();
        // With coins there is no worst case to agree on.
        if !ring.algorithm().coins.is_empty() {
            continue;
        }
        let largest = if ring.has_own_clocks() { 2 } else { 6 };
        for n in 2..=largest {
            assert_agrees(&generated(&RingModel::new(about.name, n, None).unwrap()));
        }
    }
}

#[test]
fn the_vector_style_agrees_too() {
    for name in ["three-bit", "five-state", "dijkstra-4"] {
        assert_agrees(
            &Subject::read(&edited(&RingModel::new(name, 5, None).unwrap(), &[])).unwrap(),
        );
    }
}

#[test]
fn one_state_fewer_than_cells_is_enough_only_for_the_central_scheduler() {
    let design = generated(&RingModel::new("dijkstra-k", 5, Some(4)).unwrap());
    assert_agrees(&design);
    assert!(prove(&design, Scheduler::Central).refutation().is_none());
    assert_eq!(prove(&design, Scheduler::Synchronous).refutation().unwrap().1, Flaw::NeverLegal);
}

#[test]
fn three_cells_on_their_own_clocks_take_21_and_75_steps() {
    let design = generated(&RingModel::new("multi-clock", 3, None).unwrap());
    assert_eq!(prove(&design, Scheduler::Synchronous).bound(Property::Convergence), Some(21));
    assert_eq!(prove(&design, Scheduler::Distributed).bound(Property::Convergence), Some(75));
}

#[test]
fn the_longest_wait_is_for_an_f_token_with_one_enabler() {
    for n in [3, 5, 8] {
        let design = generated(&RingModel::new("three-bit", n, None).unwrap());
        let question = Question { with_wait: true, ..Question::default() };
        let wait = design.prove(question, Limits::default()).unwrap().bound(Property::Wait);
        // The enabler starts N-1 cells behind, and then the token stays N+1 clocks at each cell.
        assert_eq!(wait, Some(((n - 1) * (n + 2)) as u64));
    }
}
