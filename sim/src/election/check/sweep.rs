//! Searches many rings on every core, and keeps the costliest or the first that fails.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;
use ringsmith_protocol::Variable;

use super::alike::Settled;
use super::cases::{Case, Ring};
use super::conditions::Conditions;
use super::stop::{Misuse, Reason, Stop};
use super::worker::{Costs, Stopped, Worker};
use crate::election::{ElectionError, Failure, Protocol, Scenario};
use crate::progress::Progress;

/// Rings are handed out in batches, so that the result is the same on any number of cores.
const BATCH: usize = 1024;

/// How a sweep ended.
pub(super) enum Swept {
    Elects(Costs),
    Fails(Case),
    Computes(Misuse),
}

/// The searches of one protocol.
pub(super) struct Sweeper<'a> {
    protocol: &'a Protocol,
    live: Vec<Vec<Variable>>,
}

impl<'a> Sweeper<'a> {
    pub fn new(protocol: &'a Protocol) -> Self {
        Self { protocol, live: protocol.program().live_variables() }
    }

    fn worker(&self, conditions: Conditions) -> Worker<'_> {
        Worker::new(self.protocol.program(), &self.live, conditions)
    }

    /// Searches each of `count` rings with each set of initiators, of which the first is everyone.
    /// Given `settled`, it skips each ring that is like an earlier one.
    pub fn sweep(
        &self,
        conditions: Conditions,
        (rings, count): (impl Iterator<Item = Ring>, usize),
        initiator_sets: &[u64],
        settled: Option<&Settled>,
    ) -> Result<Swept, ElectionError> {
        let progress = Progress::new(format!("checking N = {}", conditions.n), Some(count as u64));
        let sweep = Sweep { initiator_sets, settled, progress };
        let threads = 0..rayon::current_num_threads().min(count);
        let mut workers = threads.map(|_| self.worker(conditions)).collect_vec();
        let batches = rings.filter(|ring| sweep.needs(ring)).chunks(BATCH);
        let results = batches
            .into_iter()
            .flat_map(|batch| sweep.share_out(&batch.collect_vec(), &mut workers));
        let total = results.process_results(|costs| costs.reduce(Costs::or_worse));
        match total.map_err(|stopped| *stopped) {
            Ok(total) => Ok(Swept::Elects(total.expect("there is at least one ring"))),
            Err((case, Stop(reason))) => match *reason {
                Reason::Fails(_) => Ok(Swept::Fails(case)),
                Reason::Computes(misuse) => Ok(Swept::Computes(misuse)),
                Reason::Refused(error) => Err(error),
            },
        }
    }

    /// The case's longest run, or else one that fails, with its IDs as they are.
    pub fn witness(&self, case: &Case) -> Result<(Scenario, Option<Failure>), ElectionError> {
        let mut scenario = case.scenario(self.protocol);
        let worker = self.worker(Conditions { marks: 0, ..case.conditions });
        let failure = worker.witness(case, &mut scenario)?;
        Ok((scenario, failure))
    }
}

/// What the workers of a sweep share.
struct Sweep<'a> {
    initiator_sets: &'a [u64],
    settled: Option<&'a Settled>,
    progress: Progress,
}

impl Sweep<'_> {
    fn needs(&self, ring: &Ring) -> bool {
        !self.settled.is_some_and(|settled| settled.contains(&ring.ids))
    }

    /// The results of the rings that need a search, in order, at least up to the first that stops.
    fn share_out(&self, batch: &[Ring], workers: &mut [Worker]) -> Vec<Result<Costs, Stopped>> {
        let unclaimed = AtomicUsize::new(0);
        let claim = || {
            let index = unclaimed.fetch_add(1, Relaxed);
            Some(index).zip(batch.get(index))
        };
        let work = |worker: &mut Worker| {
            let needed = std::iter::from_fn(claim).filter(|(_, ring)| self.needs(ring));
            let found = needed.map(|(index, ring)| {
                let result = self.search(worker, ring);
                (index, result.inspect_err(|_| unclaimed.store(batch.len(), Relaxed)))
            });
            found.collect_vec()
        };
        let found: Vec<_> = workers.par_iter_mut().with_max_len(1).map(work).collect();
        found
            .into_iter()
            .kmerge_by(|one, other| one.0 < other.0)
            .map(|(_, result)| result)
            .collect()
    }

    fn search(&self, worker: &mut Worker, ring: &Ring) -> Result<Costs, Stopped> {
        let (costs, compared) = worker.search(ring, self.initiator_sets)?;
        self.progress.advance(self.settled.map_or(1, |settled| settled.add(&ring.ids, compared)));
        Ok(costs)
    }
}
