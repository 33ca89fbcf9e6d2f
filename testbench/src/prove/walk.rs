//! Picks single runs out of sets of runs.

use rustc_hash::FxHashMap;

use super::machine::{Machine, Moves};
use super::trace::{Snapshot, Trace};
use crate::bdd::{Point, Set, Variable};
use crate::limits::Stop;

/// A run under construction. Each method is called only where the search has shown that the run
/// can go on in that way, and panics otherwise.
pub(super) struct Walk<'a> {
    machine: &'a Machine,
    snapshots: Vec<Snapshot>,
    state: Vec<bool>,
    flipped: Option<usize>,
}

fn member(set: &Set) -> Result<Point, Stop> {
    Ok(set.first()?.expect("the search found a run that goes on"))
}

impl<'a> Walk<'a> {
    /// Starts in one of `states`.
    pub fn from(machine: &'a Machine, states: &Set) -> Result<Self, Stop> {
        let state = machine.state(&member(states)?);
        Ok(Self { machine, snapshots: Vec::new(), state, flipped: None })
    }

    /// Takes one of `moves` into `target`.
    pub fn step(&mut self, moves: &Moves, target: &Set) -> Result<(), Stop> {
        let machine = self.machine;
        let here = machine.only(&self.state);
        let next = machine.state(&member(&(machine.after(moves, &here) & target))?);
        let step = here & &machine.swapped(&machine.only(&next)) & &moves.labelled;
        let snapshot = self.snapshot(&member(&step)?)?;
        self.snapshots.push(snapshot);
        self.state = next;
        Ok(())
    }

    /// Takes any one of `moves`.
    pub fn step_anywhere(&mut self, moves: &Moves) -> Result<(), Stop> {
        self.step(moves, &self.machine.space.constant(true))
    }

    /// Takes as few of `moves` as it can, perhaps none, to reach `target`.
    pub fn reach(&mut self, moves: &Moves, target: &Set) -> Result<(), Stop> {
        let machine = self.machine;
        let mut front = machine.only(&self.state);
        let (mut seen, mut layers) = (front.clone(), Vec::new());
        while (&front & target).is_empty()? {
            let next = machine.after(moves, &front) & &!&seen;
            assert!(!next.is_empty()?, "the search found a way to the target");
            seen = seen | &next;
            layers.push(std::mem::replace(&mut front, next));
        }
        let mut route = vec![machine.state(&member(&(front & target))?)];
        for layer in layers.iter().rev() {
            let later = machine.only(&route[route.len() - 1]);
            route.push(machine.state(&member(&(machine.before(moves, &later) & layer))?));
        }
        route.iter().rev().skip(1).try_for_each(|state| self.step(moves, &machine.only(state)))
    }

    /// Flips the one flip-flop that leads into `target`.
    pub fn upset(&mut self, upsets: &Moves, target: &Set) -> Result<(), Stop> {
        let reachable = self.machine.after(upsets, &self.machine.only(&self.state));
        let next = self.machine.state(&member(&(reachable & target))?);
        self.flipped = next.iter().zip(&self.state).position(|(new, old)| new != old);
        self.state = next;
        Ok(())
    }

    /// Repeats `round` until it starts in a state in which it started before. Gives only the loop,
    /// since a run may start anywhere.
    pub fn into_loop(
        mut self,
        mut round: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<Trace, Stop> {
        let mut started = FxHashMap::default();
        loop {
            if let Some(first) = started.insert(self.state.clone(), self.snapshots.len()) {
                self.snapshots.drain(..first);
                return self.finish();
            }
            round(&mut self)?;
        }
    }

    pub fn finish(mut self) -> Result<Trace, Stop> {
        let last = self.snapshot(&member(&self.machine.only(&self.state))?)?;
        self.snapshots.push(last);
        Ok(Trace { snapshots: self.snapshots })
    }

    fn snapshot(&mut self, point: &Point) -> Result<Snapshot, Stop> {
        let machine = self.machine;
        let values = |variables: &[Variable]| variables.iter().map(|v| point.value(v)).collect();
        Ok(Snapshot {
            flipped: self.flipped.take(),
            state: self.state.clone(),
            inputs: values(&[&machine.inputs[..], &machine.coins].concat()),
            ticks: values(&machine.ticks),
            outputs: machine.outputs.iter().map(|o| o.contains(point)).collect::<Result<_, _>>()?,
            legal: machine.predicate.contains(point)?,
        })
    }
}
