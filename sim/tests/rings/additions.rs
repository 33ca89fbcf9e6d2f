//! What is added to a ring, and what the result says of itself.

use ringsmith_sim::ring::view::Diagram;
use ringsmith_sim::ring::{Additions, Driver, Fault, PortRole, RingModel, Scenario, Scheduler};

use crate::{batches, ring};

fn protected(design: &str, n: usize) -> RingModel {
    ring(design, n).with_protection().unwrap()
}

#[test]
fn additions_give_the_same_ring_in_any_order() {
    let bare = ring("three-bit", 70);
    let both = bare.clone().with(Additions { arbiter: true, protect: true, reset: false }).unwrap();
    let stepwise = protected("three-bit", 70).with_arbiter().unwrap().with_arbiter().unwrap();
    assert_eq!((stepwise.fields(), stepwise.to_string()), (both.fields(), both.to_string()));
    assert_eq!(both.to_string(), "protected three-bit arbiter of 70");
    assert_eq!(both.unprotected().fields(), bare.clone().with_arbiter().unwrap().fields());
    assert_eq!(both.bare().fields(), bare.fields());
}

#[test]
fn protection_keeps_the_ports_and_the_driver_of_what_it_protects() {
    let plain = protected("three-bit", 70);
    assert_eq!(plain.driver(Scheduler::Central), Driver::Scheduler(Scheduler::Central));
    assert_eq!(plain.output_plane(PortRole::Token), Some(0));
    assert!(plain.frame_layout().early_outputs.is_empty());

    let arbiter = plain.with_arbiter().unwrap();
    assert_eq!(arbiter.driver(Scheduler::Central), Driver::Clients);
    assert_eq!(arbiter.output_plane(PortRole::Token), None);
    let layout = arbiter.frame_layout();
    assert_eq!([layout.state, layout.outputs, layout.early_outputs], [0..24, 24..26, 26..28]);
}

#[test]
fn two_copies_outvote_the_third() {
    let ring = protected("three-bit", 70);
    let (mut state, plain) = (ring.power_on(), ring.unprotected());
    state.flip(69, 1);
    assert_eq!(ring.votes(&state), plain.power_on());
    state.flip(69, 1 + 2 * plain.planes());
    assert_eq!(ring.votes(&state), plain.state_from_fn(|cell, plane| (cell, plane) == (69, 1)));
}

#[test]
fn a_diagram_shows_the_votes_whichever_copy_is_upset() {
    let ring = protected("dijkstra-3", 4);
    let picture = |copy: usize| {
        let faults = [0, 1].map(|bit| Fault { step: 0, cell: 2, plane: 2 * copy + bit }).into();
        let scenario = Scenario { faults, ..Scenario::new(ring.clone(), 5) };
        let mut diagram = Diagram::new(&scenario, None).unwrap();
        batches(&scenario, usize::MAX).iter().for_each(|batch| diagram.record(batch));
        diagram.finish()
    };
    assert_eq!(picture(0), picture(2));
    assert!(!picture(0).contains("spare code"));
}
