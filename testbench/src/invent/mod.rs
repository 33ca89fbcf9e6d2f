//! Finds rules that answer a question, or shows that there are none.
//!
//! Rules are a table from what a cell reads to its next value. A SAT solver proposes a table, and a
//! search through every state tries it at each size. A run that fails depends on a few entries
//! only, so it becomes a clause against every table that has those, under every renaming of the
//! values. That ends with a table that passes, or with clauses that cannot be satisfied.

mod clauses;
mod cover;
mod evidence;
mod polish;
mod pose;
mod proof;
mod puzzle;
mod refute;
mod search;
mod states;
mod wording;

use std::fmt;
use std::time::Duration;

use itertools::Itertools;
use ringsmith_sim::files::FileError;
use ringsmith_sim::ring::check::{self, CheckError, Measure};
use ringsmith_sim::ring::{RingError, RingModel, Scheduler};
use ringsmith_sim::rules::{Algorithm, Params, RuleFile};

pub use self::pose::MOST_VALUES;
pub use self::proof::Proof;
use self::search::{Answer, Search};
use self::wording::Wording;
use crate::limits::{Deadline, Stop};

/// Why a question got no verdict.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum InventError {
    #[error("no size was given")]
    NoSize,
    #[error("{0} has rules already; a question has no `rule`, and `check` judges a file that has")]
    HasRules(String),
    #[error(
        "a question cannot have {0}: the rules to be found are deterministic, on one clock, and free in every cell"
    )]
    Unsupported(&'static str),
    #[error(
        "a variable's range depends on N, and one set of rules must serve all sizes; fix it with `--param`, or give one size"
    )]
    RangesVary,
    #[error("a cell has {0} states, and a question may have {MOST_VALUES}")]
    TooManyValues(u64),
    #[error("N = {n} is too large: with {values} states a cell, the search reaches N = {largest}")]
    TooLarge { n: usize, values: u64, largest: usize },
    #[error(
        "`legal` counts {counts} different things, which is too many for a question at N = {n}"
    )]
    TooManyCounts { counts: usize, n: usize },
    #[error("`token` or `legal` divides by zero under some rules")]
    DividesByZero,
    #[error("{why} with no verdict: {status}")]
    Stopped { why: Stop, status: Status },
    #[error("the rules that were found cannot be read back: {0}")]
    Unreadable(#[from] RingError),
    #[error("the rules that were found could not be confirmed: {why}; they are:\n{text}")]
    Unconfirmed { why: CheckError, text: String },
    #[error(
        "`check` disagrees with the search at N = {n}, which is a fault in Ringsmith; the rules were:\n{text}"
    )]
    Contradicted { n: usize, text: String },
    #[error("cannot write the refutation to a temporary file: {0}")]
    Scratch(std::io::Error),
    #[error(transparent)]
    File(#[from] FileError),
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Status {
    /// The tables of rules that have been tried.
    pub tried: u64,
    /// The clauses that their failures gave.
    pub clauses: usize,
    /// The largest N at which one failed, having passed at all smaller sizes.
    pub furthest: usize,
    /// The worst case of the best answer so far, at the largest size.
    pub best_steps: Option<u32>,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} candidates tried, {} clauses learned", self.tried, self.clauses)?;
        match (self.best_steps, self.furthest) {
            (Some(steps), _) => write!(out, ", the best takes {steps} steps"),
            (None, 0) => Ok(()),
            (None, n) => write!(out, ", the best failed first at N = {n}"),
        }
    }
}

/// What to look for.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// Who moves in a step.
    pub scheduler: Scheduler,
    /// Whether to go on, for the least worst case at the largest size.
    pub fastest: bool,
    /// When to give up.
    pub time: Duration,
}

/// Rules that `check` has confirmed.
#[derive(Clone, Debug)]
pub struct Found {
    /// The rule file.
    pub text: String,
    /// How many rules it has.
    pub rules: usize,
    /// Each size, and its worst case in steps.
    pub worst_steps: Vec<(usize, u64)>,
}

