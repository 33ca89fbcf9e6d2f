//! The exhaustive search, against published figures and against a naive search.

use std::collections::HashMap;

use itertools::{Itertools, iproduct};
use ringsmith_sim::ring::Scheduler::{self, Central, Distributed, Synchronous};
use ringsmith_sim::ring::check::{CheckError, Measure, Verdict, check, check_within, search};
use ringsmith_sim::ring::{CATALOGUE, CellSet, Params, RingModel, RuleFile, Run, State, Turn};

use crate::{moments, ring};

/// Worst cases from N = 2 on, where `-` means that the ring never stabilizes.
const WORST_CASES: [(&str, [&str; 3]); 8] = [
    ("three-bit", ["0 3 5 7 9", "0 3 12 18 46", "0 4 12 20 46"]),
    ("two-bit", ["0 2 4 7 10", "0 3 - - -", "0 - - - -"]),
    ("one-bit", ["0 - - - -", "0 1 - - -", "0 - - - -"]),
    ("dijkstra-k", ["0 3 5 7 9", "0 2 13 24 38", "0 3 13 24 38"]),
    ("dijkstra-3", ["0 1 2 5 6", "0 1 10 22 39", "0 1 10 22 39"]),
    ("dijkstra-4", ["0 1 2 3 4", "0 2 6 12 20", "0 2 6 12 20"]),
    ("five-state", ["0 9 16 25 34", "0 2 44 75 111", "0 9 44 76 111"]),
    ("multi-clock", ["7 21", "19", "19 75"]),
];

#[test]
fn every_known_worst_case_is_found_with_a_witness_that_replays() {
    for (design, rows) in WORST_CASES {
        for (scheduler, row) in Scheduler::ALL.into_iter().zip(rows) {
            for (n, expected) in (2..).zip(row.split(' ')) {
                let finding = check(&ring(design, n), scheduler).unwrap();
                let case = format!("{design}, {scheduler}, {n}");
                assert_eq!(finding.verdict.worst_steps(), expected.parse().ok(), "{case}");
                let summary = Run::new(finding.witness.clone()).unwrap().finish();
                assert_eq!(summary.stabilized_at, expected.parse().ok(), "{case}");

                let run = moments(&finding.witness);
                if expected == "-" {
                    assert_eq!(finding.verdict, Verdict::NeverLegal, "{case}");
                    assert!(run.len() > 1 && run[0].state == run[run.len() - 1].state, "{case}");
                }
                let movers = run.iter().map(|at| (0..n).filter_map(|cell| at.rule(cell)).count());
                assert!(scheduler != Central || movers.max() <= Some(1), "{case}");
            }
        }
    }
}

#[test]
fn the_synchronous_bound_leaves_2n_minus_3_at_seven_cells() {
    assert_eq!(check(&ring("three-bit", 7), Synchronous).unwrap().verdict.worst_steps(), Some(13));
}

#[test]
fn one_state_fewer_than_cells_is_enough_only_for_the_central_scheduler() {
    let short = RingModel::new("dijkstra-k", 5, Some(4)).unwrap();
    assert_eq!(check(&short, Central).unwrap().verdict.name(), "stabilizes");
    assert_eq!(check(&short, Synchronous).unwrap().verdict, Verdict::NeverLegal);
}

#[test]
fn a_dead_end_comes_with_the_steps_into_it() {
    let finding = check(&ring("one-bit-t-only", 4), Distributed).unwrap();
    assert_eq!(finding.verdict, Verdict::Deadlocks);
    let run = moments(&finding.witness);
    assert!(run.len() > 1 && run[run.len() - 1].enabled.count() == 0);
}

