//! The properties of an arbiter, under any requests.

use ringsmith_sim::ring::RingModel;

use super::finding::{Flaw, Outcome, Property};
use super::machine::Machine;
use super::search::{any_step, fair_end_component, fair_loop, lasting, longest, reachable};
use super::walk::Walk;
use super::{Prover, reset};
use crate::bdd::Set;
use crate::limits::Stop;

pub(super) struct ArbiterProver<'a> {
    machine: &'a Machine,
    legal: Set,
    /// The clocks in which no grant is held.
    idle: Set,
    double_grant: Set,
}

impl<'a> ArbiterProver<'a> {
    pub fn new(machine: &'a Machine, ring: &RingModel) -> Result<Self, Stop> {
        let legal = match ring.algorithm().legal.always {
            true => lasting(machine, &machine.moves(machine.clocks.clone()), &machine.predicate)?,
            false => machine.predicate.clone(),
        };
        let grants = || machine.outputs.iter().cloned();
        Ok(Self {
            machine,
            legal,
            idle: !machine.space.any(grants()),
            double_grant: !machine.space.at_most_one(grants()),
        })
    }

    /// Each cell's request and grant.
    fn clients(&self) -> impl DoubleEndedIterator<Item = (&Set, &Set)> {
        self.machine.inputs.iter().map(|request| &request.high).zip(&self.machine.outputs)
    }

    fn never(&self, flaw: Flaw, condition: Set) -> Result<Outcome, Stop> {
        let clocks = condition & &self.legal & &self.machine.clocks;
        Ok(Outcome::unless(flaw, any_step(self.machine, clocks)?))
    }

    fn tenure(&self) -> Result<Outcome, Stop> {
        let machine = self.machine;
        let unasked = machine.space.any(self.clients().map(|(request, grant)| !request & grant));
        // In an illegal state too: a grant that no client can release would stop recovery's clock.
        if let Some(trace) = any_step(machine, unasked & &machine.clocks)? {
            return Ok(Outcome::Refuted(Flaw::GrantWithoutRequest, trace));
        }
        for (cell, (request, grant)) in self.clients().enumerate() {
            let granted = machine.moves(grant & &self.legal & &machine.clocks);
            let refused = !grant & request & &machine.clocks;
            let refusing = machine.starts(&refused);
            let starts = machine.before(&granted, &refusing);
            if !starts.is_empty()? {
                let mut walk = Walk::from(machine, &starts)?;
                walk.step(&granted, &refusing)?;
                walk.step_anywhere(&machine.moves(refused))?;
                return Ok(Outcome::Refuted(Flaw::GrantWithdrawn(cell), walk.finish()?));
            }
        }
        Ok(Outcome::Holds)
    }

    /// Without this, clients could hand the grant to each other with no clock free between.
    fn overtaking(&self) -> Result<Outcome, Stop> {
        let machine = self.machine;
        let grants = machine.outputs.iter().zip(&machine.last_outputs);
        let begins = machine.space.any(grants.map(|(grant, earlier)| !earlier & grant));
        self.longest_wait(&begins)
    }

    /// The most clocks of one kind that a request can wait through.
    fn longest_wait(&self, counted: &Set) -> Result<Outcome, Stop> {
        let machine = self.machine;
        Outcome::longest_wait(self.clients().map(|(request, grant)| {
            let waiting = !grant & request & &self.legal & &machine.clocks;
            longest(machine, &machine.moves(counted & &waiting), Some(&machine.moves(waiting)))
        }))
    }

    /// With coins: a loop of `steps` that clients can keep to with probability 1, although each
    /// releases its grant again and again.
    fn fair_trap(&self, steps: &Set, inside: &Set, flaw: Flaw) -> Result<Outcome, Stop> {
        let releases: Vec<_> = self.clients().map(|(_, grant)| !grant).collect();
        Ok(Outcome::unless(flaw, fair_end_component(self.machine, steps, inside, &releases)?))
    }

