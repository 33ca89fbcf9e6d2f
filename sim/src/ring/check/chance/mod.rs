//! Rings with coins: whether they stabilize with probability 1, and how soon.
//!
//! States are listed one by one, up to the symmetries that the cell's tables turn out to have.
//! Whether the ring stabilizes depends only on which steps are possible, so no rounding touches the
//! verdict. Expected times are then estimated in floating point, bounded by how well they meet
//! their own equations, and solved again in whole numbers where that is affordable.

mod exact;
mod gmres;
mod lifting;
mod matrix;
mod orbits;
mod process;
mod safety;
mod solve;
mod symmetry;
mod trie;
mod witness;

use std::fmt;

pub use self::exact::Fraction;
use self::orbits::Orbits;
use self::process::Process;
use self::witness::Path;
use super::{CheckError, DEFAULT_MEMORY, Finding, Measure, Verdict};
use crate::progress::{self, Progress};
use crate::ring::{RingModel, Scheduler, State};

/// The largest relative error with which an expected time is given.
pub const MAX_ERROR: f64 = 1e-6;
/// The most steps for which the probability of recovery is listed.
pub const MAX_WITHIN: u64 = 1_000_000;

/// What to work out beside the expected time, and with how much memory.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The bytes allowed.
    pub memory: u64,
    /// The number of steps up to which the probability of recovery is wanted.
    pub within: Option<u64>,
    /// Whether to try for the exact fraction.
    pub exact: bool,
    /// The seed of the coins in the witness of a ring that stabilizes.
    pub seed: u64,
    /// A start whose own expected steps are wanted.
    pub start: Option<&'a State>,
}

impl Default for Request<'_> {
    fn default() -> Self {
        Self { memory: DEFAULT_MEMORY, within: None, exact: true, seed: 0, start: None }
    }
}

/// How soon a ring reaches a legal state, from the worst start and under the worst scheduler.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The expected number of steps.
    pub steps: f64,
    /// The true value differs from it by at most this share, which is at most [`MAX_ERROR`].
    pub error: f64,
    /// The true value, if it was affordable.
    pub exact: Option<Fraction>,
    /// The expected steps when every flip-flop starts at random, within [`MAX_ERROR`] if known.
    pub from_random: Option<f64>,
    /// The same from the start of the [`Request`].
    pub from_start: Option<f64>,
    /// Entry `k` is the probability of a legal state within `k` steps. Each has its own worst
    /// start and scheduler.
    pub recovered: Vec<f64>,
    /// The classes of states that no symmetry tells apart.
    pub classes: usize,
    /// The symmetries that were found, in words.
    pub symmetries: Vec<&'static str>,
}

/// Expected steps to seven significant digits.
pub fn rounded(steps: f64) -> String {
    let whole_digits = steps.max(1.0).log10() as usize + 1;
    format!("{steps:.*}", 7usize.saturating_sub(whole_digits))
}

impl fmt::Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST_FRACTION: usize = 60;
        let rounded = rounded(self.steps);
        match self.exact.as_ref().map(Fraction::to_string) {
            Some(exact) if !exact.contains('/') => write!(out, "exactly {exact} steps"),
            Some(exact) if exact.len() <= LONGEST_FRACTION => {
                write!(out, "{rounded} steps, exactly {exact}")
            }
            Some(_) => write!(out, "{rounded} steps, rounded from a long exact fraction"),
            None => write!(out, "{rounded} steps, to within one part in a million"),
        }
    }
}

