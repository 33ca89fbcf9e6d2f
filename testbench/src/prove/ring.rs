//! The properties of a bare ring, under one scheduler.

use ringsmith_sim::ring::{RingModel, Scheduler};

use super::finding::{Flaw, Outcome, Property};
use super::machine::{Machine, Moves, Stored};
use super::search::{Longest, any_step, end_component, lasting, longest, longest_stay};
use super::{Prover, reset};
use crate::bdd::{Set, Variable};
use crate::limits::Stop;

pub(super) struct RingProver<'a> {
    machine: &'a Machine,
    ring: &'a RingModel,
    scheduler: Scheduler,
    /// The clocks that the scheduler allows and that change something.
    steps: Moves,
    legal: Set,
    /// For each cell, the states in which it holds a token.
    holds: Vec<Set>,
    /// For each cell, the states that it changes when it alone is picked. Empty if synchronous.
    enabled: Vec<Set>,
    /// The inputs that the scheduler allows in each state.
    picks: Set,
}

impl<'a> RingProver<'a> {
    pub fn new(
        machine: &'a Machine,
        ring: &'a RingModel,
        scheduler: Scheduler,
    ) -> Result<Self, Stop> {
        let space = &machine.space;
        let changing = space.any(machine.changes()) & &machine.clocks;
        let (inputs, enabled) = match scheduler.lets_cells_wait() {
            true => (space.constant(true), enabled(machine, &changing)),
            false => (space.all(highs(&machine.inputs).chain(highs(&machine.ticks))), Vec::new()),
        };
        let picks = match scheduler.picks_several() {
            true => inputs.clone(),
            false => space.at_most_one(picked(machine, &enabled).into_iter()),
        };
        // A cell that is picked takes its step even if its coins then leave it as it was.
        let stepping = match machine.coins.is_empty() {
            true => changing,
            false => machine.for_some_coins(&changing) & &machine.clocks,
        };
        let steps = machine.moves(stepping & &picks);
        let whatever_the_inputs = |set: &Set| !machine.for_some_input(&(!set & &inputs));
        let mut legal = whatever_the_inputs(&machine.predicate);
        if ring.algorithm().legal.always {
            legal = lasting(machine, &steps, &legal)?;
        }
        let tokens = machine.outputs.iter().take(if ring.has_token() { ring.n() } else { 0 });
        let holds = tokens.map(whatever_the_inputs).collect();
        Ok(Self { machine, ring, scheduler, steps, legal, holds, enabled, picks })
    }

    fn steps_from(&self, states: &Set) -> Set {
        &self.steps.labelled & states
    }

    /// The first cell that has one of its `steps`.
    fn for_no_cell(
        &self,
        flaw: fn(usize) -> Flaw,
        steps: impl Fn(usize) -> Set,
    ) -> Result<Outcome, Stop> {
        for cell in 0..self.ring.n() {
            if let Some(trace) = any_step(self.machine, steps(cell) & &self.machine.clocks)? {
                return Ok(Outcome::Refuted(flaw(cell), trace));
            }
        }
        Ok(Outcome::Holds)
    }

    /// The steps that change a flip-flop of this kind.
    fn changes(&self, is_meant: impl Fn(&Stored) -> bool) -> Set {
        let meant = self.machine.stored.iter().filter(|bit| is_meant(bit));
        self.machine.space.any(meant.map(|bit| bit.changes.clone()))
    }

    fn control(&self) -> Result<Outcome, Stop> {
        let Machine { space, inputs, ticks, clocks, .. } = self.machine;
        if ticks.is_empty() {
            let unbidden = self.changes(|_| true) & &!space.any(highs(inputs)) & clocks;
            if let Some(trace) = any_step(self.machine, unbidden)? {
                return Ok(Outcome::Refuted(Flaw::MovesWithoutGo, trace));
            }
        }
        let n = inputs.len();
        self.for_no_cell(Flaw::MovesUnbidden, |cell| {
            let changes =
                |stages| self.changes(|bit| bit.cell == Some(cell) && bit.is_stage == stages);
            let moves = changes(false) & &!urged(self.machine, cell);
            match (ticks.get(cell), self.holds.get(cell)) {
                (Some(tick), _) => changes(true) & &!&tick.high | &moves,
                // The ports show this much without a state path: only neighbours move a cell's token.
                (None, Some(holds)) => {
                    let near = [n - 1, 0, 1].map(|step| inputs[(cell + step) % n].high.clone());
                    (self.machine.swapped(holds) ^ holds) & &!space.any(near.into_iter()) | &moves
                }
                (None, None) => moves,
            }
        })
    }

    /// Only clocks that change something count as steps, so the others must be the scheduler's doing.
    fn response(&self) -> Result<Outcome, Stop> {
        let idle = !self.machine.for_some_coins(&self.steps.labelled) & &self.picks;
        self.for_no_cell(Flaw::IgnoresGo, |cell| {
            urged(self.machine, cell) & &self.enabled[cell] & &idle
        })
    }