/// What came of a search.
#[derive(Debug)]
pub struct Invention {
    /// The best answer, if there is any.
    pub found: Option<Found>,
    /// That there is none, or no faster one. A first answer needs none, nor does one of 0 steps.
    pub proof: Option<Proof>,
    /// Why the search for a faster answer ended early, if it did.
    pub stopped: Option<Stop>,
    /// Whether only rules whose moves disable their own cell were tried, which loses no answer.
    pub moves_disable_their_cell: bool,
    /// The work done.
    pub status: Status,
}

/// Answers `questions`, which are one file at each size, from the smallest. `report` is called for
/// each candidate.
pub fn invent(
    questions: &[Algorithm],
    request: Request,
    report: &mut dyn FnMut(Status),
) -> Result<Invention, InventError> {
    let deadline = Deadline::after(request.time);
    let puzzle = pose::puzzle(questions, request.scheduler)?;
    let mut search = Search::new(&puzzle, deadline);
    let mut best = None;
    let ending = loop {
        match search.next_answer(report) {
            Ok(Some(answer)) if request.fastest && answer.worst_at_largest() > 0 => {
                best = Some(answer)
            }
            Ok(Some(answer)) => {
                best = Some(answer);
                break Ok(None);
            }
            Ok(None) => break Proof::of(&search, &questions[0]).map(Some),
            Err(why) => break Err(InventError::Stopped { why, status: search.status }),
        }
    };
    let (proof, stopped) = match ending {
        Err(InventError::Stopped { why: Stop::Time, .. }) if best.is_some() => {
            (None, Some(Stop::Time))
        }
        ending => (ending?, None),
    };
    let found = best.map(|answer| {
        let wording = Wording::new(&puzzle, &questions[0]);
        let too_slow = request.fastest.then(|| answer.worst_at_largest() + 1);
        let answer = polish::polish(&search, &wording, answer, too_slow);
        let text = wording.file(&heading(questions, request.scheduler, &answer), &answer.table);
        confirm(text, questions, request.scheduler, &answer)
    });
    Ok(Invention {
        found: found.transpose()?,
        proof,
        stopped,
        moves_disable_their_cell: puzzle.may_rest_after_each_move(),
        status: search.status,
    })
}

/// The sizes of `questions`, such as `2..9` or `3, 5, 7`.
pub fn sizes(questions: &[Algorithm]) -> String {
    match questions {
        [low, _, .., high] if high.n - low.n + 1 == questions.len() => {
            format!("{}..{}", low.n, high.n)
        }
        _ => questions.iter().map(|question| question.n).join(", "),
    }
}

fn heading(questions: &[Algorithm], scheduler: Scheduler, answer: &Answer) -> String {
    format!(
        "// Found by `ringsmith invent`, for the {scheduler} scheduler and N = {}.\n\
         // There it stabilizes within {} steps. Other sizes and schedulers were not tried.\n",
        sizes(questions),
        answer.worst_steps.iter().max().unwrap_or(&0),
    )
}

/// Reads the text back, and has `check`, which shares no code with the search, find the same.
fn confirm(
    text: String,
    questions: &[Algorithm],
    scheduler: Scheduler,
    answer: &Answer,
) -> Result<Found, InventError> {
    let file = RuleFile::new("the rules that were found", &text);
    let (mut rules, mut worst_steps) = (0, Vec::new());
    for (&Algorithm { n, .. }, &steps) in questions.iter().zip(&answer.worst_steps) {
        let ring = RingModel::from_rules(&file, n, &Params::new())?;
        rules = ring.algorithm().rules.len();
        let finding = check::search(&ring, scheduler, Measure::Steps, check::DEFAULT_MEMORY)
            .map_err(|why| InventError::Unconfirmed { why, text: text.clone() })?;
        if finding.verdict.worst_steps() != Some(steps.into()) {
            return Err(InventError::Contradicted { n, text });
        }
        worst_steps.push((n, steps.into()));
    }
    Ok(Found { text, rules, worst_steps })
}
