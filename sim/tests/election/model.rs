use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_protocol::Builtin;
use ringsmith_sim::election::{
    Bound, Event, Failure, Packet, Protocol, Role, Scenario, compare, shuffled_ids,
};
use ringsmith_sim::scenario::{ScenarioFile, to_json};

use crate::{builtin, run, written};

#[derive(serde::Deserialize)]
struct Vector {
    design: Protocol,
    ids: Vec<u32>,
    initiators: Vec<usize>,
    leader_index: usize,
    leader_id: u32,
    messages: Option<u64>,
}

#[test]
fn matches_the_vectors_under_any_delays() {
    for line in include_str!("vectors.jsonl").lines() {
        let vector: Vector = serde_json::from_str(line).unwrap();
        let mut scenario = Scenario::new(vector.design, vector.ids);
        scenario.initiators = vector.initiators;
        for seed in 0..20 {
            (scenario.seed, scenario.slow_link) = (seed, (seed % 2 == 1).then_some(1));
            let report = run(&scenario);
            let leader = report.leader.unwrap();
            assert_eq!(
                (leader.index, leader.id),
                (vector.leader_index, vector.leader_id),
                "{line}"
            );
            assert_eq!(report.messages, vector.messages.unwrap_or(report.messages), "{line}");
        }
    }
}

fn random_scenario(protocol: &Protocol, seed: u64) -> Scenario {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let n = random.random_range(2..40);
    let mut scenario = Scenario::new(protocol.clone(), shuffled_ids(n, seed).unwrap());
    let certain = random.random_range(0..n);
    scenario.initiators.retain(|&node| node == certain || random.random());
    scenario.swapped = (0..n).filter(|_| !protocol.program().oriented && random.random()).collect();
    scenario.reorder = protocol.program().unordered;
    scenario.slow_link = random.random_bool(0.5).then(|| random.random_range(0..n));
    Scenario { seed, ..scenario }
}

#[test]
fn every_protocol_elects_within_its_bounds() {
    for protocol in Builtin::ALL.map(Protocol::from) {
        let name = protocol.name();
        for seed in 0..300 {
            let scenario = random_scenario(&protocol, seed);
            let report = run(&scenario);
            let leader = report.leader.unwrap_or_else(|failure| panic!("{name} {seed}: {failure}"));
            if name.ends_with("minit") {
                let smallest = scenario.initiators.iter().map(|&node| scenario.ids[node]).min();
                assert_eq!(Some(leader.id), smallest, "{name} {seed}");
            } else if !name.starts_with("uni-")
                && !name.starts_with("min-max")
                && !protocol.program().draws()
            {
                assert_eq!(leader.id, 0, "{name} {seed}");
            }
            if !protocol.builtin().unwrap().depends_on_timing() && !protocol.program().draws() {
                let again = run(&Scenario { seed: !seed, slow_link: None, ..scenario.clone() });
                assert_eq!((again.leader, again.messages), (Ok(leader), report.messages), "{name}");
            }
            let bound = Bound::of(&protocol, scenario.ids.len(), scenario.initiators.len());
            if let Some(bound) = bound.filter(|bound| !bound.leading_term_only) {
                assert!(report.messages <= bound.messages, "{name} {seed}");
                for (stage, tally) in (1..).zip(&report.stages) {
                    let most = bound.candidates(stage).unwrap_or(u64::MAX);
                    assert!(tally.candidates <= most, "{name} {seed} {stage}");
                }
            }
        }
    }
}

#[test]
fn stages_and_bits_are_tallied() {
    let tallies = |name| {
        let report = run(&Scenario::new(builtin(name), vec![1, 4, 2, 3]));
        report.stages.iter().map(|s| (s.candidates, s.messages, s.bits)).collect::<Vec<_>>()
    };
    assert_eq!(tallies("stages"), [(4, 8, 64), (2, 8, 64), (1, 8, 64)]);
    assert_eq!(tallies("stages-unordered"), [(4, 8, 128), (2, 8, 128), (1, 8, 128)]);
    assert_eq!(tallies("stages-feedback"), [(4, 10, 8 * 9 + 2), (1, 8, 8 * 9)]);
}