/// Searches every start, schedule and fall of the coins.
///
/// The witness of a ring that stabilizes is one run from the worst start under the worst scheduler.
///
/// ```
/// use ringsmith_sim::ring::check::chance::{Request, search};
/// use ringsmith_sim::ring::{Params, RingModel, RuleFile, Scheduler};
///
/// let text = "ring pass  var x : bool  coin c  token x == left.x
///     rule move: true -> x := token ? c : left.x";
/// let ring = RingModel::from_rules(&RuleFile::new("pass.ring", text), 7, &Params::new())?;
/// let expected = search(&ring, Scheduler::Synchronous, Request::default())?.expected.unwrap();
/// assert_eq!(expected.exact.unwrap().to_string(), "48/7");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn search(
    ring: &RingModel,
    scheduler: Scheduler,
    request: Request,
) -> Result<Finding, CheckError> {
    let (whole, ring) = (ring, &ring.unprotected());
    let mut budget = Budget::new(ring, request.memory);
    let progress = Progress::new(format!("searching the {ring}"), None);
    let process = Process::new(ring, scheduler, &mut budget)?;
    let orbits = Orbits::new(&process, &mut budget)?;
    let finding = |verdict, path: Path, expected| Finding {
        verdict,
        worst: None,
        expected,
        states: 1 << ring.state_bits().count(),
        witness: path.scenario(&process).on(whole),
    };
    let mut matrix = match safety::decide(&process, &orbits, &mut budget)? {
        Ok(matrix) => matrix,
        Err((verdict, path)) => return Ok(finding(verdict, path, None)),
    };

    let estimate = solve::expected_steps(&mut matrix, budget.left(), &progress)?;
    let is_close = estimate.error <= MAX_ERROR / 2.0;
    let exact = (request.exact || !is_close)
        .then(|| exact::worst(&process, &orbits, &matrix, &estimate))
        .flatten();
    ensure_running()?;
    let (worst, steps, error) = match &exact {
        Some((worst, fraction)) => (*worst, fraction.to_f64(), f64::EPSILON),
        None if is_close => (estimate.worst(), estimate.steps[estimate.worst()], estimate.error),
        None => return Err(CheckError::Imprecise { ring: ring.to_string() }),
    };
    let start = request.start.map(|start| whole.votes(start));
    let steps_from = |point| estimate.steps[orbits.of(point)];
    let expected = Expectation {
        steps,
        error,
        exact: exact.map(|(_, fraction)| fraction),
        from_random: is_close.then(|| process.mean_of_random_starts(&steps_from)),
        from_start: start.filter(|_| is_close).map(|it| steps_from(process.point_of(&it))),
        recovered: request.within.map_or(Ok(Vec::new()), |k| solve::recovered(&mut matrix, k))?,
        classes: orbits.len(),
        symmetries: orbits.symmetries.names(),
    };
    let run = Path::sample(&process, &orbits, &matrix, &estimate, worst, request.seed);
    Ok(finding(Verdict::StabilizesAlmostSurely, run, Some(expected)))
}

/// The verdict of [`search`] alone, which is quicker.
pub fn decide(ring: &RingModel, scheduler: Scheduler, memory: u64) -> Result<Verdict, CheckError> {
    let ring = &ring.unprotected();
    let mut budget = Budget::new(ring, memory);
    let process = Process::new(ring, scheduler, &mut budget)?;
    let orbits = Orbits::new(&process, &mut budget)?;
    let failure = safety::decide(&process, &orbits, &mut budget)?.err();
    Ok(failure.map_or(Verdict::StabilizesAlmostSurely, |(verdict, _)| verdict))
}

/// Refuses at once a ring whose states cannot even be listed in `memory`.
pub(super) fn ensure_fits(
    ring: &RingModel,
    measure: Measure,
    memory: u64,
) -> Result<(), CheckError> {
    if measure != Measure::Steps {
        return Err(CheckError::MeasureWithCoins(measure));
    }
    let ring = &ring.unprotected();
    let mut budget = Budget::new(ring, memory);
    let process = Process::new(ring, Scheduler::default(), &mut budget)?;
    budget.take(Orbits::index_bytes(&process))
}

/// The memory that is spoken for. Each large table is counted before it is made.
struct Budget<'a> {
    ring: &'a RingModel,
    limit: u64,
    taken: u64,
}

impl<'a> Budget<'a> {
    fn new(ring: &'a RingModel, limit: u64) -> Self {
        Self { ring, limit, taken: 0 }
    }

    fn left(&self) -> u64 {
        self.limit.saturating_sub(self.taken)
    }

    fn take(&mut self, bytes: u64) -> Result<(), CheckError> {
        self.taken = self.taken.saturating_add(bytes);
        if self.taken <= self.limit {
            return Ok(());
        }
        let ring = self.ring.to_string();
        Err(CheckError::WouldNotFitWithCoins { ring, needed: self.taken, limit: self.limit })
    }
}

fn ensure_running() -> Result<(), CheckError> {
    if progress::interrupted() { Err(CheckError::Interrupted) } else { Ok(()) }
}
