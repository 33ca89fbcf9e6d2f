//! The search itself: fixed points over sets of states, backwards from where a run ends.

use rustc_hash::FxHashMap;

use super::cell_table::{CellTables, Entry};
use super::relation::{Choice, Relation, Relations, Total};
use super::sets::{EMPTY, Set, Sets};
use super::{CheckError, Verdict};
use crate::progress::{self, Progress};
use crate::ring::{RingModel, Scheduler};

/// A run, as the value of each cell in each state.
pub(super) type Path = Vec<Vec<u8>>;

pub(super) struct Search {
    tables: CellTables,
    relations: Relations,
    sets: Sets,
    every_state: Set,
    step: Relation,
    memory: u64,
    label: String,
    progress: Progress,
}

/// How long runs can stay in some set of states.
enum Stay {
    /// Entry `k` holds the states from which a run can stay for `k` more steps.
    Bounded(Vec<Set>),
    /// The states from which a run can stay for ever.
    ForEver(Set),
}

impl Search {
    pub fn new(ring: &RingModel, scheduler: Scheduler, memory: u64) -> Self {
        Self::with_tables(ring, CellTables::new(ring), scheduler, memory)
    }

    fn with_tables(
        ring: &RingModel,
        tables: CellTables,
        scheduler: Scheduler,
        memory: u64,
    ) -> Self {
        let mut sets = Sets::new(vec![1 << ring.planes(); ring.n()]);
        let mut relations = Relations::new();
        let movers = if scheduler == Scheduler::Central { Total::One } else { Total::NotZero };
        let step = relations.add(&tables, movers, &|_, own, entry| {
            let values = match scheduler {
                Scheduler::Synchronous => vec![entry.going],
                _ => vec![own, entry.going, entry.waiting],
            };
            values
                .into_iter()
                .map(|value| Choice { value, count: u8::from(value != own) })
                .collect()
        });
        let label = format!("searching the {ring}");
        Self {
            every_state: sets.product(&tables.values),
            progress: Progress::new(&label, None),
            tables,
            relations,
            sets,
            step,
            memory,
            label,
        }
    }

    /// The memory that the search has needed so far: its sets, and a share for caches.
    pub fn bytes(&self) -> u64 {
        self.sets.bytes() / 3 * 4
    }

    /// The verdict, and the run that shows it.
    pub fn run(&mut self) -> Result<(Verdict, Path), CheckError> {
        let moves = |_, own, entry: Entry| Some(u8::from(entry.going != own));
        let can_not_move = self.test(Total::Zero, moves);
        let stuck = self.select(can_not_move, self.every_state);
        if stuck != EMPTY {
            return Ok((Verdict::Deadlocks, self.path_into(stuck)?));
        }

        let is_legal = self.test(Total::One, |_, _, entry| Some(entry.marks));
        let is_illegal = self.test(Total::NotOne, |_, _, entry| Some(entry.marks));
        let illegal = self.select(is_illegal, self.every_state);
        let before_illegal = self.before(illegal)?;
        let leaving = self.select(is_legal, before_illegal);
        if leaving != EMPTY {
            return Ok((Verdict::LeavesLegal, self.path_through(&[illegal, leaving])));
        }

        // With closure shown, whatever comes before an illegal state is illegal too.
        let mut layers = match self.stay(illegal, None)? {
            Stay::Bounded(layers) => layers,
            Stay::ForEver(set) => return Ok((Verdict::NeverLegal, self.cycle(set))),
        };

        for starved in 0..self.tables.values.len() {
            let elsewhere =
                |cell, _, entry: Entry| (cell != starved || !entry.token).then_some(entry.marks);
            let is_elsewhere = self.test(Total::One, elsewhere);
            let start = self.select(is_elsewhere, self.every_state);
            if let Stay::ForEver(set) = self.stay(start, Some(is_elsewhere))? {
                return Ok((Verdict::Starves { cell: starved }, self.cycle(set)));
            }
        }

        let worst_steps = layers.len() as u64;
        layers.insert(0, self.every_state);
        Ok((Verdict::Stabilizes { worst_steps }, self.path_through(&layers)))
    }

