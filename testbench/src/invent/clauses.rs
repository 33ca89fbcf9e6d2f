//! Tables as the variables of a SAT problem.

use cadical_sys::{CaDiCal, Status};
use itertools::Itertools;

use super::evidence::Fact;
use super::puzzle::{Puzzle, Shape, Table, Value, View};
use crate::limits::{Deadline, Stop};

/// Literals as in DIMACS.
pub type Clause = Vec<i32>;

/// A variable for each entry and next value, and then, for `token ?`, one for each entry.
#[derive(Clone, Copy)]
pub struct Encoding {
    shape: Shape,
    finds_token: bool,
}

impl Encoding {
    pub fn of(puzzle: &Puzzle) -> Self {
        Self { shape: puzzle.shape, finds_token: puzzle.finds_token }
    }

    fn values(self) -> std::ops::Range<Value> {
        0..self.shape.values as Value
    }

    /// What each variable means, in order.
    pub fn variables(self) -> impl Iterator<Item = Fact> {
        let entries = 0..self.shape.entries();
        let tokens = entries.clone().filter(move |_| self.finds_token);
        let moves = entries.cartesian_product(self.values());
        let moves = moves.map(|(entry, value)| Fact::Becomes(entry, value));
        moves.chain(tokens.map(|entry| Fact::Token(entry, true)))
    }

    pub fn literal(self, fact: Fact) -> i32 {
        let Shape { values, .. } = self.shape;
        match fact {
            Fact::Becomes(entry, value) => (entry * values + usize::from(value) + 1) as i32,
            Fact::Enabled(entry) => -self.literal(Fact::Becomes(entry, self.shape.view(entry).own)),
            Fact::Token(entry, true) => (self.shape.entries() * values + entry + 1) as i32,
            Fact::Token(entry, false) => -self.literal(Fact::Token(entry, true)),
        }
    }

    pub fn not_all(self, facts: impl IntoIterator<Item = Fact>) -> Clause {
        facts.into_iter().map(|fact| -self.literal(fact)).sorted_unstable().collect()
    }

    /// Each entry has exactly one next value.
    pub fn one_next_value(self) -> impl Iterator<Item = Clause> {
        (0..self.shape.entries()).flat_map(move |entry| {
            let facts = self.values().map(move |value| Fact::Becomes(entry, value));
            let some = facts.clone().map(|fact| self.literal(fact)).collect();
            facts.tuple_combinations().map(move |(a, b)| self.not_all([a, b])).chain([some])
        })
    }

    /// No move leaves its own cell enabled. See [`Puzzle::may_rest_after_each_move`].
    pub fn rest_after_each_move(self) -> impl Iterator<Item = Clause> {
        let moves = self.shape.views().cartesian_product(self.values());
        moves.filter(|(view, value)| view.own != *value).map(move |(view, own)| {
            let [before, after] = [view, View { own, ..view }].map(|view| self.shape.entry(view));
            self.not_all([Fact::Becomes(before, own), Fact::Enabled(after)])
        })
    }
}

/// Proposes tables that break none of its clauses.
pub struct Proposer {
    engine: CaDiCal,
    encoding: Encoding,
    deadline: Deadline,
}

impl Proposer {
    pub fn new(mut engine: CaDiCal, encoding: Encoding, deadline: Deadline) -> Self {
        engine.connect_terminator(deadline);
        engine.declare_more_variables(encoding.variables().count() as i32);
        Self { engine, encoding, deadline }
    }

    pub fn add(&mut self, clause: &[i32]) {
        clause.iter().chain(&[0]).for_each(|&literal| self.engine.add(literal));
    }

    pub fn propose(&mut self) -> Result<Option<Table>, Stop> {
        match self.engine.solve() {
            Status::SATISFIABLE => Ok(Some(self.table())),
            Status::UNSATISFIABLE => Ok(None),
            Status::UNKNOWN => Err(self.deadline.reached().unwrap_or(Stop::Time)),
        }
    }

    fn table(&mut self) -> Table {
        let entries = self.encoding.shape.entries();
        let mut table = Table { next: vec![0; entries], token: vec![false; entries] };
        let variables = self.encoding.variables().zip(1..);
        for (fact, _) in variables.filter(|&(_, variable)| self.engine.val(variable) > 0) {
            match fact {
                Fact::Becomes(entry, value) => table.next[entry] = value,
                Fact::Token(entry, holds) => table.token[entry] = holds,
                Fact::Enabled(_) => unreachable!("it is no variable of its own"),
            }
        }
        table
    }

    pub fn into_engine(self) -> CaDiCal {
        self.engine
    }
}
