//! One core's searches, of one ring after another.

use ringsmith_protocol::{Program, Variable};

use super::alike::Comparisons;
use super::cases::{Case, Ring};
use super::chance::StateGraph;
use super::conditions::Conditions;
use super::longest::Longest;
use super::stop::{Reason, Stop};
use super::system::System;
use crate::election::{ElectionError, Failure, Scenario};

/// The most messages, and the first case that can take as many.
#[derive(Clone)]
pub(super) struct Costliest {
    pub messages: u32,
    pub case: Case,
}

impl Costliest {
    fn or_worse(self, later: Self) -> Self {
        if later.messages > self.messages { later } else { self }
    }
}

/// What some rings cost.
#[derive(Clone)]
pub(super) struct Costs {
    pub with_everyone: Costliest,
    pub with_any_initiators: Costliest,
}

impl Costs {
    pub fn or_worse(self, later: Self) -> Self {
        Self {
            with_everyone: self.with_everyone.or_worse(later.with_everyone),
            with_any_initiators: self.with_any_initiators.or_worse(later.with_any_initiators),
        }
    }
}

/// The case whose search ended early, and why.
pub(super) type Stopped = Box<(Case, Stop)>;

pub(super) struct Worker<'a> {
    system: System<'a>,
    conditions: Conditions,
    draws: bool,
    longest: Longest,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Program, live: &'a [Vec<Variable>], conditions: Conditions) -> Self {
        let system = System::new(program, live, conditions);
        Self { system, conditions, draws: program.draws(), longest: Longest::default() }
    }

    /// Searches a ring with each set of initiators, of which the first is everyone.
    ///
    /// A run that fails is a real one whatever was assumed, but a count stands only after a review.
    pub fn search(
        &mut self,
        ring: &Ring,
        initiator_sets: &[u64],
    ) -> Result<(Costs, Comparisons), Stopped> {
        loop {
            self.system.lay(ring);
            self.longest.clear();
            let with_everyone = self.search_case(ring, initiator_sets[0])?;
            let mut with_any_initiators = with_everyone.clone();
            for &fewer in &initiator_sets[1..] {
                with_any_initiators = with_any_initiators.or_worse(self.search_case(ring, fewer)?);
            }
            if let Some(compared) = self.system.review() {
                return Ok((Costs { with_everyone, with_any_initiators }, compared));
            }
        }
    }

    fn search_case(&mut self, ring: &Ring, initiators: u64) -> Result<Costliest, Stopped> {
        let case = Case { ring: ring.clone(), initiators, conditions: self.conditions };
        let start = self.system.start(ring, initiators);
        let found = self.system.check_room(0).and_then(|()| match self.draws {
            true => StateGraph::search(&mut self.system, start, &mut self.longest.path),
            false => self.longest.search(&mut self.system, start),
        });
        match found {
            Ok(messages) => Ok(Costliest { messages, case }),
            Err(stop) => Err(Box::new((case, stop))),
        }
    }

    /// Writes the case's longest run into its scenario, or else one that fails, and returns how.
    pub fn witness(
        mut self,
        case: &Case,
        scenario: &mut Scenario,
    ) -> Result<Option<Failure>, ElectionError> {
        let searched = self.search(&case.ring, &[case.initiators]).map_err(|stopped| stopped.1);
        let Self { mut system, mut longest, draws, .. } = self;
        let start = system.start(&case.ring, case.initiators);
        // A search of draws leaves its run behind by itself.
        let retraced =
            searched.and_then(|_| if draws { Ok(()) } else { longest.retrace(&mut system, start) });
        let failure = match retraced.map_err(|Stop(reason)| *reason) {
            Ok(()) => None,
            Err(Reason::Fails(failure)) => Some(failure),
            Err(Reason::Refused(error)) => return Err(error),
            Err(Reason::Computes(_)) => unreachable!("only marked words are watched"),
        };
        system.record(&longest.path, scenario)?;
        Ok(failure)
    }
}
