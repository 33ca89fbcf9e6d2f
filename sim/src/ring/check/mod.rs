//! Exhaustive search of every start and every schedule, for convergence, closure and the goal.
//!
//! The search works on whole sets of states, held as decision diagrams. The rules reach it as
//! tables made by running the model, so a new ring needs nothing here. Rings with coins go to
//! [`chance`].

mod cell_table;
pub mod chance;
mod differences;
mod error;
mod finding;
mod fit;
mod measure;
mod relation;
mod search;
mod sets;
mod space;

pub use self::error::CheckError;
pub use self::finding::{Finding, Verdict};
use self::fit::ensure_supported;
pub use self::fit::{MAX_STATE_BITS, ensure_fits};
pub use self::measure::Measure;
use self::search::Search;
use super::{CellSet, RingModel, Scenario, Scheduler, Stimulus};

/// The memory that [`check`] allows a search, in bytes.
pub const DEFAULT_MEMORY: u64 = 1 << 30;

/// Searches every start of `ring` and every schedule that `scheduler` allows.
///
/// ```
/// use ringsmith_sim::ring::{RingModel, Scheduler, check::check};
///
/// let finding = check(&RingModel::new("three-bit", 4, None)?, Scheduler::Central)?;
/// assert_eq!(finding.verdict.worst_steps(), Some(12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(ring: &RingModel, scheduler: Scheduler) -> Result<Finding, CheckError> {
    check_within(ring, scheduler, DEFAULT_MEMORY)
}

/// Like [`check`], with about `memory` bytes. A small allowance also keeps the search short.
pub fn check_within(
    ring: &RingModel,
    scheduler: Scheduler,
    memory: u64,
) -> Result<Finding, CheckError> {
    ensure_fits(ring, scheduler, Measure::Steps, memory)?;
    search(ring, scheduler, Measure::Steps, memory)
}

/// Like [`check_within`], in any measure, for a ring no larger than one that has passed [`ensure_fits`].
pub fn search(
    ring: &RingModel,
    scheduler: Scheduler,
    measure: Measure,
    memory: u64,
) -> Result<Finding, CheckError> {
    if !ring.algorithm().coins.is_empty() {
        chance::ensure_fits(ring, measure, memory)?;
        return chance::search(ring, scheduler, chance::Request { memory, ..Default::default() });
    }
    // Whatever its copies hold, the votes of a protected ring go on as the plain one does.
    let (whole, ring) = (ring, &ring.unprotected());
    ensure_supported(ring, memory)?;
    let mut search = Search::new(ring, scheduler, measure, memory);
    let (verdict, worst, path) = search.run()?;
    let path: Vec<_> = path.iter().map(|point| search.space.codes(point)).collect();
    Ok(Finding {
        verdict,
        worst,
        expected: None,
        states: 1 << ring.state_bits().count(),
        witness: witness(ring, scheduler, &path).on(whole),
    })
}

/// The run through these states, each given as the planes of every cell.
fn witness(ring: &RingModel, scheduler: Scheduler, path: &[Vec<u32>]) -> Scenario {
    let n = ring.n();
    let state = |codes: &[u32]| ring.state_from_fn(|cell, plane| codes[cell] >> plane & 1 == 1);
    let stimulus = |pair: &[Vec<u32>]| {
        let (old, new) = (&pair[0], &pair[1]);
        let changed = CellSet::from_fn(n, |cell| old[cell] != new[cell]);
        let waiting = ring.state_after(&ring.step(&state(old), &CellSet::empty(n).into()));
        let moved = |cell| waiting.value(cell, 0..ring.planes()) != new[cell];
        let input = CellSet::from_fn(n, |cell| changed.contains(cell) && moved(cell));
        Stimulus { ticks: ring.has_own_clocks().then_some(changed), ..input.into() }
    };
    let given = if scheduler.lets_cells_wait() { path } else { &[] };
    let (schedule, steps) = (given.windows(2).map(stimulus).collect(), path.len() as u64 - 1);
    Scenario { start: state(&path[0]), schedule, scheduler, ..Scenario::new(ring.clone(), steps) }
}
