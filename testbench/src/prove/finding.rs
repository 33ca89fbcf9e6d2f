//! What can be proved, and what comes of trying.

use std::fmt;

use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{RingModel, Scheduler};
use serde::Serialize;

use super::search::Longest;
use super::trace::Trace;
use crate::limits::Stop;

/// A claim about every run from every state of the flip-flops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// In a protected ring, one upset changes no output and is gone a clock later.
    Masking,
    /// A reset leads to a legal state.
    Reset,
    /// A cell moves only when its own `go`, and its own clock, let it.
    Control,
    /// Something moves whenever an enabled cell is picked.
    Response,
    /// In a legal state, at most one `token` or `grant` is high.
    Exclusion,
    /// In a legal state, the outputs are what the rule makes of the flip-flops.
    Outputs,
    /// In a legal state, some cell is enabled.
    Liveness,
    /// In a legal state, none is.
    Silence,
    /// A legal state leads only to legal states.
    Closure,
    /// In a legal state, a grant needs a request and lasts for as long as that does.
    Tenure,
    /// From a legal state, the token keeps coming to every cell.
    Circulation,
    /// From a legal state, each cell gets the token, or its grant, within a bound.
    Wait,
    /// From a legal state, only so many grants go to others while a request waits.
    Overtaking,
    /// After power-on, no single flipped flip-flop leads to two grants at once.
    UpsetSafety,
    /// Every run reaches a legal state within a bound.
    Convergence,
}

