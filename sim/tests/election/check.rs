use std::collections::BTreeSet;

use itertools::Itertools;
use ringsmith_protocol::Builtin;
use ringsmith_sim::election::{Failure, Network, Port, Protocol, Scenario, Waiting, check};

use crate::{builtin, run, written};

#[test]
fn reproduces_the_known_worst_cases() {
    let table = [
        ("stages stages-minit stages-unordered", [8, 12, 24, 30, 36]),
        ("stages-feedback stages-feedback-minit", [10, 14, 19, 24, 46]),
        ("alternate uni-alternate min-max", [4, 9, 12, 20, 24]),
        ("uni-stages", [6, 9, 20, 25, 30]),
        ("min-max-plus", [4, 9, 12, 18, 22]),
        ("le-lann", [4, 9, 16, 25, 36]),
        ("chang-roberts", [3, 6, 10, 15, 21]),
    ];
    for (names, worst) in table {
        for (name, (n, worst)) in names.split(' ').cartesian_product((2..).zip(worst)) {
            let finding = check(&builtin(name), n).unwrap();
            assert_eq!(finding.worst_messages, Ok(worst), "{name} {n}");
        }
    }
}

#[test]
fn the_witness_of_a_worst_case_replays() {
    for protocol in Builtin::ALL.map(Protocol::from) {
        let finding = check(&protocol, 3).unwrap();
        let report = run(&finding.witness);
        assert!(report.leader.is_ok());
        assert_eq!(Ok(report.messages), finding.worst_messages, "{}", protocol.name());
    }
}

/// The most messages over every interleaving, with no reduction but a memory of what each node took.
fn unreduced(network: &Network, taken: Vec<Vec<u8>>, seen: &mut BTreeSet<Vec<Vec<u8>>>) -> u64 {
    if !seen.insert(taken.clone()) {
        return 0;
    }
    let mut most = network.report().messages;
    for (node, port) in (0..taken.len()).cartesian_product(Port::BOTH) {
        let (mut next, mut taken) = (network.clone(), taken.clone());
        let done = matches!(network.waiting(node), Waiting::Done(_));
        if !done && next.take(node, port, |_| {}).unwrap().is_some() {
            taken[node].push(port as u8);
            most = most.max(unreduced(&next, taken, seen));
        }
    }
    most
}

#[test]
fn the_reduction_loses_no_schedule() {
    let tracking_in_order =
        Builtin::named("stages-tracking").unwrap().source().text.replace("#![unordered]", "");
    let protocols = [
        (written(&tracking_in_order), 3),
        (builtin("alternate-unoriented"), 4),
        (builtin("hirschberg-sinclair"), 2),
    ];
    for (protocol, n) in protocols {
        let mut most = 0;
        for (others, swapped) in
            (1..n as u32).permutations(n - 1).cartesian_product((0..n).powerset())
        {
            let scenario =
                Scenario { swapped, ..Scenario::new(protocol.clone(), [vec![0], others].concat()) };
            let mut network = Network::new(&scenario).unwrap();
            (0..n).for_each(|node| assert!(network.wake(node, |_| {}).unwrap()));
            most = most.max(unreduced(&network, vec![Vec::new(); n], &mut BTreeSet::new()));
        }
        assert_eq!(check(&protocol, n).unwrap().worst_messages, Ok(most), "{}", protocol.name());
    }
}

fn failure_after(name: &str, from: &str, to: &str, n: usize) -> (Failure, Scenario) {
    let text = Builtin::named(name).unwrap().source().text;
    assert!(text.contains(from), "{name} has no `{from}`");
    let finding = check(&written(&text.replace(from, to)), n).unwrap();
    let failure = finding.worst_messages.expect_err(to);
    let replayed = run(&finding.witness).leader.expect_err(to);
    assert_eq!(std::mem::discriminant(&replayed), std::mem::discriminant(&failure), "{to}");
    (failure, finding.witness)
}

#[test]
fn planted_faults_are_found_and_replay() {
    let (_, witness) = failure_after("chang-roberts", "#![oriented]", "", 3);
    assert!(!witness.swapped.is_empty());

    let (_, witness) = failure_after("stages", "fn main", "#![unordered] fn main", 4);
    assert!(witness.reorder);

    let (failure, _) = failure_after("chang-roberts", "if other == id", "if other >= id", 3);
    assert!(matches!(failure, Failure::Disagreement { .. }));

    let (failure, _) = failure_after("le-lann", "other != id", "true", 3);
    assert!(matches!(failure, Failure::Endless { .. }));

    let (_, witness) = failure_after("stages-minit", "if initiator", "if initiator && id == 0", 3);
    assert!(!witness.initiators.contains(&0));
}

#[test]
fn a_fault_that_needs_one_schedule_is_found() {
    // Wrong only if a neighbour's second stage arrives before the other neighbour's first.
    let racy = "let (_, left) = receive_either();\n let (_, right) = receive_either();";
    let exact = "let left = receive(Left);\n        let right = receive(Right);";
    failure_after("stages", exact, racy, 5);
}

#[test]
fn fewer_initiators_can_cost_more() {
    let finding = check(&builtin("stages-feedback-minit"), 3).unwrap();
    assert_eq!((finding.worst_messages, finding.worst_with_any_initiators), (Ok(14), 15));
}
