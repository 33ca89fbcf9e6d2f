//! The properties of a bare ring, under one scheduler.

use ringsmith_sim::ring::Scheduler;

use super::finding::{Flaw, Outcome, Property};
use super::machine::{Machine, Moves};
use super::search::{Longest, any_step, longest, longest_stay};
use super::set::{Set, Variable};
use super::walk::Walk;
use super::{Prover, Stop};

pub(super) struct RingProver<'a> {
    machine: &'a Machine,
    scheduler: Scheduler,
    /// The clocks that the scheduler allows and that change something.
    steps: Moves,
    legal: Set,
    /// For each cell, the states in which it holds a token.
    holds: Vec<Set>,
}

impl<'a> RingProver<'a> {
    pub fn new(machine: &'a Machine, scheduler: Scheduler) -> Self {
        let space = &machine.space;
        let changing = space.any(machine.changes()) & &machine.clocks;
        let inputs = match scheduler {
            Scheduler::Synchronous => {
                space.all(highs(&machine.inputs).chain(highs(&machine.ticks)))
            }
            Scheduler::Central | Scheduler::Distributed => space.constant(true),
        };
        let picks = match scheduler {
            Scheduler::Central => space.at_most_one(picked(machine, &changing).into_iter()),
            Scheduler::Synchronous | Scheduler::Distributed => inputs.clone(),
        };
        let whatever_the_inputs = |set: &Set| !machine.for_some_input(&(!set & &inputs));
        Self {
            machine,
            scheduler,
            steps: machine.moves(changing & &picks),
            legal: whatever_the_inputs(&machine.one_token),
            holds: machine.outputs.iter().map(whatever_the_inputs).collect(),
        }
    }

    fn steps_from(&self, states: &Set) -> Set {
        &self.steps.labelled & states
    }

    fn control(&self) -> Result<Outcome, Stop> {
        let Machine { space, inputs, clocks, .. } = self.machine;
        let idle = !space.any(highs(inputs));
        let unbidden = space.any(self.machine.changes()) & &idle & clocks;
        Ok(Outcome::unless(Flaw::MovesWithoutGo, any_step(self.machine, unbidden)?))
    }

    fn exclusion(&self) -> Result<Outcome, Stop> {
        let Machine { space, outputs, clocks, .. } = self.machine;
        let several = !space.at_most_one(outputs.iter().cloned()) & &self.legal;
        Ok(Outcome::unless(Flaw::TwoHolders, any_step(self.machine, several & clocks)?))
    }

    fn closure(&self) -> Result<Outcome, Stop> {
        let leaving = self.steps_from(&self.legal) & &!self.machine.swapped(&self.legal);
        Ok(Outcome::unless(Flaw::LeavesLegalStates, any_step(self.machine, leaving)?))
    }

    fn dead_end(&self, among: &Set, flaw: Flaw) -> Result<Option<Outcome>, Stop> {
        let stuck = !self.machine.starts(&self.steps.labelled) & among;
        if stuck.is_empty()? {
            return Ok(None);
        }
        // One idle clock with every input high shows that nothing moves.
        let Machine { space, inputs, ticks, clocks, .. } = self.machine;
        let urged = space.all(highs(inputs).chain(highs(ticks))) & clocks;
        let mut walk = Walk::from(self.machine, &stuck)?;
        walk.step_anywhere(&self.machine.moves(urged))?;
        Ok(Some(Outcome::Refuted(flaw, walk.finish()?)))
    }

    fn circulation(&self) -> Result<Outcome, Stop> {
        if let Some(refuted) = self.dead_end(&self.legal, Flaw::FrozenToken)? {
            return Ok(refuted);
        }
        if self.token_keeps_moving_on()? {
            return Ok(Outcome::Holds);
        }
        Ok(match self.wait()? {
            Outcome::Bounded(..) => Outcome::Holds,
            refuted => refuted,
        })
    }

    /// Whether the token always passes to the next cell, and sooner or later does so. That implies
    /// circulation, and takes far fewer steps to show than following the token round.
    fn token_keeps_moving_on(&self) -> Result<bool, Stop> {
        let Machine { space, .. } = self.machine;
        let n = self.holds.len();
        let passing = |distance: usize| {
            let later = |cell: usize| self.machine.swapped(&self.holds[(cell + distance) % n]);
            space.any((0..n).map(|cell| later(cell) & &self.holds[cell] & &self.legal))
        };
        let (steps, staying) = (self.steps_from(&self.legal), passing(0));
        if !(&steps & &!&staying & &!passing(1)).is_empty()? {
            return Ok(false);
        }
        let stay = longest(self.machine, &self.machine.moves(steps & &staying), None)?;
        Ok(matches!(stay, Longest::Finite(..)))
    }

    fn wait(&self) -> Result<Outcome, Stop> {
        Outcome::longest_wait(self.holds.iter().map(|holds| {
            let without = self.machine.moves(self.steps_from(&(!holds & &self.legal)));
            longest(self.machine, &without, None)
        }))
    }

    fn convergence(&self) -> Result<Outcome, Stop> {
        let illegal = !&self.legal;
        if let Some(refuted) = self.dead_end(&illegal, Flaw::DeadEnd)? {
            return Ok(refuted);
        }
        let stay = match self.scheduler {
            Scheduler::Synchronous => longest_stay(self.machine, &self.steps, &illegal)?,
            Scheduler::Central | Scheduler::Distributed => {
                longest(self.machine, &self.machine.moves(self.steps_from(&illegal)), None)?
            }
        };
        Ok(Outcome::of(stay, Flaw::NeverLegal))
    }
}

impl Prover for RingProver<'_> {
    fn prove(&self, property: Property) -> Result<Outcome, Stop> {
        match property {
            Property::Control => self.control(),
            Property::Exclusion => self.exclusion(),
            Property::Closure => self.closure(),
            Property::Circulation => self.circulation(),
            Property::Wait => self.wait(),
            Property::Convergence => self.convergence(),
            Property::Tenure | Property::UpsetSafety => unreachable!("only arbiters have these"),
        }
    }
}

fn highs(variables: &[Variable]) -> impl DoubleEndedIterator<Item = Set> {
    variables.iter().map(|variable| variable.high.clone())
}

/// For each cell, the clocks in which the scheduler picks it: its own clock ticks, or it gets `go`
/// in a state that this alone would change. `go` on the other cells stays free.
fn picked(machine: &Machine, changing: &Set) -> Vec<Set> {
    if !machine.ticks.is_empty() {
        return highs(&machine.ticks).collect();
    }
    let alone = machine.space.at_most_one(highs(&machine.inputs)) & changing;
    highs(&machine.inputs).map(|go| machine.starts(&(&alone & &go)) & &go).collect()
}
