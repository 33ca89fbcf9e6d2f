//! Exhaustive search of every start and every schedule, for convergence, closure and circulation.
//!
//! The search works on whole sets of states, held as decision diagrams. The rules reach it as
//! tables made by running the model, so a new ring needs nothing here.

mod cell_table;
mod relation;
mod search;
mod sets;

use std::ops::RangeInclusive;

use indicatif::HumanBytes;

use self::cell_table::CellTables;
use self::search::{Path, Search};
use super::{CellSet, RingModel, Scenario, Scheduler, Stimulus};

/// The memory that [`check`] allows a search, in bytes.
pub const DEFAULT_MEMORY: u64 = 1 << 30;
/// The most flip-flops in a ring that can be searched, whatever the memory.
pub const MAX_STATE_BITS: usize = 63;

/// Rings up to this size are searched without sizing the job first.
const SMALL_STATE_BITS: usize = 24;
/// The smaller searches that an estimate is based on. The largest takes under a second.
const TRIAL_BYTES: RangeInclusive<u64> = 1 << 20..=32 << 20;

/// What the search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Convergence, closure and circulation all hold.
    Stabilizes {
        /// The most steps to the first legal state.
        worst_steps: u64,
    },
    /// Some run cycles through illegal states for ever.
    NeverLegal,
    /// Some step leads from a legal state to an illegal one.
    LeavesLegal,
    /// Some legal run cycles for ever without the token reaching a cell.
    Starves {
        /// That cell.
        cell: usize,
    },
    /// In some state no cell can move.
    Deadlocks,
}

impl Verdict {
    /// `stabilizes`, `diverges` or `deadlocks`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stabilizes { .. } => "stabilizes",
            Self::NeverLegal | Self::LeavesLegal | Self::Starves { .. } => "diverges",
            Self::Deadlocks => "deadlocks",
        }
    }

    /// The most steps to the first legal state, if the ring stabilizes.
    pub fn worst_steps(self) -> Option<u64> {
        match self {
            Self::Stabilizes { worst_steps } => Some(worst_steps),
            _ => None,
        }
    }

    /// Whether the witness ends in the state where it began.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::NeverLegal | Self::Starves { .. })
    }
}

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Whether the ring stabilizes.
    pub verdict: Verdict,
    /// The states covered: all contents of the flip-flops, spare codes included.
    pub states: u64,
    /// The slowest run, one turn of the loop, or the steps into the dead end.
    pub witness: Scenario,
}

/// Why a search gave no verdict.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum CheckError {
    /// It is past what any amount of memory allows.
    #[error(
        "the {ring} has 2^{bits} states, and a search takes at most 2^{MAX_STATE_BITS}, with 64 \
         states a cell; `ringsmith prove` reaches larger rings"
    )]
    TooLarge {
        /// The ring, in words.
        ring: String,
        /// Its flip-flops.
        bits: usize,
    },
    /// It would not fit in the memory allowed.
    #[error(
        "the {ring} has 2^{bits} states, and searching them needs an estimated {} of memory, past \
         the limit of {}; raise that with `check --memory`, or use `ringsmith prove`",
        HumanBytes(*estimate), HumanBytes(*limit)
    )]
    WouldNotFit {
        /// The ring, in words.
        ring: String,
        /// Its flip-flops.
        bits: usize,
        /// The bytes needed, going by smaller rings.
        estimate: u64,
        /// The bytes allowed.
        limit: u64,
    },
    /// It outgrew the memory allowed after all.
    #[error(
        "the search outgrew its {} of memory; raise that with `check --memory`, or use \
         `ringsmith prove`", HumanBytes(*limit)
    )]
    OutOfMemory {
        /// The bytes allowed.
        limit: u64,
    },
    /// An arbiter's recovery depends on its clients, which the search does not model.
    #[error(
        "an arbiter cannot be searched; check the bare ring, or use `ringsmith prove --arbiter`"
    )]
    Arbiter,
    /// The user stopped it.
    #[error("interrupted")]
    Interrupted,
}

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
    ensure_fits(ring, scheduler, memory)?;
    search(ring, scheduler, memory)
}

/// Like [`check_within`], for a ring no larger than one that has passed [`ensure_fits`].
pub fn search(ring: &RingModel, scheduler: Scheduler, memory: u64) -> Result<Finding, CheckError> {
    ensure_supported(ring)?;
    let (verdict, path) = Search::new(ring, scheduler, memory).run()?;
    Ok(Finding {
        verdict,
        states: 1 << ring.state_bits().count(),
        witness: witness(ring, scheduler, &path),
    })
}

/// Refuses a search that cannot fit, by searching smaller rings and following their growth.
pub fn ensure_fits(ring: &RingModel, scheduler: Scheduler, memory: u64) -> Result<(), CheckError> {
    ensure_supported(ring)?;
    let bits = ring.state_bits().count();
    if bits <= SMALL_STATE_BITS {
        return Ok(());
    }
    let mut needs = Vec::new();
    for n in 2..ring.n() {
        let mut trial = Search::new(&ring.resized(n), scheduler, DEFAULT_MEMORY);
        trial.run()?;
        needs.push(trial.bytes() as f64);
        if n == 2 || trial.bytes() < *TRIAL_BYTES.start() {
            continue;
        }
        // Odd and even sizes grow differently, so the rate spans two where it can.
        let last = needs.len() - 1;
        let span = last.min(2);
        let rate = (needs[last] / needs[last - span]).powf(1.0 / span as f64);
        let estimate = (needs[last] * rate.powi((ring.n() - n) as i32)) as u64;
        if estimate <= memory {
            break;
        }
        // The rate falls as rings grow, so a larger trial may yet show that the search fits.
        if needs[last] * rate > *TRIAL_BYTES.end() as f64 {
            let ring = ring.to_string();
            return Err(CheckError::WouldNotFit { ring, bits, estimate, limit: memory });
        }
    }
    Ok(())
}

fn ensure_supported(ring: &RingModel) -> Result<(), CheckError> {
    let bits = ring.state_bits().count();
    if ring.is_arbiter() {
        return Err(CheckError::Arbiter);
    }
    if bits > MAX_STATE_BITS || !CellTables::can_hold(ring) {
        return Err(CheckError::TooLarge { ring: ring.to_string(), bits });
    }
    Ok(())
}

fn witness(ring: &RingModel, scheduler: Scheduler, path: &Path) -> Scenario {
    let n = ring.n();
    let state = |values: &[u8]| ring.state_from_fn(|cell, plane| values[cell] >> plane & 1 == 1);
    let stimulus = |pair: &[Vec<u8>]| {
        let (old, new) = (&pair[0], &pair[1]);
        let changed = CellSet::from_fn(n, |cell| old[cell] != new[cell]);
        let waiting = ring.state_after(&ring.step(&state(old), &CellSet::empty(n).into()));
        let moved = |cell| waiting.value(cell, 0..ring.planes()) != u32::from(new[cell]);
        Stimulus {
            input: CellSet::from_fn(n, |cell| changed.contains(cell) && moved(cell)),
            ticks: ring.has_own_clocks().then_some(changed),
        }
    };
    let schedule = match scheduler {
        Scheduler::Synchronous => Vec::new(),
        _ => path.windows(2).map(stimulus).collect(),
    };
    let steps = path.len() as u64 - 1;
    Scenario { start: state(&path[0]), schedule, scheduler, ..Scenario::new(ring.clone(), steps) }
}
