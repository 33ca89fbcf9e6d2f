//! The arbiter's bounds against a plain search of its model, and its properties against faults.

use std::collections::HashMap;

use ringsmith_sim::ring::{CellSet, RingModel, Scheduler, State};
use ringsmith_testbench::prove::{Flaw, Property, Subject};

use crate::{edited, generated, prove};

const GRANT: &str = "req & token & (enabled | granted);";

fn arbiter(name: &str, n: usize) -> RingModel {
    RingModel::new(name, n, None).unwrap().with_arbiter().unwrap()
}

struct Edge {
    from: usize,
    to: usize,
    legal: bool,
    requests: usize,
    grants: Vec<bool>,
    begins_a_grant: bool,
}

fn every_clock(ring: &RingModel) -> Vec<Edge> {
    let (n, planes) = (ring.n(), ring.planes());
    let state =
        |code: usize| ring.state_from_fn(|cell, plane| code >> (cell * planes + plane) & 1 == 1);
    let codes: HashMap<State, usize> =
        (0..1 << (n * planes)).map(|code| (state(code), code)).collect();
    let clocks = codes.iter().flat_map(|start| (0..1 << n).map(move |requests| (start, requests)));
    let edges = clocks.map(|((start, &from), requests)| {
        let clock = ring.step(start, &CellSet::from_fn(n, |cell| requests >> cell & 1 == 1).into());
        Edge {
            from,
            to: codes[&ring.state_after(&clock)],
            legal: clock.legal,
            requests,
            begins_a_grant: (0..n).any(|cell| clock.output[cell] && !start.bit(cell, planes - 1)),
            grants: clock.output,
        }
    });
    edges.collect()
}

fn is_idle(edge: &Edge) -> bool {
    !edge.grants.contains(&true)
}

/// The most clocks that count on a path of `edges`.
fn most<'a>(counts: fn(&Edge) -> bool, edges: impl Iterator<Item = &'a Edge> + Clone) -> u64 {
    let mut ahead = vec![0; 1 << 16];
    loop {
        let before = ahead.clone();
        for edge in edges.clone() {
            ahead[edge.from] = ahead[edge.from].max(ahead[edge.to] + u64::from(counts(edge)));
        }
        if ahead == before {
            return ahead.into_iter().max().unwrap();
        }
    }
}

#[test]
fn recovery_wait_and_overtaking_are_those_of_a_search_of_the_model() {
    for (name, n) in [
        ("three-bit", 3),
        ("three-bit", 4),
        ("dijkstra-3", 4),
        ("dijkstra-4", 4),
        ("five-state", 3),
    ] {
        let ring = arbiter(name, n);
        let edges = every_clock(&ring);
        let waiting = |cell: usize| {
            edges.iter().filter(move |edge| {
                edge.legal && edge.requests >> cell & 1 == 1 && !edge.grants[cell]
            })
        };
        let findings = prove(&generated(&ring), Scheduler::Distributed);
        assert_eq!(
            findings.bound(Property::Wait),
            (0..n).map(|cell| most(is_idle, waiting(cell))).max(),
            "{ring}"
        );
        let overtaking = (0..n).map(|cell| most(|edge| edge.begins_a_grant, waiting(cell))).max();
        assert_eq!(findings.bound(Property::Overtaking), overtaking, "{ring}");
        let recovery = most(is_idle, edges.iter().filter(|edge| !edge.legal));
        assert_eq!(findings.bound(Property::Convergence), Some(recovery), "{ring}");
    }
}

#[test]
fn the_slowest_recovery_replays_with_that_many_grant_free_clocks() {
    let ring = arbiter("three-bit", 6);
    let design = generated(&ring);
    let findings = prove(&design, Scheduler::Distributed);
    assert!(findings.get(Property::UpsetSafety).is_some());
    let recovery = findings.get(Property::Convergence).unwrap();
    let scenario = design.scenario(recovery.trace().unwrap(), Scheduler::Distributed).unwrap();
    let (mut state, mut idle) = (scenario.start.clone(), 0);
    for stimulus in &scenario.schedule {
        let clock = ring.step(&state, stimulus);
        assert!(!clock.legal);
        idle += u64::from(!clock.output.contains(&true));
        state = ring.state_after(&clock);
    }
    assert_eq!(Some(idle), recovery.bound());
}

#[track_caller]
fn flaw(edits: &[(&str, &str)]) -> Flaw {
    let design = Subject::read(&edited(&arbiter("three-bit", 4), edits)).unwrap();
    prove(&design, Scheduler::Distributed).refutation().expect("the fault is refuted").1
}

#[test]
fn each_promise_is_refuted_by_some_fault() {
    assert_eq!(flaw(&[(GRANT, "req & (token & enabled | granted);")]), Flaw::TwoHolders);
    assert_eq!(
        flaw(&[(GRANT, "(req | granted) & token & (enabled | granted);")]),
        Flaw::GrantWithoutRequest
    );
    assert_eq!(flaw(&[("go = ~grant;", "go = ~grant | 4'b0100;")]), Flaw::GrantWithdrawn(2));
    assert_eq!(flaw(&[(GRANT, "req & token & (enabled | granted) & 4'b1101;")]), Flaw::Starves(1));
    assert_eq!(
        flaw(&[("z = moves & token & (t | ready);", "z = moves & token;")]),
        Flaw::NeverLegal
    );
}

#[test]
fn clients_that_hand_the_grant_to_each_other_starve_the_rest() {
    // Fixed priority over a ring that stands still. With `granted` inverted, the proof has to
    // remember the last grant itself.
    for (stored, held) in [("grant", "(granted & req)"), ("~grant", "(~granted & req)")] {
        let edits = [
            (GRANT, &*format!("|{held} ? {held} & -{held} : req & -req;")),
            ("granted <= grant;", &format!("granted <= {stored};")),
            ("e <= e ^ moves;", "e <= 0;"),
            ("t <= t ^ z;", "t <= 0;"),
        ];
        let design = Subject::read(&edited(&arbiter("three-bit", 4), &edits)).unwrap();
        let findings = prove(&design, Scheduler::Distributed);
        assert_eq!((findings.bound(Property::Wait), design.flip_flop_count()), (Some(0), 16));
        assert!(matches!(findings.refutation(), Some((Property::Overtaking, Flaw::Starves(_), _))));
    }
}

#[test]
fn an_illegal_state_cannot_hide_behind_a_grant_that_nobody_asked_for() {
    let stuck = "token == 4'b0111 ? 4'b0111 : req & token & (enabled | granted);";
    assert_eq!(flaw(&[(GRANT, stuck)]), Flaw::GrantWithoutRequest);
}

#[test]
fn granting_without_an_enabler_double_grants_after_one_upset() {
    let ring = arbiter("three-bit", 4);
    let design = Subject::read(&edited(&ring, &[(GRANT, "req & token;")])).unwrap();
    let findings = prove(&design, Scheduler::Distributed);
    let (_, flaw, trace) = findings.refutation().unwrap();
    assert_eq!(flaw, Flaw::DoubleGrantAfterUpset);
    let scenario = design.scenario(trace, Scheduler::Distributed).unwrap();
    assert_eq!((scenario.start, scenario.faults.len()), (ring.power_on(), 1));
}

#[test]
fn tokens_that_last_by_taking_turns_at_holding_a_grant_are_refuted() {
    // No cell moves while any grant is held, so overlapping grants keep spare tokens for ever.
    assert_eq!(flaw(&[("go = ~grant;", "go = {4{~|grant}};")]), Flaw::NeverLegal);
}