    fn wait_with_coins(&self) -> Result<Outcome, Stop> {
        for (cell, (request, grant)) in self.clients().enumerate() {
            let waiting = !grant & request & &self.machine.clocks;
            let outcome = self.fair_trap(&waiting, &self.legal, Flaw::Starves(cell))?;
            if matches!(outcome, Outcome::Refuted(..)) {
                return Ok(outcome);
            }
        }
        Ok(Outcome::Holds)
    }

    /// By closure, whatever leads to an illegal state is illegal. So `clocks` need not say so, and
    /// its diagram, which every round of the search reads, is a third of the size.
    fn convergence(&self) -> Result<Outcome, Stop> {
        let machine = self.machine;
        let (illegal, clocks) = (!&self.legal, machine.moves(machine.clocks.clone()));
        let counted = machine.moves(&self.idle & &illegal & &machine.clocks);
        let recovery = Outcome::of(longest(machine, &counted, Some(&clocks))?, Flaw::NeverLegal);
        if matches!(recovery, Outcome::Refuted(..)) {
            return Ok(recovery);
        }
        // Two tokens could also last by taking turns, each releasing its grant while the other
        // holds one. No clock of such a run would count.
        let release = |(_, grant): (_, &Set)| machine.moves(!grant & &machine.clocks);
        let releases: Vec<_> = self.clients().map(release).collect();
        Ok(match fair_loop(machine, &illegal, &clocks, &releases)? {
            Some(trace) => Outcome::Refuted(Flaw::NeverLegal, trace),
            None => recovery,
        })
    }

    fn upset_safety(&self) -> Result<Outcome, Stop> {
        let machine = self.machine;
        let clocks = machine.moves(machine.clocks.clone());
        let upsets = machine.moves(machine.space.at_most_one(machine.changes()));
        let onwards = |states| reachable(states, |states| machine.after(&clocks, states));
        let healthy = onwards(machine.power_on.clone())?;
        let upset = onwards(machine.after(&upsets, &healthy))?;
        let failures = &self.double_grant & &machine.clocks & &upset;
        if failures.is_empty()? {
            return Ok(Outcome::Holds);
        }
        let failing = machine.starts(&failures);
        let doomed = reachable(failing.clone(), |states| machine.before(&clocks, states) & &upset)?;
        let mut walk = Walk::from(machine, &machine.power_on)?;
        walk.reach(&clocks, &machine.before(&upsets, &doomed))?;
        walk.upset(&upsets, &doomed)?;
        walk.reach(&clocks, &failing)?;
        walk.step_anywhere(&machine.moves(failures))?;
        Ok(Outcome::Refuted(Flaw::DoubleGrantAfterUpset, walk.finish()?))
    }
}

impl Prover for ArbiterProver<'_> {
    fn prove(&self, property: Property) -> Result<Outcome, Stop> {
        let has_coins = !self.machine.coins.is_empty();
        match property {
            Property::Exclusion => self.never(Flaw::TwoHolders, self.double_grant.clone()),
            Property::Closure => {
                self.never(Flaw::LeavesLegalStates, !self.machine.swapped(&self.legal))
            }
            Property::Tenure => self.tenure(),
            // `Subject::read` refuses a ring that does not.
            Property::Masking => Ok(Outcome::Holds),
            Property::Reset => reset(self.machine, &self.legal),
            Property::Wait if has_coins => self.wait_with_coins(),
            Property::Convergence if has_coins => {
                self.fair_trap(&self.machine.clocks, &!&self.legal, Flaw::NeverLegal)
            }
            Property::Wait => self.longest_wait(&self.idle),
            Property::Overtaking => self.overtaking(),
            Property::UpsetSafety => self.upset_safety(),
            Property::Convergence => self.convergence(),
            Property::Control
            | Property::Response
            | Property::Outputs
            | Property::Circulation
            | Property::Liveness
            | Property::Silence => {
                unreachable!("only bare rings have these")
            }
        }
    }
}
