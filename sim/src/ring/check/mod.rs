//! Exhaustive search of every start and every schedule, for convergence, closure and the goal.
//!
//! The search works on whole sets of states, held as decision diagrams. The rules reach it as
//! tables made by running the model, so a new ring needs nothing here. Rings with coins go to
//! [`chance`].

mod cell_table;
pub mod chance;
mod differences;
mod measure;
mod relation;
mod search;
mod sets;
mod space;

use std::ops::RangeInclusive;

use self::cell_table::{CellTables, MAX_NEIGHBOURHOODS};
pub use self::measure::Measure;
use self::search::Search;
use super::{CellSet, Goal, RingModel, Scenario, Scheduler, Stimulus};
use crate::bits::HumanBytes;

/// The memory that [`check`] allows a search, in bytes.
pub const DEFAULT_MEMORY: u64 = 1 << 30;
/// The most flip-flops in a ring that can be searched, whatever the memory.
pub const MAX_STATE_BITS: usize = 63;

/// Rings up to this size are searched without sizing the job first.
const SMALL_STATE_BITS: usize = 24;
/// The smaller searches that an estimate is based on. The largest takes under a second.
const TRIAL_BYTES: RangeInclusive<u64> = 256 << 10..=6 << 20;

/// What the search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Convergence, closure and the goal all hold.
    Stabilizes {
        /// The most steps to the first legal state.
        worst_steps: u64,
    },
    /// The same with probability 1, in a ring with coins.
    StabilizesAlmostSurely,
    /// Some run cycles through illegal states for ever.
    NeverLegal,
    /// Some step leads from a legal state to an illegal one.
    LeavesLegal,
    /// Some legal run cycles for ever without the token reaching a cell.
    Starves {
        /// That cell.
        cell: usize,
    },
    /// The goal is silence, and a cell is enabled in some legal state.
    Restless,
    /// In some state no cell can move, and one should.
    Deadlocks,
}

impl Verdict {
    /// `stabilizes`, `diverges` or `deadlocks`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stabilizes { .. } | Self::StabilizesAlmostSurely => "stabilizes",
            Self::NeverLegal | Self::LeavesLegal | Self::Starves { .. } | Self::Restless => {
                "diverges"
            }
            Self::Deadlocks => "deadlocks",
        }
    }

    /// Whether the ring stabilizes.
    pub fn stabilizes(self) -> bool {
        matches!(self, Self::Stabilizes { .. } | Self::StabilizesAlmostSurely)
    }

    /// The most steps to the first legal state, if the ring stabilizes and has no coins.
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
    /// The worst case in the [`Measure`] asked for, if it does.
    pub worst: Option<u64>,
    /// What takes its place in a ring with coins.
    pub expected: Option<chance::Expectation>,
    /// The states covered: all contents of the flip-flops, spare codes included.
    pub states: u64,
    /// The slowest run, one turn of the loop, or the steps into the dead end.
    pub witness: Scenario,
}

impl Finding {
    /// What holds, or else what the witness shows.
    pub fn moral(&self) -> String {
        let algorithm = self.witness.ring.algorithm();
        let again = match algorithm.coins.is_empty() {
            true => "so this can repeat for ever",
            false => "and no other fall of the coins would help",
        };
        let again = format!("Step {} is step 0 again, {again}", self.witness.steps);
        let holds = match algorithm.goal {
            Goal::Circulates => "Convergence, closure and circulation hold.",
            Goal::Silent => {
                "Convergence and closure hold, and no cell is enabled in a legal state."
            }
            Goal::Live => "Convergence and closure hold, and some cell is always enabled.",
            Goal::Closed => "Convergence and closure hold.",
        };
        match self.verdict {
            Verdict::Stabilizes { .. } => holds.into(),
            Verdict::StabilizesAlmostSurely => {
                format!("With probability 1: {}", holds.to_lowercase())
            }
            Verdict::NeverLegal if algorithm.legal.is_one_token => {
                format!("{again}:\nthe ring never gets down to one token.")
            }
            Verdict::NeverLegal => format!("{again}:\nthe ring never reaches a legal state."),
            Verdict::Starves { cell } => format!("{again}:\nthe token never reaches P{cell}."),
            Verdict::LeavesLegal => {
                "This step leads from a legal state to an illegal one, so closure fails.\n\
                If you mean the states in which the predicate holds for good, write `legal always`."
                    .into()
            }
            Verdict::Restless => {
                "The goal is silence, but this step is taken in a legal state.".into()
            }
            Verdict::Deadlocks => "In the last state no cell is enabled: a dead end.".into(),
        }
    }
}

