use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use ringsmith_protocol::Builtin;
use ringsmith_sim::election::{
    Demands, Failure, Network, Port, Protocol, Scenario, Waiting, Winner, check,
};

use crate::{builtin, edited, run, written};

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
        let is_worst = finding.most_messages().is_none_or(|most| most == report.messages);
        assert!(is_worst, "{}", protocol.name());
    }
}

/// What one node has done: `None` for waking, or a port and how many packets were overtaken there.
type History = Vec<Option<(usize, usize)>>;

/// The most messages over every interleaving, or `None` if one fails. Its only reduction is to
/// skip a state in which each node has done the same things in the same order.
fn unreduced(
    scenario: &Scenario,
    network: &Network,
    histories: Vec<History>,
    seen: &mut BTreeSet<Vec<History>>,
) -> Option<u64> {
    if !seen.insert(histories.clone()) {
        return Some(0);
    }
    let (mut most, mut at_rest) = (network.report().messages, true);
    for (node, port) in (0..histories.len()).cartesian_product(Port::BOTH) {
        let pending = network.pending(node, port).count();
        let roused = scenario.initiators.contains(&node) || pending > 0;
        for older in 0..if scenario.reorder { pending.max(1) } else { 1 } {
            let (mut next, mut histories) = (network.clone(), histories.clone());
            let (moved, action) = match network.waiting(node) {
                Waiting::Done(_) => (false, None),
                Waiting::Asleep => (roused && next.wake(node, |_| {}).unwrap(), None),
                _ => {
                    let taken = next.take_overtaking(node, port, older, |_| {}).unwrap();
                    (taken.is_some(), Some((port as usize, older)))
                }
            };
            if moved {
                histories[node].push(action);
                most = most.max(unreduced(scenario, &next, histories, seen)?);
                at_rest = false;
            }
        }
    }
    (!at_rest || network.report().leader.is_ok()).then_some(most)
}

/// Returns whether the protocol elects.
fn agrees_with_brute_force(protocol: &Protocol, n: usize) -> bool {
    let swaps = (0..n).powerset().filter(|nodes| nodes.is_empty() || !protocol.program().oriented);
    let mut rings = iproduct!((1..n as u32).permutations(n - 1), swaps, (0..n).powerset().skip(1));
    let most = rings.try_fold(0, |most, (others, swapped, initiators)| {
        let plain = Scenario::new(protocol.clone(), [vec![0], others].concat());
        let reorder = protocol.program().unordered;
        let scenario = Scenario { swapped, initiators, reorder, ..plain };
        let (network, histories) = (Network::new(&scenario).unwrap(), vec![Vec::new(); n]);
        Some(unreduced(&scenario, &network, histories, &mut BTreeSet::new())?.max(most))
    });
    let finding = check(protocol, n).unwrap();
    // Other IDs are tried only once these have passed.
    if finding.witness.ids.iter().any(|&id| id >= n as u32) {
        assert!(most.is_some());
    } else {
        assert_eq!(finding.worst_messages.ok().map(|_| finding.worst_with_any_initiators), most);
    }
    most.is_some()
}

#[test]
fn the_reduction_loses_no_costly_schedule() {
    assert!(agrees_with_brute_force(&edited("stages-tracking", "#![unordered]", ""), 3));
    assert!(agrees_with_brute_force(&builtin("alternate-unoriented"), 3));
    assert!(agrees_with_brute_force(&builtin("hirschberg-sinclair"), 3));
}

#[test]
fn the_reduction_loses_no_order_of_arrivals() {
    // Node 1 panics after one sequence of five ports, which some schedule may or may not produce.
    let text = Builtin::named("hirschberg-sinclair").unwrap().source().text;
    let elects = (32..64).step_by(5).map(|forbidden| {
        let watch = format!(
            "= receive_either();
            if id == 1 && history < 32 {{
                history += history;
                if port == Right {{ history += 1; }}
                assert!(history != {forbidden});
            }}"
        );
        let text = text
            .replace("enum Message", "#![oriented] enum Message")
            .replace("let mut reach = 0;", "let (mut reach, mut history) = (0, 1);")
            .replace("= receive_either();", &watch);
        agrees_with_brute_force(&written(&text), 3)
    });
    assert_eq!(elects.collect::<BTreeSet<_>>().len(), 2, "both verdicts should occur");
}

#[test]
fn the_reduction_loses_no_overtaking() {
    assert!(agrees_with_brute_force(&builtin("stages-unordered"), 3));
    assert!(agrees_with_brute_force(&builtin("stages-tracking"), 2));
    // The last of three words may come first, but only if the search waits until all are sent.
    let elects = (0..4).map(|forbidden| {
        let text = format!(
            "#![oriented] #![unordered]
            fn main(id: Word) -> ! {{
                if id == 1 {{
                    send(Right, 0);
                    let _ = receive(Left); send(Right, 1);
                    let _ = receive(Left); send(Right, 2);
                    announce(id);
                }}
                send(Right, 0);
                send(Right, 0);
                if id == 0 {{ assert!(receive(Left) != {forbidden}); }}
                loop {{ let _ = receive(Left); }}
            }}"
        );
        agrees_with_brute_force(&written(&text), 3)
    });
    assert_eq!(elects.collect_vec(), [false, false, false, true]);
}

