//! A ring algorithm at one size, after it has been checked.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use crate::names::Names;
use crate::{Expr, Exprs, Interval, RuleFile};

/// Values for a file's parameters, by name.
pub type Params = BTreeMap<String, i64>;

/// Variables, rules, predicates and a goal. Parameters and `N` have been folded into constants.
#[derive(Clone, Debug)]
pub struct Algorithm {
    /// The text that it came from.
    pub file: RuleFile,
    /// The design's name.
    pub name: &'static str,
    /// The number of cells.
    pub n: usize,
    /// The parameters that were set from outside the file.
    pub overrides: Params,
    /// Every parameter and its value, in the order of the file.
    pub params: Vec<(&'static str, i64)>,
    /// The first `assume` that does not hold here.
    pub unmet_assumption: Option<String>,
    /// Every expression.
    pub exprs: Exprs,
    /// A cell's state.
    pub variables: Vec<Variable>,
    /// What a cell draws at each step.
    pub coins: Vec<Coin>,
    /// The values that the file has named.
    pub shorthands: Vec<Shorthand>,
    /// The guarded commands. A question has none.
    pub rules: Vec<Rule>,
    /// Whether a cell is enabled.
    pub enabled: Expr,
    /// Whether a cell holds a token.
    pub token: Option<Expr>,
    /// Each says whether a token is on its way to a cell.
    pub transits: Vec<Expr>,
    /// Whether a cell's token is a T-token, and not an F-token. Only pictures use it.
    pub kind: Option<Expr>,
    /// The legal states.
    pub legal: Legal,
    /// What must happen in them.
    pub goal: Goal,
    /// The ports, with `token` first.
    pub outputs: Vec<Output>,
    /// What rules may look like.
    pub question: Question,
    /// The names that are taken in hardware.
    pub names: Names,
}

/// One of a cell's variables. In hardware it is stored as a *code*: its distance from its lowest
/// value. A spare code reads as the lowest value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name in the file.
    pub name: &'static str,
    /// Its name in Verilog.
    pub register: &'static str,
    /// Its values.
    pub values: Interval,
    /// Where its code lies among a cell's bits.
    pub bits: Range<usize>,
    /// The value that it always has in the first cell, if any, and in the last.
    pub fixed: [Option<i64>; 2],
    /// For a synchronizer stage, the variable whose code it takes at each tick of its clock.
    pub follows: Option<Expr>,
}

/// A bool that each cell draws afresh at each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coin {
    /// Its name in the file.
    pub name: &'static str,
    /// Its name in Verilog.
    pub port: &'static str,
    /// It is true in this many of [`out_of`](Self::out_of) draws: in lowest terms, some and not all.
    pub times: u64,
    /// The denominator of its probability.
    pub out_of: u64,
}

/// A `let` about one cell.
#[derive(Clone, Copy, Debug)]
pub struct Shorthand {
    /// Its name in the file.
    pub name: &'static str,
    /// What it stands for.
    pub value: Expr,
}

/// A guarded command.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its name in the file.
    pub name: &'static str,
    /// The statement, on one line and without comments.
    pub text: String,
    /// When it applies.
    pub guard: Expr,
    /// The index of each variable that it assigns, and the new value.
    pub assignments: Vec<(usize, Expr)>,
}

/// A port with a value for each cell: unsigned, or in two's complement if it can be negative.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    /// Its name in the file.
    pub name: &'static str,
    /// Its name in Verilog.
    pub port: &'static str,
    /// Its value.
    pub value: Expr,
    /// The fewest bits that hold every value that it can take.
    pub bits: usize,
    /// Whether it can be negative.
    pub signed: bool,
}

/// Which states are legal.
#[derive(Clone, Copy, Debug)]
pub struct Legal {
    /// A condition on counts of cells.
    pub predicate: Expr,
    /// Whether it must also hold in every state that can follow.
    pub always: bool,
    /// Whether it says that there is exactly one token, held or in transit.
    pub is_one_token: bool,
}

/// What must happen in the legal states, besides that they are closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Some cell is enabled, and every run brings the token to every cell.
    Circulates,
    /// No cell is enabled.
    Silent,
    /// Some cell is enabled.
    Live,
    /// Nothing more.
    Closed,
}

/// The limits that a file sets on its rules, whether it has them or asks for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Question {
    /// `reads left`.
    pub reads_left: bool,
    /// `uniform`.
    pub uniform: bool,
    /// `token ?`, which makes the token [`Op::Sought`](crate::Op::Sought).
    pub seeks_token: bool,
}

impl Goal {
    /// Every goal.
    pub const ALL: [Self; 4] = [Self::Circulates, Self::Silent, Self::Live, Self::Closed];

    /// The word in a file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Circulates => "circulates",
            Self::Silent => "silent",
            Self::Live => "live",
            Self::Closed => "closed",
        }
    }

    /// Whether some cell must be enabled in every legal state.
    pub fn keeps_moving(self) -> bool {
        matches!(self, Self::Circulates | Self::Live)
    }
}

impl Variable {
    /// The number of codes in use.
    pub fn codes(&self) -> u32 {
        (self.values.high - self.values.low + 1) as u32
    }

    /// Whether its register can hold a code that is no value.
    pub fn has_spare_codes(&self) -> bool {
        u64::from(self.codes()) < 1 << self.bits.len()
    }

    /// The value that `code` reads as.
    pub fn value(&self, code: u32) -> i64 {
        self.values.low + i64::from(if code < self.codes() { code } else { 0 })
    }

    /// The code of `value`.
    pub fn code(&self, value: i64) -> u32 {
        (value - self.values.low) as u32
    }

    /// The value that it always has in this cell of `n`, if any.
    pub fn fixed_in(&self, cell: usize, n: usize) -> Option<i64> {
        self.fixed[0].filter(|_| cell == 0).or(self.fixed[1].filter(|_| cell == n - 1))
    }
}

impl Rule {
    /// What it assigns to the variable with this index.
    pub fn assigns(&self, variable: usize) -> Option<Expr> {
        self.assignments.iter().find(|(target, _)| *target == variable).map(|&(_, value)| value)
    }
}

impl Algorithm {
    /// The flip-flops in a cell.
    pub fn bits(&self) -> usize {
        self.variables.last().map_or(0, |last| last.bits.end)
    }

    /// Whether each cell has a clock of its own, as it has once there is a synchronizer stage.
    pub fn has_own_clocks(&self) -> bool {
        self.variables.iter().any(|variable| variable.follows.is_some())
    }

    /// The value of a parameter.
    pub fn param(&self, name: &str) -> Option<i64> {
        self.params.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    /// The parameters, such as `K = 5, M = 2`.
    pub fn settings(&self) -> String {
        self.params.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        (&self.file, self.n, &self.params) == (&other.file, other.n, &other.params)
    }
}

impl Eq for Algorithm {}
