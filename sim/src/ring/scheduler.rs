//! Which cells may move together. Searches and proofs take every such choice, and runs draw one.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use ringsmith_gates::{Counter, Lanes};
use serde::{Deserialize, Serialize};

use crate::typed::{self, TypedError};

/// One cell's part in a step.
#[derive(Clone, Copy, Debug)]
pub struct Turn<L> {
    /// Whether it could do anything.
    pub active: L,
    /// Whether it is let do so. That means nothing unless it is active.
    pub picked: L,
}

/// Who moves in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Scheduler {
    /// Every enabled process.
    #[default]
    Synchronous,
    /// Exactly one enabled process.
    Central,
    /// Any non-empty set of enabled processes.
    Distributed,
}

impl Scheduler {
    /// Every scheduler.
    pub const ALL: [Self; 3] = [Self::Synchronous, Self::Central, Self::Distributed];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Synchronous => "synchronous",
            Self::Central => "central",
            Self::Distributed => "distributed",
        }
    }

    /// Whether it may pass over a cell that could move.
    pub fn lets_cells_wait(self) -> bool {
        match self {
            Self::Synchronous => false,
            Self::Central | Self::Distributed => true,
        }
    }

    /// Whether it may pick more than one cell.
    pub fn picks_several(self) -> bool {
        match self {
            Self::Central => false,
            Self::Synchronous | Self::Distributed => true,
        }
    }

    /// The lanes in which it may make this choice of cells. It always picks at least one.
    pub fn allows<L: Lanes>(self, cells: impl IntoIterator<Item = Turn<L>>) -> L {
        let (mut picked, mut passed_over) = (Counter::new(2), L::ZERO);
        for cell in cells {
            picked.add(cell.active & cell.picked);
            passed_over = passed_over | cell.active & !cell.picked;
        }
        picked.some()
            & (L::splat(self.picks_several()) | !picked.several())
            & (L::splat(self.lets_cells_wait()) | !passed_over)
    }

    /// Reads a list of schedulers, or `all`.
    pub fn list(text: &str) -> Result<Vec<Self>, TypedError> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::ALL.into());
        }
        let list: Vec<_> = typed::items(text).unique().map(str::parse).try_collect()?;
        if list.is_empty() { text.parse().map(|only| vec![only]) } else { Ok(list) }
    }
}

impl FromStr for Scheduler {
    type Err = TypedError;

    fn from_str(text: &str) -> Result<Self, TypedError> {
        typed::choice("scheduler", text, Self::ALL, |scheduler| scheduler.name())
    }
}

impl TryFrom<String> for Scheduler {
    type Error = TypedError;

    fn try_from(text: String) -> Result<Self, TypedError> {
        text.parse()
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}