    /// A test on states: every cell has a `count`, and they add up to `total`.
    fn test(&mut self, total: Total, count: impl Fn(usize, u8, Entry) -> Option<u8>) -> Relation {
        self.relations.add(&self.tables, total, &|cell, value, entry| {
            count(cell, value, entry).map(|count| Choice { value, count }).into_iter().collect()
        })
    }

    fn select(&mut self, test: Relation, set: Set) -> Set {
        self.sets.preimage(&self.relations, test, set)
    }

    /// The states with a step into `set`.
    fn before(&mut self, set: Set) -> Result<Set, CheckError> {
        if progress::interrupted() {
            return Err(CheckError::Interrupted);
        }
        if self.bytes() > self.memory {
            return Err(CheckError::OutOfMemory { limit: self.memory });
        }
        self.sets.trim_caches(self.memory / 4);
        Ok(self.sets.preimage(&self.relations, self.step, set))
    }

    /// How long a run can stay in `set`, which is the states that pass `test`.
    fn stay(&mut self, mut set: Set, test: Option<Relation>) -> Result<Stay, CheckError> {
        let mut layers = Vec::new();
        while set != EMPTY {
            layers.push(set);
            self.progress.relabel(format!("{}: {} steps deep", self.label, layers.len()));
            let earlier = self.before(set)?;
            let earlier = test.map_or(earlier, |test| self.select(test, earlier));
            if earlier == set {
                return Ok(Stay::ForEver(set));
            }
            set = earlier;
        }
        Ok(Stay::Bounded(layers))
    }

    fn successor(&self, state: &[u8], set: Set) -> Vec<u8> {
        let found = self.sets.successor(&self.relations, self.step, state, set);
        found.expect("the state was chosen for having a step into the set")
    }

    /// A run from the last of `layers` to the first, where each is before the one ahead of it.
    fn path_through(&self, layers: &[Set]) -> Path {
        let mut path: Path = Vec::new();
        for &layer in layers.iter().rev() {
            path.push(match path.last() {
                Some(state) => self.successor(state, layer),
                None => self.sets.first(layer),
            });
        }
        path
    }

    /// A run of up to a lap that ends in `set`, to show how a ring gets there.
    fn path_into(&mut self, set: Set) -> Result<Path, CheckError> {
        let mut layers = vec![set];
        for _ in 0..self.tables.values.len() {
            match self.before(layers[layers.len() - 1])? {
                EMPTY => break,
                earlier => layers.push(earlier),
            }
        }
        Ok(self.path_through(&layers))
    }

    /// A run that returns to its first state, inside a set that no run has to leave.
    fn cycle(&self, set: Set) -> Path {
        let mut path = vec![self.sets.first(set)];
        let mut seen = FxHashMap::default();
        loop {
            let last = path.len() - 1;
            if let Some(first) = seen.insert(path[last].clone(), last) {
                return path.split_off(first);
            }
            path.push(self.successor(&path[last], set));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No ring in the catalogue breaks closure or circulation alone, so plant that in the tables.
    fn verdict_after(plant: impl Fn(&mut Entry)) -> Verdict {
        let ring = RingModel::new("three-bit", 4, None).unwrap();
        let mut tables = CellTables::new(&ring);
        tables.entries[2].iter_mut().for_each(plant);
        Search::with_tables(&ring, tables, Scheduler::Central, u64::MAX).run().unwrap().0
    }

    #[test]
    fn a_cell_that_makes_tokens_breaks_closure() {
        const T: u8 = 0b010;
        let verdict =
            verdict_after(|entry| entry.going ^= T * u8::from(entry.going != entry.waiting));
        assert_eq!(verdict, Verdict::LeavesLegal);
    }

    #[test]
    fn a_cell_that_never_shows_the_token_is_starved() {
        assert_eq!(verdict_after(|entry| entry.token = false), Verdict::Starves { cell: 2 });
    }
}
