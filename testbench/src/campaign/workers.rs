//! Shares scenarios out among the threads of rayon's pool.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use ringsmith_sim::progress::{self, Progress};

use super::{CampaignError, Tally};

/// What one thread keeps from batch to batch.
pub(super) trait Worker {
    /// Runs scenarios that lie between two multiples of the batch size.
    fn run(&mut self, scenarios: Range<u64>) -> Result<(), CampaignError>;

    fn into_tally(self) -> Tally;
}

/// Runs `scenarios` in batches, on a worker for each thread. A thread claims `batches_per_claim`
/// batches at a time, so that short ones do not all meet at the counter.
pub(super) fn share_out<W: Worker>(
    scenarios: Range<u64>,
    batch: u64,
    batches_per_claim: u64,
    worker: impl Fn() -> W + Sync,
) -> Result<Tally, CampaignError> {
    let progress = Progress::new("running scenarios", Some(scenarios.end - scenarios.start));
    let claim = batch * batches_per_claim;
    let unclaimed = AtomicU64::new(scenarios.start - scenarios.start % batch);
    let abandoned = AtomicBool::new(false);
    let clip =
        |start: u64, length: u64| start.max(scenarios.start)..(start + length).min(scenarios.end);
    let work = || {
        let mut worker = worker();
        while !abandoned.load(Ordering::Relaxed) {
            let first = unclaimed.fetch_add(claim, Ordering::Relaxed);
            let claimed = clip(first, claim);
            if claimed.is_empty() {
                break;
            }
            for start in (first..claimed.end).step_by(batch as usize) {
                poll_interrupt()?;
                worker.run(clip(start, batch))?;
            }
            progress.advance(claimed.end - claimed.start);
        }
        Ok(worker.into_tally())
    };
    let tallies: Vec<Result<Tally, CampaignError>> =
        rayon::broadcast(|_| work().inspect_err(|_| abandoned.store(true, Ordering::Relaxed)));
    let mut total = Tally::default();
    for tally in tallies {
        total.absorb(&tally?);
    }
    Ok(total)
}

pub(super) fn poll_interrupt() -> Result<(), CampaignError> {
    if progress::interrupted() { Err(CampaignError::Interrupted) } else { Ok(()) }
}
