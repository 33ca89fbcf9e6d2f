//! The figures of a campaign, against single runs of the model.

use std::collections::{BTreeMap, HashSet};

use ringsmith::sim::ring::{CellSet, RingModel, Run, Scenario, Scheduler};
use serde_json::{Value, json};

use crate::support::Folder;

fn recovery_of(scenario: Scenario) -> u64 {
    Run::new(scenario).unwrap().finish().stabilized_at.unwrap()
}

#[test]
fn every_upset_of_a_clocked_ring_gives_the_histogram_of_single_runs() {
    let ring = RingModel::new("three-bit", 5, None).unwrap();
    let (mut legal, mut state) = (HashSet::new(), ring.power_on());
    while legal.insert(state.clone()) {
        state = ring.state_after(&ring.step(&state, &CellSet::full(5).into()));
    }
    let mut histograms = [BTreeMap::new(), BTreeMap::new()];
    for state in &legal {
        for (one, other) in (0..15).flat_map(|one| (0..=one).map(move |other| (one, other))) {
            let mut start = state.clone();
            for bit in HashSet::from([one, other]) {
                start.flip(bit / 3, bit % 3);
            }
            let steps = recovery_of(Scenario { start, ..Scenario::new(ring.clone(), 50) });
            *histograms[usize::from(one != other)].entry(steps).or_insert(0) += 1;
        }
    }
    let result = Folder::new().json("campaign three-bit -n 5 --upsets all", 0);
    assert_eq!(result["plan"]["legal_states"], legal.len());
    assert_eq!(result["exact_worst"], 7);
    for (cause, histogram) in ["single_upset", "double_upset"].into_iter().zip(histograms) {
        assert_eq!(result["recovery"][cause]["histogram"], json!(Vec::from_iter(histogram)));
    }
}

#[test]
fn random_starts_recover_as_they_do_in_single_runs() {
    const RUNS: u64 = 4000;
    let folder = Folder::new();
    for design in ["dijkstra-3", "three-bit"] {
        let ring = RingModel::new(design, 11, None).unwrap();
        for scheduler in Scheduler::ALL {
            let runs = (0..RUNS).map(|seed| {
                let start = ring.random_state(seed);
                recovery_of(Scenario { start, scheduler, seed, ..Scenario::new(ring.clone(), 500) })
            });
            let expected = runs.sum::<u64>() as f64 / RUNS as f64;
            let command =
                format!("campaign {design} -n 11 --scheduler {scheduler} --scenarios 20000");
            let mean = folder.json(&command, 0)["recovery"]["start"]["mean"].as_f64().unwrap();
            assert!((mean / expected - 1.0).abs() < 0.04, "{command}: {mean}, not {expected}");
        }
    }
}

#[test]
fn a_small_ring_meets_its_exact_worst_case_and_never_passes_it() {
    let folder = Folder::new();
    for (options, worst) in [("three-bit -n 3 --scheduler distributed", 4), ("multi-clock -n 2", 7)]
    {
        let result = folder.json(&format!("campaign {options} --scenarios 1e5 --steps 100"), 0);
        assert_eq!(result["exact_worst"], worst);
        assert_eq!(result["recovery"]["start"]["worst"], worst);
        assert_eq!(result["recovery"]["single_upset"]["count"], 100_000);
    }
}

#[test]
fn runs_that_end_before_recovery_are_counted_apart() {
    let folder = Folder::new();
    let command = "campaign three-bit -n 11 --scenarios 1000 --steps 6 --upsets 0";
    let start = &folder.json(command, 0)["recovery"]["start"];
    let [recovered, unrecovered] =
        ["count", "unrecovered"].map(|name| start[name].as_u64().unwrap());
    assert!(recovered > 0 && unrecovered > 0);
    assert_eq!((recovered + unrecovered, &start["worst"]), (1000, &Value::from(6)));
    assert!(folder.run(command).stdout.contains("far easier than the worst"));
}

#[test]
fn one_upset_never_makes_the_three_bit_arbiter_grant_twice() {
    let folder = Folder::new();
    let double_grants = |design: &str| {
        let result = folder.json(&format!("campaign {design} -n 5 --arbiter --upsets all"), 0);
        ["single_upset", "double_upset"].map(|cause| {
            assert_eq!(result["recovery"][cause]["unrecovered"], 0);
            result["recovery"][cause]["double_grants"].as_u64() > Some(0)
        })
    };
    assert_eq!(double_grants("three-bit"), [false, true]);
    assert_eq!(double_grants("dijkstra-3"), [true, true]);
}
