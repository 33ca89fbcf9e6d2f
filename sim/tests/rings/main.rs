//! The ring models, their runs, the exhaustive search and the views.

mod additions;
mod arbiter;
mod check;
mod lemmas;
mod live;
mod rule_files;
mod runs;
mod scenarios;
mod vectors;
mod views;

use ringsmith_sim::ring::view::{Moment, WHOLE_RUN};
use ringsmith_sim::ring::{Batch, CATALOGUE, RingModel, Run, Scenario, Scheduler};

fn ring(design: &str, n: usize) -> RingModel {
    RingModel::new(design, n, None).unwrap()
}

/// Every design that can have `n` cells, bare and as an arbiter where it can be one.
fn every_ring(n: usize) -> impl Iterator<Item = RingModel> {
    let bare = move || CATALOGUE.iter().filter_map(move |it| RingModel::new(it.name, n, None).ok());
    bare().chain(bare().filter_map(|ring| ring.with_arbiter().ok()))
}

/// Those of them that make no new token when a cell waits.
fn every_patient_ring(n: usize) -> impl Iterator<Item = RingModel> {
    every_ring(n).filter(|ring| ring.name() != "herman")
}

fn random_run(ring: &RingModel, scheduler: Scheduler, seed: u64, steps: u64) -> Scenario {
    Scenario {
        start: ring.random_state(seed),
        scheduler,
        seed,
        ..Scenario::new(ring.clone(), steps)
    }
}

fn batches(scenario: &Scenario, max_steps: usize) -> Vec<Batch> {
    let mut run = Run::new(scenario.clone()).unwrap();
    let mut batch = Batch::default();
    std::iter::from_fn(|| run.next_batch(&mut batch, max_steps).then(|| batch.clone())).collect()
}

/// Every state of a run, the last one included.
fn moments(scenario: &Scenario) -> Vec<Moment> {
    let batches = batches(scenario, usize::MAX);
    let steps =
        batches.iter().flat_map(|batch| Moment::of_batch(&scenario.ring, batch, &WHOLE_RUN));
    steps.chain(batches.last().map(|batch| Moment::after(&scenario.ring, batch))).collect()
}
