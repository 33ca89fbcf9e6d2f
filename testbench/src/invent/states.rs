//! Every state of one ring under one table, and searches through them.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use ringsmith_sim::ring::Scheduler;
use rustc_hash::FxHashMap;

use super::puzzle::{Puzzle, Share, Size, Table, Value, View};
use crate::limits::{Deadline, Stop};

/// The cells' values as digits, cell 0 lowest.
pub type State = u32;

/// The most states of one ring. Each takes five bytes or more.
pub const MOST_STATES: u64 = 1 << 27;
pub const MOST_CELLS: usize = MOST_STATES.ilog2() as usize;

/// How many states are visited between looks at the clock.
const STATES_BETWEEN_LOOKS: u32 = 1 << 12;

pub struct States<'a> {
    pub puzzle: &'a Puzzle,
    pub size: &'a Size,
    pub table: &'a Table,
    pub deadline: Deadline,
}

/// How long runs stay among some states.
pub enum Stay {
    /// For ever, on a loop through this state.
    Endless(State),
    /// By state, the most of them that a run from it visits.
    Bounded(Vec<u32>),
}

impl States<'_> {
    pub fn count(&self) -> State {
        (self.puzzle.shape.values as State).pow(self.size.n as u32)
    }

    fn with_values<T>(&self, mut state: State, look: impl FnOnce(&[Value]) -> T) -> T {
        let (mut values, base) = ([0; MOST_CELLS], self.puzzle.shape.values as State);
        for value in &mut values[..self.size.n] {
            (state, *value) = (state / base, (state % base) as Value);
        }
        look(&values[..self.size.n])
    }

    pub fn values(&self, state: State) -> Vec<Value> {
        self.with_values(state, <[Value]>::to_vec)
    }

    fn share(&self, view: View) -> Share {
        let entry = self.puzzle.shape.entry(view);
        let enabled = self.table.next[entry] != view.own;
        self.puzzle.shares(self.size, view)[usize::from(enabled)]
            [usize::from(self.table.token[entry])]
    }

    pub fn has_token(&self, state: State, cell: usize) -> bool {
        self.with_values(state, |values| self.share(View::of(values, cell)).token)
    }

    pub fn is_enabled(&self, values: &[Value], cell: usize) -> bool {
        self.table.next[self.puzzle.shape.entry(View::of(values, cell))] != values[cell]
    }

    pub fn is_stuck(&self, values: &[Value]) -> bool {
        !(0..values.len()).any(|cell| self.is_enabled(values, cell))
    }

    /// Whether the legal predicate holds.
    pub fn satisfies(&self, values: &[Value]) -> bool {
        let tallies = (0..values.len()).map(|cell| self.share(View::of(values, cell)).tally);
        self.size.holds[tallies.sum::<u32>() as usize]
    }

    /// Appends the states that one step can lead to.
    pub fn successors(&self, state: State, list: &mut Vec<State>) {
        let (start, mut place) = (list.len(), 1);
        self.with_values(state, |values| {
            for (cell, &own) in values.iter().enumerate() {
                let next = self.table.next[self.puzzle.shape.entry(View::of(values, cell))];
                let moved =
                    |from: State| from - State::from(own) * place + State::from(next) * place;
                if next != own {
                    match self.puzzle.scheduler {
                        Scheduler::Central => list.push(moved(state)),
                        Scheduler::Synchronous if list.len() == start => list.push(moved(state)),
                        Scheduler::Synchronous => list[start] = moved(list[start]),
                        Scheduler::Distributed => {
                            let others = start..list.len();
                            list.push(moved(state));
                            others.for_each(|other| list.push(moved(list[other])));
                        }
                    }
                }
                place *= self.puzzle.shape.values as State;
            }
        });
    }

    pub fn after(&self, state: State) -> Vec<State> {
        let mut list = Vec::new();
        self.successors(state, &mut list);
        list
    }

    fn in_time(&self, visited: u32) -> Result<(), Stop> {
        visited
            .is_multiple_of(STATES_BETWEEN_LOOKS)
            .then(|| self.deadline.reached())
            .flatten()
            .map_or(Ok(()), Err)
    }

    /// Calls `visit` on every state and its values.
    pub fn sweep(&self, mut visit: impl FnMut(State, &[Value])) -> Result<(), Stop> {
        let mut values = self.values(0);
        for state in 0..self.count() {
            self.in_time(state)?;
            visit(state, &values);
            for value in &mut values {
                *value += 1;
                if usize::from(*value) < self.puzzle.shape.values {
                    break;
                }
                *value = 0;
            }
        }
        Ok(())
    }

    /// Searches depth first from `roots` through the states that are `within`.
    pub fn stay(
        &self,
        roots: impl Iterator<Item = State>,
        within: impl Fn(State) -> bool,
    ) -> Result<Stay, Stop> {
        const ON_PATH: u32 = u32::MAX;
        struct Visit {
            state: State,
            /// Where its successors start in `pending`.
            successors: usize,
            longest: u32,
        }
        let mut lengths = vec![0; self.count() as usize];
        let (mut path, mut pending, mut visited) = (Vec::<Visit>::new(), Vec::new(), 0u32);
        for root in roots {
            pending.push(root);
            while !pending.is_empty() || !path.is_empty() {
                let length = if let Some(done) = path.pop_if(|top| top.successors == pending.len())
                {
                    lengths[done.state as usize] = done.longest + 1;
                    done.longest + 1
                } else {
                    let state = pending.pop().expect("the top visit has a successor left");
                    visited = visited.wrapping_add(1);
                    self.in_time(visited)?;
                    match lengths[state as usize] {
                        ON_PATH => return Ok(Stay::Endless(state)),
                        0 if within(state) => {
                            lengths[state as usize] = ON_PATH;
                            path.push(Visit { state, successors: pending.len(), longest: 0 });
                            self.successors(state, &mut pending);
                            continue;
                        }
                        known => known,
                    }
                };
                if let Some(top) = path.last_mut() {
                    top.longest = top.longest.max(length);
                }
            }
        }
        Ok(Stay::Bounded(lengths))
    }

    /// The states that one step or more lead to, through those `within`, up to the first that
    /// `is_goal`. Each maps to the state before it on a shortest run.
    pub fn reachable(
        &self,
        from: State,
        within: impl Fn(State) -> bool,
        is_goal: impl Fn(State) -> bool,
    ) -> Result<(FxHashMap<State, State>, Option<State>), Stop> {
        let (mut parents, mut queue, mut next) =
            (FxHashMap::default(), VecDeque::from([from]), vec![]);
        while let Some(parent) = queue.pop_front() {
            self.successors(parent, &mut next);
            for state in next.drain(..).filter(|&state| within(state)) {
                if let Entry::Vacant(new) = parents.entry(state) {
                    new.insert(parent);
                    if is_goal(state) {
                        return Ok((parents, Some(state)));
                    }
                    self.in_time(parents.len() as u32)?;
                    queue.push_back(state);
                }
            }
        }
        Ok((parents, None))
    }

    /// A shortest run of one step or more to a goal, which the caller knows to exist.
    pub fn shortest(
        &self,
        from: State,
        within: impl Fn(State) -> bool,
        is_goal: impl Fn(State) -> bool,
    ) -> Result<Vec<State>, Stop> {
        let (parents, goal) = self.reachable(from, within, is_goal)?;
        let mut run = vec![goal.expect("a goal can be reached")];
        while run.len() == 1 || run[run.len() - 1] != from {
            run.push(parents[&run[run.len() - 1]]);
        }
        run.reverse();
        Ok(run)
    }
}
