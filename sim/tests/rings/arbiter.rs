//! The arbiter's promises, on the model.

use std::collections::HashSet;

use itertools::{Itertools, iproduct};
use ringsmith_sim::ring::{CellSet, RingModel, Run, Scenario, Scheduler, State};

use crate::{batches, every_ring, random_run, ring};

/// Every state that any requests lead to from `starts`, and the most grants at once on the way.
fn explore(ring: &RingModel, starts: Vec<State>) -> (HashSet<State>, usize) {
    let mut seen: HashSet<_> = starts.iter().cloned().collect();
    let (mut open, mut most_grants) = (starts, 0);
    while let Some(state) = open.pop() {
        for requests in 0..1 << ring.n() {
            let clock = ring.step(&state, &CellSet::from_words(ring.n(), &[requests]).into());
            most_grants = most_grants.max(clock.output.iter().filter(|&&grant| grant).count());
            open.extend(Some(ring.state_after(&clock)).filter(|next| seen.insert(next.clone())));
        }
    }
    (seen, most_grants)
}

fn most_grants_after_one_flip(design: &str, n: usize) -> usize {
    let ring = ring(design, n).with_arbiter().unwrap();
    let (healthy, _) = explore(&ring, vec![ring.power_on()]);
    let upsets = iproduct!(&healthy, 0..n, 0..ring.planes()).map(|(state, cell, plane)| {
        let mut state = state.clone();
        state.flip(cell, plane);
        state
    });
    explore(&ring, upsets.collect()).1
}

#[test]
fn no_single_flip_makes_the_three_bit_arbiter_grant_twice() {
    assert_eq!((2..=5).map(|n| most_grants_after_one_flip("three-bit", n)).collect_vec(), [1; 4]);
    assert!(most_grants_after_one_flip("dijkstra-k", 4) > 1);
}

#[test]
fn a_grant_lasts_as_long_as_its_request_and_reaches_everyone() {
    for ring in every_ring(5).filter(RingModel::is_arbiter) {
        let settled = {
            let mut run = Run::new(random_run(&ring, Scheduler::Synchronous, 4, 1000)).unwrap();
            while run.next_batch(&mut Default::default(), usize::MAX) {}
            run.state().clone()
        };
        let batch =
            &batches(&Scenario { start: settled, ..Scenario::new(ring.clone(), 1000) }, 1000)[0];
        let steps = (0..batch.steps)
            .map(|index| (batch.input(index)[0], *batch.frame(index).last().unwrap()));
        for ((_, grants), (requests, next_grants)) in steps.clone().tuple_windows() {
            assert!(grants.count_ones() <= 1);
            assert_eq!(grants & requests & !next_grants, 0, "{ring}");
        }
        assert_eq!(steps.fold(0, |served, (_, grants)| served | grants), 0b11111, "{ring}");
    }
}