/// The most steps from `state` to a legal one, by trying every `go`. `None` marks a loop.
fn longest(
    ring: &RingModel,
    scheduler: Scheduler,
    state: &State,
    known: &mut HashMap<State, Option<u64>>,
) -> Option<u64> {
    if let Some(&steps) = known.get(state) {
        return steps;
    }
    known.insert(state.clone(), None);
    let mut worst = 0;
    for go in 0..1 << ring.n() {
        let clock = ring.step(state, &CellSet::from_words(ring.n(), &[go]).into());
        let movers = clock.moves.iter().filter(|&&moves| moves).count();
        let allowed = match scheduler {
            Synchronous => clock.moves == clock.enabled,
            Central => movers == 1,
            Distributed => movers > 0,
        };
        let turns =
            (0..ring.n()).map(|at| Turn { active: clock.active[at], picked: go >> at & 1 == 1 });
        assert_eq!(scheduler.allows(turns), allowed && movers > 0);
        if allowed && !clock.legal {
            worst = worst.max(1 + longest(ring, scheduler, &ring.state_after(&clock), known)?);
        }
    }
    known.insert(state.clone(), Some(worst));
    Some(worst)
}

#[test]
fn a_naive_search_agrees() {
    let designs = CATALOGUE.iter().filter_map(|about| RingModel::new(about.name, 4, None).ok());
    let other_k = [2, 3, 6].map(|k| RingModel::new("dijkstra-k", 4, Some(k)).unwrap());
    let rings = designs
        .chain(other_k)
        .filter(|ring| ring.has_token() && ring.planes() <= 3 && ring.name() != "one-bit-t-only");
    for (ring, scheduler) in iproduct!(rings.collect_vec(), Scheduler::ALL) {
        let mut known = HashMap::new();
        let states = (0..1 << (4 * ring.planes()))
            .map(|code: u32| ring.state_from_fn(|cell, plane| code >> (4 * plane + cell) & 1 == 1));
        let steps: Option<Vec<_>> =
            states.map(|state| longest(&ring, scheduler, &state, &mut known)).collect();
        let finding = check(&ring, scheduler).unwrap();
        assert_eq!(
            finding.verdict.worst_steps(),
            steps.as_ref().and_then(|all| all.iter().copied().max()),
            "{ring}, {scheduler}"
        );
        assert!(steps.is_none() || finding.states == known.len() as u64, "{ring}");
    }
}

#[test]
fn the_fields_that_rules_only_compare_are_found() {
    let first_planes =
        |design| ring(design, 5).compared_fields().iter().map(|it| it.start).collect_vec();
    for design in ["three-bit", "dijkstra-k", "dijkstra-3", "dijkstra-4", "huang"] {
        assert_eq!(first_planes(design), [0], "{design}");
    }
    assert!(first_planes("multi-clock").is_empty());
}

#[test]
fn a_wrong_guess_that_a_field_is_only_compared_hides_no_flaw() {
    let text = "ring almost\nvar x : 0..15\n\
        let jams = last && left.x == 13 && x == 7 && right.x == 13\n\
        rule count: first && x == left.x -> x := (x + 1) % 16\n\
        rule copy: !first && x != left.x && !jams -> x := left.x\n\
        token enabled\n";
    let ring = RingModel::from_rules(&RuleFile::new("almost", text), 4, &Params::new()).unwrap();
    assert_eq!(ring.compared_fields().len(), 1);
    let finding = check(&ring, Central).unwrap();
    assert_eq!(finding.verdict, Verdict::Deadlocks);
    let end = moments(&finding.witness).pop().unwrap().state;
    assert_eq!([0, 1, 2, 3].map(|cell| end.value(cell, 0..4)), [13, 13, 13, 7]);
}

#[test]
fn searches_that_cannot_fit_are_refused() {
    let refusal = |ring: RingModel| check(&ring, Central).unwrap_err();
    assert!(matches!(refusal(ring("three-bit", 65_536)), CheckError::TooLarge { .. }));
    assert!(matches!(refusal(ring("three-bit", 20)), CheckError::WouldNotFit { bits: 60, .. }));
    assert!(matches!(
        refusal(RingModel::new("dijkstra-k", 2, Some(4097)).unwrap()),
        CheckError::TooLarge { .. }
    ));
    assert_eq!(refusal(ring("three-bit", 3).with_arbiter().unwrap()), CheckError::Arbiter);
    let limit = 100_000;
    assert_eq!(
        search(&ring("three-bit", 9), Central, Measure::Steps, limit).unwrap_err(),
        CheckError::OutOfMemory { limit }
    );
    assert!(check_within(&ring("three-bit", 4), Central, 100 * limit).is_ok());
}
