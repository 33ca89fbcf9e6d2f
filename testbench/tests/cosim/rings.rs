//! Every generated ring agrees with its model.

use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{CATALOGUE, Fault, RingModel, Scenario, Scheduler};
use ringsmith_testbench::cosim::{CosimError, Simulator, lockstep};
use ringsmith_testbench::hardware::Hardware;

use crate::{agrees, ring};

fn simulator(ring: &RingModel, style: Style) -> Simulator {
    Simulator::rtl(&Hardware::generated(ring, style, None).unwrap()).unwrap()
}

#[test]
fn every_chain_agrees_from_random_states_and_after_faults() {
    for about in CATALOGUE {
        agrees(&simulator(&ring(about.name, 5), Style::Chain), 40, 400);
    }
}

#[test]
fn chains_agree_across_a_word_boundary() {
    for design in ["three-bit", "dijkstra-k", "huang", "herman"] {
        agrees(&simulator(&ring(design, 67), Style::Chain), 10, 2000);
    }
}

#[test]
fn every_vector_agrees_across_a_word_boundary() {
    for ring in CATALOGUE.iter().map(|about| ring(about.name, 67)) {
        if !ring.has_own_clocks() {
            agrees(&simulator(&ring, Style::Vector), 10, 2000);
        }
    }
}

#[test]
fn every_arbiter_agrees_under_random_requests_and_faults() {
    let arbiters = CATALOGUE.iter().filter_map(|about| ring(about.name, 5).with_arbiter().ok());
    let mut checked = 0;
    for (arbiter, style) in arbiters.zip(Style::ALL.into_iter().cycle()) {
        simulator(&arbiter, style).exercise(40, 400).unwrap();
        checked += 1;
    }
    assert!(checked >= 5);
}

#[test]
fn the_smallest_rings_agree() {
    for design in ["three-bit", "dijkstra-4", "multi-clock"] {
        simulator(&ring(design, 2), Style::Chain).exercise(40, 100).unwrap();
    }
}

#[test]
fn a_run_dealt_out_to_several_devices_is_the_run_on_one() {
    for (ring, style) in
        [(ring("three-bit", 5), Style::Chain), (ring("dijkstra-4", 67), Style::Vector)]
    {
        let scenario = Scenario {
            start: ring.random_state(3),
            scheduler: Scheduler::Distributed,
            faults: (1..50).map(|k| Fault { step: k * 9_973, cell: 2, plane: 0 }).collect(),
            ..Scenario::new(ring.clone(), 500_000)
        };
        let simulator = simulator(&ring, style);
        let device = &mut *simulator.device(&scenario).unwrap();
        let alone = lockstep(&scenario, device, |_| Ok::<(), ()>(())).unwrap();
        let shared = simulator.run(&scenario).unwrap();
        assert!(alone.passed() && shared.passed());
        assert_eq!(alone.summary, shared.summary);
    }
}

#[test]
fn a_scenario_for_another_ring_is_refused() {
    let error =
        simulator(&ring("three-bit", 5), Style::Chain).run(&Scenario::new(ring("three-bit", 6), 1));
    assert!(matches!(error, Err(CosimError::OtherRing { .. })));
}
