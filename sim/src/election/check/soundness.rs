//! Holds the reductions that only larger rings use to a search without them.

use std::collections::BTreeMap;

use ringsmith_protocol::{Builtin, Source};

use super::cases::{Ring, orders};
use super::conditions::{Conditions, ID_MARK};
use super::worker::Worker;
use super::{Demands, Winner};
use crate::election::Protocol;

/// Searches every order of `n` IDs by itself, with no hunch and no sleeping move. The reduced search
/// must agree, and so must each order that it calls alike. Returns how many orders fail.
fn alike_orders_end_alike(protocol: &Protocol, n: usize, winner: Option<Winner>) -> usize {
    let (program, live) = (protocol.program(), protocol.program().live_variables());
    let usual = Conditions::new(program, &Demands { winner, ..Demands::default() }, n);
    let plain = Conditions { follows_hunches: false, lets_moves_sleep: false, ..usual };
    let [plain, reduced] = [plain, Conditions { marks: ID_MARK, ..usual }].map(|conditions| {
        let mut worker = Worker::new(program, &live, conditions);
        let results = orders((0..n as u32).collect()).map(|ids| {
            let searched = worker.search(&Ring { ids: ids.clone(), swapped: 0 }, &[(1 << n) - 1]);
            if searched.is_err() {
                // After a wrong hunch, a worker would follow no more.
                worker = Worker::new(program, &live, conditions);
            }
            (ids, searched.ok().map(|(costs, compared)| (costs.with_everyone.messages, compared)))
        });
        results.collect::<BTreeMap<_, _>>()
    });
    let messages = |ids: &[u32]| plain[ids].map(|(messages, _)| messages);
    for (ids, searched) in &reduced {
        let name = protocol.name();
        assert_eq!(searched.map(|it| it.0), messages(ids), "{name} {ids:?}");
        let Some((_, compared)) = searched else { continue };
        compared.for_each_alike(ids, |alike| {
            assert_eq!(messages(alike), messages(ids), "{name} {ids:?} {alike:?}");
        });
    }
    plain.values().filter(|searched| searched.is_none()).count()
}

fn edited(name: &str, edits: &[(&str, &str)]) -> Protocol {
    let text = Builtin::named(name).unwrap().source().text;
    let text = edits.iter().fold(text, |text, (from, to)| {
        assert!(text.contains(from), "{name} has no `{from}`");
        text.replace(from, to)
    });
    Protocol::parse(Source { name: format!("{name} with {edits:?}"), text }).unwrap()
}

#[test]
fn alike_orders_cost_the_same_in_every_built_in_protocol() {
    for builtin in Builtin::ALL.into_iter().filter(|it| !it.program().anonymous) {
        let n = if builtin.depends_on_timing() { 6 } else { 7 };
        assert_eq!(alike_orders_end_alike(&builtin.into(), n, None), 0);
    }
}

#[test]
fn a_demanded_winner_tells_orders_apart() {
    // The winner is whoever holds the last value, and no node learns which ID is the largest.
    let failures = alike_orders_end_alike(&edited("min-max", &[]), 7, Some(Winner::Largest));
    assert!((1..720).contains(&failures), "{failures}");
}

#[test]
fn a_comparison_under_a_rare_schedule_tells_orders_apart() {
    // The original never compares two packets that it drops.
    let start = ("let mut reach = 0;", "let (mut reach, mut dropped) = (0, [id, id]);");
    let drop = "if owner > smallest {
        let is_second = port == Right && dropped[Left] != id && dropped[Right] != id;
            assert!(!is_second || smallest != id || owner < dropped[Left]);
            dropped[port] = owner;";
    let faulty = edited("hirschberg-sinclair", &[start, ("if owner > smallest {", drop)]);
    let failures = alike_orders_end_alike(&faulty, 5, None);
    assert!((1..24).contains(&failures), "{failures}");
}

#[test]
fn a_comparison_that_only_a_hunch_makes_tells_orders_apart() {
    // The search drops the left neighbour's ID before it hears from the right. Only the test of
    // that hunch compares the two, and the node panics if they come in one order.
    let text = "#![oriented]
        enum Message { Hello(Word), Claim(Word) }
        fn main(id: Word) -> ! {
            let mut right = None;
            send_both(Hello(id));
            send(Right, Claim(id));
            loop {
                match receive_either() {
                    (Right, Hello(other)) => right = Some(other),
                    (_, Hello(left)) => if let Some(right) = right {
                        assert!(!(id < left && left < right));
                    },
                    (_, Claim(other)) if other == id => announce(id),
                    (_, Claim(other)) => if other < id { send(Right, Claim(other)) },
                }
            }
        }";
    let protocol = Protocol::parse(Source { name: "hunch.rs".into(), text: text.into() });
    let failures = alike_orders_end_alike(&protocol.unwrap(), 6, None);
    assert!((1..120).contains(&failures), "{failures}");
}

#[test]
fn a_fault_that_needs_one_order_of_arrivals_is_not_slept_through() {
    let start = ("let mut reach = 0;", "let (mut reach, mut history) = (0, 1);");
    let failures = (32..64).step_by(3).map(|forbidden| {
        // A node that has passed a stage panics after one sequence of five ports.
        let watch = format!(
            "smallest = owner;
            if reach == 1 && history < 32 {{
                history += history + port as Word;
                assert!(history != {forbidden});
            }}"
        );
        let faulty = edited("hirschberg-sinclair", &[start, ("smallest = owner;", &watch)]);
        alike_orders_end_alike(&faulty, 5, None)
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.iter().any(|count| (1..24).contains(count)), "{failures:?}");
}

/// Retracing comes back to states that were finished with moves asleep, and needs all their runs.
#[test]
fn the_longest_run_of_each_order_can_be_retraced() {
    let protocol = edited("hirschberg-sinclair", &[]);
    let (program, live) = (protocol.program(), protocol.program().live_variables());
    let conditions = Conditions::new(program, &Demands::default(), 6);
    for ids in orders((0..6).collect()) {
        let mut worker = Worker::new(program, &live, conditions);
        let (costs, _) = worker.search(&Ring { ids, swapped: 0 }, &[0b11_1111]).ok().unwrap();
        let mut scenario = costs.with_everyone.case.scenario(&protocol);
        assert_eq!(worker.witness(&costs.with_everyone.case, &mut scenario).unwrap(), None);
        let messages = scenario.run(|_, _| {}).unwrap().messages;
        assert_eq!(messages, u64::from(costs.with_everyone.messages), "{:?}", scenario.ids);
    }
}
