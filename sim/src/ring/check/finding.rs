//! What comes of a search.

use super::chance;
use crate::ring::{Goal, Scenario};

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
    /// The worst case in the [`Measure`](super::Measure) asked for, if it does.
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
