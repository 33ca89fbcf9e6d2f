//! The solver proposes a table, and each run that refutes it rules out all tables like it.

use cadical_sys::CaDiCal;
use rustc_hash::FxHashSet;

use super::Status;
use super::clauses::{Clause, Encoding, Proposer};
use super::evidence::Counterexample;
use super::puzzle::{Puzzle, Table, Value};
use super::refute::{Outcome, try_table};
use super::states::States;
use crate::limits::{Deadline, Stop};

/// A table that stabilizes at every size.
pub struct Answer {
    pub table: Table,
    /// By size.
    pub worst_steps: Vec<u32>,
}

impl Answer {
    pub fn worst_at_largest(&self) -> u32 {
        *self.worst_steps.last().expect("a puzzle has a size")
    }
}

/// Tries a table at each size from the smallest, and at the largest against `too_slow` too.
pub fn try_sizes(
    puzzle: &Puzzle,
    table: Table,
    too_slow: Option<u32>,
    deadline: Deadline,
) -> Result<Result<Answer, Vec<Counterexample>>, Stop> {
    let mut worst_steps = Vec::new();
    for (index, size) in puzzle.sizes.iter().enumerate() {
        let too_slow = too_slow.filter(|_| index + 1 == puzzle.sizes.len());
        match try_table(&States { puzzle, size, table: &table, deadline }, too_slow)? {
            Outcome::Stabilizes(steps) => worst_steps.push(steps),
            Outcome::Fails(counterexamples) => return Ok(Err(counterexamples)),
        }
    }
    Ok(Ok(Answer { table, worst_steps }))
}

pub struct Search<'a> {
    pub puzzle: &'a Puzzle,
    pub renamings: Vec<Vec<Value>>,
    /// The clauses that no run justifies.
    pub premises: Vec<Clause>,
    pub counterexamples: Vec<Counterexample>,
    pub status: Status,
    pub deadline: Deadline,
    proposer: Proposer,
    known: FxHashSet<Clause>,
}

impl<'a> Search<'a> {
    pub fn new(puzzle: &'a Puzzle, deadline: Deadline) -> Self {
        let encoding = Encoding::of(puzzle);
        let mut premises: Vec<_> = encoding.one_next_value().collect();
        if puzzle.may_rest_after_each_move() {
            premises.extend(encoding.rest_after_each_move());
        }
        let mut proposer = Proposer::new(CaDiCal::new(), encoding, deadline);
        premises.iter().for_each(|clause| proposer.add(clause));
        Self {
            puzzle,
            renamings: puzzle.renamings(),
            premises,
            counterexamples: Vec::new(),
            status: Status::default(),
            deadline,
            proposer,
            known: FxHashSet::default(),
        }
    }

    /// The next answer, if there is one. At the largest size it is faster than the one before,
    /// which must have taken a step at least.
    pub fn next_answer(&mut self, report: &mut dyn FnMut(Status)) -> Result<Option<Answer>, Stop> {
        while let Some(table) = self.proposer.propose()? {
            self.status.tried += 1;
            report(self.status);
            match try_sizes(self.puzzle, table, self.status.best_steps, self.deadline)? {
                Ok(answer) => {
                    self.status.best_steps = Some(answer.worst_at_largest());
                    return Ok(Some(answer));
                }
                Err(counterexamples) => counterexamples.into_iter().for_each(|it| self.learn(it)),
            }
        }
        Ok(None)
    }

    /// The clause that rules out a counterexample, with its values renamed.
    pub fn clause(&self, counterexample: &Counterexample, names: &[Value]) -> Clause {
        let facts = counterexample.facts.iter().map(|fact| fact.renamed(self.puzzle.shape, names));
        Encoding::of(self.puzzle).not_all(facts)
    }

    fn learn(&mut self, counterexample: Counterexample) {
        for names in &self.renamings {
            let clause = self.clause(&counterexample, names);
            if !self.known.contains(&clause) {
                self.proposer.add(&clause);
                self.known.insert(clause);
            }
        }
        self.status.furthest = self.status.furthest.max(counterexample.run[0].len());
        if std::mem::replace(&mut self.status.clauses, self.known.len()) < self.known.len() {
            self.counterexamples.push(counterexample);
        }
    }
}