fn failure_after(name: &str, from: &str, to: &str, n: usize) -> (Failure, Scenario) {
    let finding = check(&edited(name, from, to), n).unwrap();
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

/// Chang and Roberts, passing on the IDs for which `passes` holds.
fn passing_on(passes: &str) -> Protocol {
    written(&format!(
        "#![oriented] fn main(id: Word) -> ! {{
            send(Right, id);
            loop {{
                let other = receive(Left);
                if other == id {{ announce(id) }} else if {passes} {{ send(Right, other) }}
            }}
        }}"
    ))
}

#[test]
fn the_built_in_protocols_only_compare_ids() {
    for protocol in Builtin::ALL.map(Protocol::from) {
        let finding = check(&protocol, 3).unwrap();
        assert_eq!(finding.computes_with_ids, None);
    }
}

#[test]
fn a_program_that_fails_only_for_other_ids_is_found_out() {
    for passes in [
        "other == 0",
        "id - other < 128",
        "other < id && other != 77",
        "other < id && other + other != 154",
        "other < id && other <= 255",
        "other > id && other != Word::MAX",
    ] {
        for n in [2, 4, 6] {
            let finding = check(&passing_on(passes), n).unwrap();
            assert!(finding.worst_messages.is_err(), "{passes} at {n}");
            assert!(run(&finding.witness).leader.is_err(), "{passes} at {n}");
        }
    }
    let sound = check(&passing_on("id.saturating_sub(other) != 0"), 4).unwrap();
    assert_eq!((&sound.worst_messages, sound.is_exhaustive()), (&Ok(10), false));
    let narrow = Demands { id_bits: Some(8), ..Demands::default() };
    let bytes = narrow.check(&passing_on("other < id && other <= 255"), &[3]).unwrap();
    assert_eq!(bytes[0].worst_messages, Ok(6));
}

#[test]
fn a_large_ring_is_not_passed_on_its_plainest_case_alone() {
    let (_, witness) = failure_after("chang-roberts", "#![oriented]", "", 7);
    assert!(!witness.swapped.is_empty());

    // A node that did not initiate panics on its sixth message, which needs six nodes.
    let late = "#![oriented] fn main(id: Word, initiator: bool) -> ! {
        let (mut least, mut seen) = (id, 0);
        send(Right, id);
        loop {
            let other = receive(Left);
            seen += 1;
            assert!(initiator || seen != 6);
            if other != id { send(Right, other); least = min(least, other) }
            else if least == id { announce(id) }
        }
    }";
    assert!(check(&written(late), 5).unwrap().worst_messages.is_ok());
    assert!(matches!(
        check(&written(late), 6).unwrap().worst_messages,
        Err(Failure::Panics { .. })
    ));
}

#[test]
fn a_fault_in_few_orders_is_found_among_the_shared_ones() {
    // The leader panics if six IDs reach it in rising order, and the seventh falls.
    let rare = "#![oriented] fn main(id: Word) -> ! {
        let (mut last, mut rising, mut least) = (id, 0, id);
        send(Right, id);
        loop {
            let other = receive(Left);
            if other == id {
                if least == id { announce(id) }
                continue;
            }
            if other > last { rising += 1 } else { assert!(rising != 6 || least != id); rising = 7 }
            (last, least) = (other, min(least, other));
            send(Right, other);
        }
    }";
    assert_eq!(check(&written(rare), 7).unwrap().worst_messages, Ok(49));
    let finding = check(&written(rare), 8).unwrap();
    assert!(matches!(finding.worst_messages, Err(Failure::Panics { node: 0, .. })));
    assert_eq!(finding.witness.ids, [0, 1, 7, 6, 5, 4, 3, 2]);
}

#[test]
fn the_first_costliest_order_is_found_on_any_number_of_cores() {
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let finding = pool.install(|| check(&builtin("hirschberg-sinclair"), 7)).unwrap();
        // As a search of all 720 orders found.
        assert_eq!(finding.worst_messages, Ok(78));
        assert_eq!(finding.witness.ids, [0, 2, 3, 1, 5, 4, 6]);
    }
}

#[test]
fn a_winner_and_a_bound_can_be_demanded() {
    let verdict = |winner, max_messages| {
        let demands = Demands { winner: Some(winner), max_messages, ..Demands::default() };
        demands.check(&builtin("chang-roberts"), &[5]).unwrap().remove(0).worst_messages
    };
    assert_eq!(verdict(Winner::Smallest, Some(15)), Ok(15));
    let too_many = Failure::TooManyMessages { messages: 15, limit: 14 };
    assert_eq!(verdict(Winner::Smallest, Some(14)), Err(too_many));
    assert_eq!(verdict(Winner::Largest, None), Err(Failure::WrongWinner { id: 0, wanted: 1 }));
}

#[test]
fn a_packet_that_is_ignored_only_for_a_while_is_not_dropped_early() {
    let once_heard = |reaction: &str| {
        written(&format!(
            "#![oriented] fn main(id: Word) -> ! {{
                let mut heard = false;
                send_both(id);
                loop {{
                    match receive_either() {{
                        (Left, _) => if heard {{ {reaction} }},
                        (Right, other) => if other < id {{ announce(id) }} else {{ heard = true }},
                    }}
                }}
            }}"
        ))
    };
    assert!(!agrees_with_brute_force(&once_heard("panic!()"), 2));
    assert!(agrees_with_brute_force(&once_heard("send(Right, id)"), 2));
    assert_eq!(check(&once_heard("send(Right, id)"), 2).unwrap().worst_messages, Ok(5));
}
