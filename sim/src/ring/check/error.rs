//! Why a search gave no verdict.

use super::cell_table::MAX_NEIGHBOURHOODS;
use super::{MAX_STATE_BITS, Measure};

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

/// An amount of memory, which prints as people say it, such as `1.50 GiB`. The page's build has
/// no `indicatif` to do that.
#[derive(Clone, Copy, Debug)]
struct HumanBytes(u64);

impl std::fmt::Display for HumanBytes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let power = self.0.max(1).ilog(1024);
        let unit = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize];
        let decimals = if power == 0 { 0 } else { 2 };
        write!(out, "{:.decimals$} {unit}", self.0 as f64 / 1024_f64.powi(power as i32))
    }
}
