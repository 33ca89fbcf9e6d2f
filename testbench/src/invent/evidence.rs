//! A run that fails, and the few facts about the rules that it depends on.

use itertools::Itertools;
use ringsmith_sim::ring::Scheduler;
use serde::Serialize;

use super::puzzle::{Puzzle, Shape, Share, Size, Table, Value, View};

/// Something true of one entry of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// The next value is this. The cell's own value means that it is disabled.
    Becomes(usize, Value),
    Enabled(usize),
    Token(usize, bool),
}

impl Fact {
    pub fn renamed(self, shape: Shape, names: &[Value]) -> Self {
        let rename = |entry| shape.entry(shape.view(entry).renamed(names));
        match self {
            Self::Becomes(entry, value) => Self::Becomes(rename(entry), names[usize::from(value)]),
            Self::Enabled(entry) => Self::Enabled(rename(entry)),
            Self::Token(entry, holds) => Self::Token(rename(entry), holds),
        }
    }
}

/// What is wrong with a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "flaw")]
pub enum Flaw {
    /// No cell is enabled, though the state is illegal or the goal needs one.
    Stuck,
    /// A cell is enabled in a legal state, though the goal is `silent`.
    Restless,
    /// A legal state leads to an illegal one.
    Escapes,
    /// The run repeats a state, and can be illegal however often it has gone round.
    Loops,
    /// The run repeats a state, and this cell never holds the token.
    Starves { cell: usize },
    /// The run is still illegal after `steps - 1` steps.
    Slow { steps: u32 },
}

/// No table with all of `facts` is an answer, as `run` shows.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub flaw: Flaw,
    pub run: Vec<Vec<Value>>,
    pub facts: Vec<Fact>,
}

/// Collects the facts that a run of one table depends on. The fewer, the more tables it refutes.
#[derive(Clone)]
pub struct Evidence<'a> {
    puzzle: &'a Puzzle,
    size: &'a Size,
    table: &'a Table,
    facts: Vec<Fact>,
}

impl<'a> Evidence<'a> {
    pub fn new(puzzle: &'a Puzzle, size: &'a Size, table: &'a Table) -> Self {
        Self { puzzle, size, table, facts: Vec::new() }
    }

    pub fn weight(&self) -> usize {
        self.facts.len()
    }

    pub fn against(mut self, flaw: Flaw, run: Vec<Vec<Value>>) -> Counterexample {
        self.facts.sort_unstable();
        Counterexample { flaw, run, facts: self.facts }
    }

    fn knows(&self, fact: Fact) -> bool {
        self.facts.contains(&fact)
            || matches!(fact, Fact::Enabled(entry) if self.facts.contains(&self.next(entry)))
    }

    fn add(&mut self, fact: Fact) {
        if !self.knows(fact) {
            self.facts.push(fact);
        }
    }

    fn next(&self, entry: usize) -> Fact {
        Fact::Becomes(entry, self.table.next[entry])
    }

    /// Whether the cell is enabled, and whether the table gives it a token.
    fn inputs(&self, view: View) -> [(Fact, bool); 2] {
        let entry = self.puzzle.shape.entry(view);
        let (enabled, token) = (self.table.next[entry] != view.own, self.table.token[entry]);
        let activity = if enabled { Fact::Enabled(entry) } else { self.next(entry) };
        [(activity, enabled), (Fact::Token(entry, token), token)]
    }

    /// What the cell does when it may move.
    pub fn reaction(&mut self, state: &[Value], cell: usize) {
        self.add(self.next(self.puzzle.shape.entry(View::of(state, cell))));
    }

    /// Whether the cell is enabled.
    pub fn activity(&mut self, state: &[Value], cell: usize) {
        self.add(self.inputs(View::of(state, cell))[0].0);
    }

    /// That the scheduler can take each step of `run`.
    pub fn steps(&mut self, run: &[Vec<Value>]) {
        let all_may_move = self.puzzle.scheduler == Scheduler::Synchronous;
        for (before, after) in run.iter().tuple_windows() {
            for cell in 0..before.len() {
                if all_may_move || before[cell] != after[cell] {
                    self.reaction(before, cell);
                }
            }
        }
    }

    /// Whether the cell holds a token.
    pub fn token(&mut self, state: &[Value], cell: usize) {
        self.decide(&[View::of(state, cell)], |shares| {
            shares[0].iter().map(|it| it.token).all_equal()
        });
    }

    /// Whether the legal predicate holds.
    pub fn predicate(&mut self, state: &[Value]) {
        let views = (0..state.len()).map(|cell| View::of(state, cell)).collect_vec();
        let holds = &self.size.holds;
        self.decide(&views, |shares| {
            let add = |sums: Vec<u32>, shares: &Vec<Share>| {
                let pairs = sums.iter().cartesian_product(shares);
                pairs.map(|(sum, share)| sum + share.tally).sorted_unstable().dedup().collect()
            };
            shares.iter().fold(vec![0], add).iter().map(|&sum| holds[sum as usize]).all_equal()
        });
    }

    /// Adds facts about `views` that decide something, leaving out all that it can. `is_decided`
    /// is given the shares that each of them could then have.
    fn decide(&mut self, views: &[View], is_decided: impl Fn(&[Vec<Share>]) -> bool) {
        let inputs = views.iter().map(|&view| self.inputs(view)).collect_vec();
        let new = inputs.iter().flatten().map(|input| input.0).filter(|&fact| !self.knows(fact));
        let new = new.sorted_unstable().dedup().collect_vec();
        let mut left_out = Vec::new();
        for &fact in &new {
            left_out.push(fact);
            let possible = |(fact, value): (Fact, bool)| {
                if left_out.contains(&fact) { 0..=1 } else { value.into()..=usize::from(value) }
            };
            let shares = views.iter().zip(&inputs).map(|(&view, &[enabled, token])| {
                let shares = self.puzzle.shares(self.size, view);
                let cases = possible(enabled).cartesian_product(possible(token));
                cases.map(|(enabled, token)| shares[enabled][token]).dedup().collect()
            });
            if !is_decided(&shares.collect_vec()) {
                left_out.pop();
            }
        }
        self.facts.extend(new.iter().filter(|fact| !left_out.contains(fact)));
    }
}