    fn exclusion(&self) -> Result<Outcome, Stop> {
        let tokens = self.machine.outputs[..self.ring.n()].iter().cloned();
        self.never(Flaw::TwoHolders, !self.machine.space.at_most_one(tokens))
    }

    /// No clock from a legal state is one of these.
    fn never(&self, flaw: Flaw, clocks: Set) -> Result<Outcome, Stop> {
        Ok(Outcome::unless(
            flaw,
            any_step(self.machine, clocks & &self.legal & &self.machine.clocks)?,
        ))
    }

    fn closure(&self) -> Result<Outcome, Stop> {
        let leaving = self.steps_from(&self.legal) & &!self.machine.swapped(&self.legal);
        Ok(Outcome::unless(Flaw::LeavesLegalStates, any_step(self.machine, leaving)?))
    }

    fn dead_end(&self, among: &Set, flaw: Flaw) -> Result<Option<Outcome>, Stop> {
        let stuck = match self.scheduler {
            Scheduler::Synchronous => !self.machine.starts(&self.steps.labelled),
            // Steps that take several cells at once do not help, since those may never come.
            Scheduler::Central | Scheduler::Distributed => {
                !self.machine.space.any(self.enabled.iter().cloned())
            }
        } & among;
        if stuck.is_empty()? {
            return Ok(None);
        }
        // One idle clock shows that nothing moves, at best with every input high.
        let Machine { space, inputs, ticks, clocks, .. } = self.machine;
        let idle = !space.any(self.machine.changes()) & &stuck & clocks;
        let urged = space.all(highs(inputs).chain(highs(ticks))) & &idle;
        let shown = if urged.is_empty()? { idle } else { urged };
        Ok(any_step(self.machine, shown)?.map(|trace| Outcome::Refuted(flaw, trace)))
    }

    fn circulation(&self) -> Result<Outcome, Stop> {
        if let Some(refuted) = self.dead_end(&self.legal, Flaw::FrozenToken)? {
            return Ok(refuted);
        }
        if !self.machine.coins.is_empty() {
            for (cell, holds) in self.holds.iter().enumerate() {
                if let Some(trace) =
                    end_component(self.machine, &self.steps.labelled, &(!holds & &self.legal))?
                {
                    return Ok(Outcome::Refuted(Flaw::Starves(cell), trace));
                }
            }
            return Ok(Outcome::Holds);
        }
        if self.ring.algorithm().legal.is_one_token && self.token_keeps_moving_on()? {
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
        if !self.machine.coins.is_empty() {
            let trap = end_component(self.machine, &self.steps.labelled, &illegal)?;
            return Ok(Outcome::unless(Flaw::NeverLegal, trap));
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
            // `Subject::read` refuses a ring that does not.
            Property::Masking => Ok(Outcome::Holds),
            Property::Reset => reset(self.machine, &self.legal),
            Property::Control => self.control(),
            Property::Outputs => self.never(Flaw::WrongOutput, !&self.machine.outputs_agree),
            Property::Silence => {
                self.never(Flaw::KeepsMoving, self.changes(|bit| !bit.is_stage) & &self.picks)
            }
            Property::Liveness => {
                Ok(self.dead_end(&self.legal, Flaw::Stops)?.unwrap_or(Outcome::Holds))
            }
            Property::Response => self.response(),
            Property::Exclusion => self.exclusion(),
            Property::Closure => self.closure(),
            Property::Circulation => self.circulation(),
            Property::Wait => self.wait(),
            Property::Convergence => self.convergence(),
            Property::Tenure | Property::UpsetSafety | Property::Overtaking => {
                unreachable!("only arbiters have these")
            }
        }
    }
}

fn highs(variables: &[Variable]) -> impl DoubleEndedIterator<Item = Set> {
    variables.iter().map(|variable| variable.high.clone())
}

/// The clocks in which a cell has `go`, and an edge if its clock is its own.
fn urged(machine: &Machine, cell: usize) -> Set {
    let tick = machine.ticks.get(cell).into_iter();
    machine.space.all(tick.chain([&machine.inputs[cell]]).map(|input| input.high.clone()))
}

fn enabled(machine: &Machine, changing: &Set) -> Vec<Set> {
    let one_of = |inputs| machine.space.at_most_one(highs(inputs));
    let alone = one_of(&machine.inputs) & &one_of(&machine.ticks) & changing;
    (0..machine.inputs.len()).map(|cell| machine.starts(&(urged(machine, cell) & &alone))).collect()
}

/// For each cell, the clocks in which the scheduler picks it: its own clock ticks, or it gets `go`
/// while it is enabled. `go` on the other cells stays free.
fn picked(machine: &Machine, enabled: &[Set]) -> Vec<Set> {
    if !machine.ticks.is_empty() {
        return highs(&machine.ticks).collect();
    }
    highs(&machine.inputs).zip(enabled).map(|(go, enabled)| go & enabled).collect()
}