#[test]
fn distances_that_outgrow_the_word_change_nothing() {
    // Found by hill climbing: `min-max-plus` reaches stage 12 on it, where the distance is 377.
    let ids = ringsmith_sim::typed::numbers(include_str!("twelve_stages.txt")).unwrap();
    for name in ["min-max-plus", "hirschberg-sinclair"] {
        let narrow = Scenario::new(builtin(name), ids.clone());
        let wide = run(&Scenario { id_bits: Some(32), ..narrow.clone() });
        let mut longest = 0;
        let see = |_, event| {
            if let Event::Sent { packet: Packet::Message([_, _, distance, _]), .. } = event {
                longest = longest.max(distance);
            }
        };
        let narrow = narrow.run(see).unwrap();
        assert_eq!(longest, 255, "{name}");
        assert_eq!((narrow.leader, narrow.messages), (wide.leader, wide.messages));
    }
}

#[test]
fn links_reorder_only_when_asked() {
    let overtakings = |reorder| {
        let ids = shuffled_ids(30, 1).unwrap();
        let (mut latest, mut count) = ([[0; 2]; 30], 0);
        let scenario = Scenario { reorder, ..Scenario::new(builtin("stages-tracking"), ids) };
        let see = |_, event| {
            if let Event::Took { node, port, number, .. } = event {
                count +=
                    u32::from(std::mem::replace(&mut latest[node][port as usize], number) > number);
            }
        };
        scenario.run(see).unwrap();
        count
    };
    assert_eq!(overtakings(false), 0);
    assert!(overtakings(true) > 0);
}

#[test]
fn exactly_one_node_becomes_leader() {
    let mut leaders = Vec::new();
    let see = |_, event| {
        if let Event::Became { node, role: Role::Leader } = event {
            leaders.push(node);
        }
    };
    Scenario::new(builtin("alternate-unoriented"), vec![5, 2, 9, 7]).run(see).unwrap();
    assert_eq!(leaders, [1]);
}

#[test]
fn broken_programs_fail_or_are_refused() {
    let scenario = |body: &str| {
        Scenario::new(written(&format!("fn main(id: Word) {{ {body} }}")), vec![4, 5, 6])
    };
    let failure = |body| run(&scenario(body)).leader.unwrap_err();
    assert!(matches!(failure("announce(id)"), Failure::Disagreement { .. }));
    assert!(matches!(failure("announce(9)"), Failure::UnknownLeader { id: 9 }));
    assert!(matches!(failure("relay()"), Failure::Deadlock { port: None, .. }));
    assert!(matches!(failure("assert!(id != 5); relay()"), Failure::Panics { node: 1, .. }));
    assert!(matches!(failure("send(Right, id); relay()"), Failure::Endless { .. }));
    let flood = "loop { send_both(id); send_both(id); receive(Left); }";
    assert!(matches!(failure(flood), Failure::Endless { .. }));
    let spins = scenario("while id != 0 {} relay()").run(|_, _| {}).unwrap_err().to_string();
    assert!(spins.starts_with("mine.rs:1:") && spins.contains("spins for ever"), "{spins}");
}

#[test]
fn a_scenario_survives_its_file() {
    for protocol in [builtin("stages-tracking"), written("use stages::*;")] {
        let mut scenario = random_scenario(&protocol, 3);
        scenario.link_faults.push("1e3:1.Left:CUT".parse().unwrap());
        let read: Scenario = ScenarioFile::parse(&to_json(&scenario)).unwrap().scenario().unwrap();
        assert_eq!(read, scenario);
    }
}

#[test]
fn adversarial_orders_reach_the_tight_bounds() {
    let tight = ["stages", "alternate", "uni-stages", "uni-alternate", "min-max", "chang-roberts"];
    let sizes: Vec<usize> = (2..=34).chain([89, 100, 128]).collect();
    for row in compare(&tight.map(builtin), &sizes, 1, 1).unwrap() {
        assert_eq!(row.adversarial, row.bound.unwrap().messages, "{row:?}");
    }
}