/// Why a search gave no verdict.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum CheckError {
    /// It is past what any amount of memory allows.
    #[error(
        "the {ring} has 2^{bits} states, and a search takes at most 2^{MAX_STATE_BITS}, with 2^16 \
         values a cell and 2^{} ways for a cell and its neighbours to be; `ringsmith prove` \
         reaches larger rings", MAX_NEIGHBOURHOODS.ilog2()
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
    /// It has coins, and is past what any amount of memory allows.
    #[error(
        "the {ring} is too large: with coins a search takes only {limit}; `ringsmith campaign` \
         estimates the mean of a larger ring"
    )]
    TooLargeWithCoins {
        /// The ring, in words.
        ring: String,
        /// The limit that it is past.
        limit: &'static str,
    },
    /// It has coins, and would not fit in the memory allowed.
    #[error(
        "searching the {ring} needs {} of memory or more, past the limit of {}; raise that with \
         `check --memory`, or estimate the mean with `ringsmith campaign`",
        HumanBytes(*needed), HumanBytes(*limit)
    )]
    WouldNotFitWithCoins {
        /// The ring, in words.
        ring: String,
        /// The bytes needed so far.
        needed: u64,
        /// The bytes allowed.
        limit: u64,
    },
    /// It stabilizes so slowly that rounding hides how slowly.
    #[error(
        "the {ring} stabilizes with probability 1, but takes so many steps that their number \
         cannot be bounded to one part in a million; try fewer cells, or a coin that is less biased"
    )]
    Imprecise {
        /// The ring, in words.
        ring: String,
    },
    /// It has coins, and the measure is not steps.
    #[error("with coins the figure is the expected number of steps; leave out `--measure {0}`")]
    MeasureWithCoins(Measure),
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

/// Refuses a search that cannot fit, by searching smaller rings and following their growth.
pub fn ensure_fits(
    ring: &RingModel,
    scheduler: Scheduler,
    measure: Measure,
    memory: u64,
) -> Result<(), CheckError> {
    if !ring.algorithm().coins.is_empty() {
        return chance::ensure_fits(ring, measure, memory);
    }
    let ring = &ring.unprotected();
    ensure_supported(ring, memory)?;
    let (algorithm, bits) = (ring.algorithm(), ring.state_bits().count());
    if bits <= SMALL_STATE_BITS {
        return Ok(());
    }
    let params = algorithm.params.iter().map(|&(name, value)| (name.into(), value)).collect();
    let mut needs: Vec<(usize, f64)> = Vec::new();
    for smaller in
        (2..ring.n()).filter_map(|n| RingModel::from_rules(&algorithm.file, n, &params).ok())
    {
        if ensure_supported(&smaller, memory).is_err() {
            continue;
        }
        let mut trial = Search::new(&smaller, scheduler, measure, memory);
        trial.run()?;
        let (n, need) = (smaller.n(), trial.space.bytes() as f64);
        // Odd and even sizes grow differently, so the rate spans two where it can.
        let earlier = needs.get(needs.len().saturating_sub(2)).copied();
        needs.push((n, need));
        let Some((then, needed)) = earlier.filter(|_| trial.space.bytes() >= *TRIAL_BYTES.start())
        else {
            continue;
        };
        let rate = (need / needed).powf(1.0 / (n - then) as f64);
        let estimate = (need * rate.powi((ring.n() - n) as i32)) as u64;
        if estimate <= memory {
            break;
        }
        // The rate falls as rings grow, so a larger trial may yet show that the search fits.
        if need * rate > *TRIAL_BYTES.end() as f64 {
            let ring = ring.to_string();
            return Err(CheckError::WouldNotFit { ring, bits, estimate, limit: memory });
        }
    }
    Ok(())
}

fn ensure_supported(ring: &RingModel, memory: u64) -> Result<(), CheckError> {
    const BYTES_FOR_A_NEIGHBOURHOOD: u64 = 128;
    let bits = ring.state_bits().count();
    if ring.is_arbiter() {
        return Err(CheckError::Arbiter);
    }
    let Some(size) = (bits <= MAX_STATE_BITS).then(|| CellTables::size(ring)).flatten() else {
        return Err(CheckError::TooLarge { ring: ring.to_string(), bits });
    };
    let fits = size as u64 * BYTES_FOR_A_NEIGHBOURHOOD <= memory;
    if fits { Ok(()) } else { Err(CheckError::OutOfMemory { limit: memory }) }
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