impl Property {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Masking => "masking",
            Self::Reset => "reset",
            Self::Control => "control",
            Self::Response => "response",
            Self::Overtaking => "overtaking",
            Self::Exclusion => "exclusion",
            Self::Outputs => "outputs",
            Self::Liveness => "liveness",
            Self::Silence => "silence",
            Self::Closure => "closure",
            Self::Tenure => "tenure",
            Self::Circulation => "circulation",
            Self::Wait => "wait",
            Self::UpsetSafety => "upset-safety",
            Self::Convergence => "convergence",
        }
    }

    /// The claim in words. `bound` is the figure for a property that has one.
    pub fn claim(self, ring: &RingModel, bound: Option<u64>) -> String {
        let unit = ring.driver(Scheduler::default()).unit();
        let within = match bound {
            Some(1) => format!("within 1 {unit}"),
            Some(bound) => format!("within {bound} {unit}s"),
            None if !ring.algorithm().coins.is_empty() => "with probability 1".to_owned(),
            None => "in bounded time".to_owned(),
        };
        match self {
            Self::Masking => {
                "one upset changes no output but `upset`, and is gone after the next edge".into()
            }
            Self::Reset => "a reset leads to a legal state".into(),
            Self::Control => "a cell moves only while its go is high".into(),
            Self::Response => "the ring moves when an enabled cell gets go".into(),
            Self::Overtaking => match bound {
                Some(bound) => format!("a request waits through at most {bound} other grant(s)"),
                None => "a request waits through only so many other grants".into(),
            },
            Self::Exclusion => format!("a legal state has at most one {}", ring.output_name()),
            Self::Outputs => "the outputs show a legal state as the rule says".into(),
            Self::Liveness => "some cell can move in a legal state".into(),
            Self::Silence => "no cell moves in a legal state".into(),
            Self::Closure => "a legal state stays legal".into(),
            Self::Tenure => "a grant lasts exactly as long as its request".into(),
            Self::Circulation => "the token keeps coming to every cell".into(),
            Self::Wait if ring.is_arbiter() => format!("a request is granted {within}"),
            Self::Wait => format!("a cell gets the token {within}"),
            Self::UpsetSafety => "no single upset after power-on causes two grants".into(),
            Self::Convergence => format!("every state becomes legal {within}"),
        }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

/// What a counterexample shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
pub enum Flaw {
    #[error("the state changes although every go is low")]
    MovesWithoutGo,
    #[error("cell {0} can move without its own go or its own clock")]
    MovesUnbidden(usize),
    #[error("nothing moves although cell {0} is enabled and has go")]
    IgnoresGo(usize),
    #[error("a reset can leave an illegal state")]
    IllegalAfterReset,
    #[error("in a legal state, an output is not what the rule says")]
    WrongOutput,
    #[error("a cell moves in a legal state")]
    KeepsMoving,
    #[error("no cell can move in a legal state")]
    Stops,
    #[error("two outputs are high in a legal state")]
    TwoHolders,
    #[error("a step leads from a legal state to an illegal one")]
    LeavesLegalStates,
    #[error("the token is frozen: no cell can move in a legal state")]
    FrozenToken,
    #[error("a run can loop for ever without serving cell {0}")]
    Starves(usize),
    #[error("no cell can move in an illegal state")]
    DeadEnd,
    #[error("a run can loop for ever among illegal states")]
    NeverLegal,
    #[error("a cell has a grant that it did not request")]
    GrantWithoutRequest,
    #[error("cell {0} loses its grant while it still requests")]
    GrantWithdrawn(usize),
    #[error("two grants are high at once, after at most one upset")]
    DoubleGrantAfterUpset,
}

/// The answer about one [`Property`].
#[derive(Clone, Debug)]
pub enum Outcome {
    /// It is proved.
    Holds,
    /// It is proved with this bound. Unless that is 0, the run shows that no smaller one holds.
    Bounded(u64, Option<Trace>),
    /// It is false, as the run shows.
    Refuted(Flaw, Trace),
}

impl Outcome {
    pub(super) fn unless(flaw: Flaw, counterexample: Option<Trace>) -> Self {
        counterexample.map_or(Self::Holds, |trace| Self::Refuted(flaw, trace))
    }

    pub(super) fn of(longest: Longest, flaw: Flaw) -> Self {
        match longest {
            Longest::Finite(steps, witness) => Self::Bounded(steps, witness),
            Longest::Endless(trace) => Self::Refuted(flaw, trace),
        }
    }

    /// The worst of the waits of the cells, which come in order.
    pub(super) fn longest_wait(
        waits: impl Iterator<Item = Result<Longest, Stop>>,
    ) -> Result<Self, Stop> {
        let mut worst = Self::Bounded(0, None);
        for (cell, wait) in waits.enumerate() {
            match Self::of(wait?, Flaw::Starves(cell)) {
                refuted @ Self::Refuted(..) => return Ok(refuted),
                wait if wait.bound() > worst.bound() => worst = wait,
                _ => {}
            }
        }
        Ok(worst)
    }

    /// The least bound that holds, for a proved property that has one.
    pub fn bound(&self) -> Option<u64> {
        match self {
            Self::Bounded(bound, _) => Some(*bound),
            Self::Holds | Self::Refuted(..) => None,
        }
    }

    /// The counterexample, or the run that reaches the bound.
    pub fn trace(&self) -> Option<&Trace> {
        match self {
            Self::Holds => None,
            Self::Bounded(_, witness) => witness.as_ref(),
            Self::Refuted(_, trace) => Some(trace),
        }
    }
}

/// The properties that were decided, in order. A refuted one is the last.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub(super) decided: Vec<(Property, Outcome)>,
    /// What they take for granted.
    pub assumptions: Assumptions,
}

impl Findings {
    /// Each property with its outcome.
    pub fn iter(&self) -> impl Iterator<Item = (Property, &Outcome)> {
        self.decided.iter().map(|(property, outcome)| (*property, outcome))
    }

    /// The outcome for `property`, if it was decided.
    pub fn get(&self, property: Property) -> Option<&Outcome> {
        self.iter().find(|&(decided, _)| decided == property).map(|(_, outcome)| outcome)
    }

    /// The proved bound of `property`.
    pub fn bound(&self, property: Property) -> Option<u64> {
        self.get(property)?.bound()
    }

    /// The property that is false, if one is.
    pub fn refutation(&self) -> Option<(Property, Flaw, &Trace)> {
        match self.decided.last()? {
            (property, Outcome::Refuted(flaw, trace)) => Some((*property, *flaw, trace)),
            _ => None,
        }
    }
}
