//! Decides what is searched and what is sampled at each size, and sums it up as a finding.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_protocol::{Position, Program};

use super::alike::Settled;
use super::cases::{Case, IdValues, Ring, id_orders, initiator_sets, orders, swaps};
use super::conditions::{Conditions, DRAW_MARK, ID_MARK};
use super::sweep::{Sweeper, Swept};
use super::worker::Costs;
use super::{Demands, Finding, THOROUGH_NODES, UNBOUNDED};
use crate::election::{ElectionError, Failure, Protocol, Scenario};

/// The random runs that stand in for what a search leaves out.
const SAMPLED_RUNS: usize = 1000;

/// What the rings cost, or a run that goes wrong.
type Outcome = Result<Costs, (Failure, Scenario)>;

/// What is known of one size.
#[derive(Clone)]
struct Searched {
    outcome: Outcome,
    conditions: Conditions,
    computes_with_ids: Option<Position>,
    other_id_sets: usize,
    sampled_runs: usize,
}

pub(super) struct Checker<'a> {
    protocol: &'a Protocol,
    program: &'a Program,
    sweeper: Sweeper<'a>,
    demands: Demands,
    searched: BTreeMap<usize, Searched>,
}

impl<'a> Checker<'a> {
    pub fn new(protocol: &'a Protocol, demands: Demands) -> Self {
        let (program, sweeper) = (protocol.program(), Sweeper::new(protocol));
        Self { protocol, program, sweeper, demands, searched: BTreeMap::new() }
    }

    pub fn finding(&mut self, n: usize) -> Result<Finding, ElectionError> {
        let Searched { outcome, conditions, computes_with_ids, other_id_sets, sampled_runs } =
            self.with_small_rings(n)?;
        let most = outcome.as_ref().map_or(0, |costs| costs.with_any_initiators.messages);
        let (worst_messages, witness) = match (outcome, self.excess(most)) {
            (Err((failure, witness)), _) => (Err(failure), witness),
            (Ok(Costs { with_any_initiators: costliest, .. }), Some(failure)) => {
                (Err(failure), self.sweeper.witness(&costliest.case)?.0)
            }
            (Ok(Costs { with_everyone: costliest, .. }), None) => {
                (Ok(costliest.messages.into()), self.sweeper.witness(&costliest.case)?.0)
            }
        };
        Ok(Finding {
            n,
            worst_messages,
            witness,
            worst_with_any_initiators: most.into(),
            orders: id_orders(self.program, &self.demands, n).1,
            random_words: conditions.random_words(self.program),
            initiator_sets: initiator_sets(n).len(),
            swaps: swaps(self.program, n).len(),
            reorder: Conditions::new(self.program, &self.demands, n).reorder,
            computes_with_ids,
            other_id_sets,
            sampled_runs,
        })
    }

    /// How this many messages break the demanded bound, if they do.
    fn excess(&self, messages: u32) -> Option<Failure> {
        let limit = self.demands.max_messages?;
        if messages == UNBOUNDED {
            return Some(Failure::NoBound { limit });
        }
        let messages = messages.into();
        (messages > limit).then_some(Failure::TooManyMessages { messages, limit })
    }

    /// A large ring's search leaves much out, so the small rings must pass theirs first.
    fn with_small_rings(&mut self, n: usize) -> Result<Searched, ElectionError> {
        let mut computes_with_ids = None;
        for size in (2..=THOROUGH_NODES).filter(|_| n > THOROUGH_NODES).chain([n]) {
            if !self.searched.contains_key(&size) {
                self.searched.insert(size, self.search(size)?);
            }
            let searched = &self.searched[&size];
            computes_with_ids = computes_with_ids.or(searched.computes_with_ids.clone());
            if size == n || searched.outcome.is_err() {
                return Ok(Searched { computes_with_ids, ..searched.clone() });
            }
        }
        unreachable!("the last size is `n`")
    }

    fn search(&self, n: usize) -> Result<Searched, ElectionError> {
        let mut searched = self.search_plain_ids(n)?;
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(n as u64);
        let widths = self.demands.widths().into_iter();
        let values: Vec<_> = widths.map(|bits| IdValues::new(self.program, bits)).collect();
        let searches_values = searched.computes_with_ids.is_some() && n <= THOROUGH_NODES;
        if searches_values {
            values.iter().try_for_each(|it| self.search_other_ids(&mut searched, it, random))?;
        }
        if searches_values || searched.conditions.computes_with_draws || n > THOROUGH_NODES {
            for values in values.iter().cycle().take(SAMPLED_RUNS) {
                self.sample(&mut searched, values, random)?;
            }
        }
        Ok(searched)
    }

    /// Searches the IDs 0 to `n - 1`, and starts again without each mark that the program misuses.
    fn search_plain_ids(&self, n: usize) -> Result<Searched, ElectionError> {
        let mut conditions = Conditions::new(self.program, &self.demands, n);
        let (mut marks, mut computes_with_ids) = (ID_MARK | DRAW_MARK, None);
        let outcome = loop {
            match self.sweep_orders(Conditions { marks, ..conditions })? {
                Swept::Computes(misuse) => {
                    marks &= !misuse.marks;
                    conditions.computes_with_draws = marks & DRAW_MARK == 0;
                    let place = (misuse.marks & ID_MARK != 0).then_some(misuse.position);
                    computes_with_ids = computes_with_ids.or(place);
                }
                Swept::Elects(costs) => break Ok(costs),
                Swept::Fails(case) => break Err(self.failure_of(&case)?),
            }
        };
        Ok(Searched { outcome, conditions, computes_with_ids, other_id_sets: 0, sampled_runs: 0 })
    }

    fn sweep_orders(&self, conditions: Conditions) -> Result<Swept, ElectionError> {
        let (n, swaps) = (conditions.n, swaps(self.program, conditions.n));
        let orders = || id_orders(self.program, &self.demands, n);
        let count = swaps.len() * orders().1;
        let rings =
            swaps.into_iter().flat_map(|swapped| orders().0.map(move |ids| Ring { ids, swapped }));
        // Alike orders are found by turning the ring, which would move swaps and initiators.
        let shares = n > THOROUGH_NODES && conditions.marks_ids() && !self.program.anonymous;
        let settled = shares.then(|| Settled::none_of(count));
        self.sweeper.sweep(conditions, (rings, count), &initiator_sets(n), settled.as_ref())
    }

    /// Searches sets of these values, with every node initiating, unless a run has failed already.
    fn search_other_ids(
        &self,
        searched: &mut Searched,
        values: &IdValues,
        random: &mut impl Rng,
    ) -> Result<(), ElectionError> {
        let Ok(so_far) = &searched.outcome else { return Ok(()) };
        let conditions = Conditions { bits: values.bits, reorder: false, ..searched.conditions };
        let (n, sets) = (conditions.n, values.sets(conditions.n, random));
        searched.other_id_sets += sets.len();
        let count = sets.len() * (1..n).product::<usize>();
        let rings = sets.into_iter().flat_map(orders).map(|ids| Ring { ids, swapped: 0 });
        let everyone = &initiator_sets(n)[..1];
        searched.outcome = match self.sweeper.sweep(conditions, (rings, count), everyone, None)? {
            Swept::Elects(costs) => Ok(so_far.clone().or_worse(costs)),
            Swept::Fails(case) => Err(self.failure_of(&case)?),
            Swept::Computes(_) => unreachable!("only marked words are watched"),
        };
        Ok(())
    }

    /// Makes one run with random IDs, initiators, swaps and delays, unless one has failed already.
    fn sample(
        &self,
        searched: &mut Searched,
        values: &IdValues,
        random: &mut impl Rng,
    ) -> Result<(), ElectionError> {
        if searched.outcome.is_err() {
            return Ok(());
        }
        searched.sampled_runs += 1;
        let ids = values.sample(searched.conditions.n, random).to_vec();
        let scenario = Scenario {
            reorder: self.program.unordered,
            ..Scenario::random(self.protocol.clone(), ids, values.bits, random)
        };
        let winner = self.demands.winner.map(|winner| winner.among(scenario.ids.iter().copied()));
        let leader = scenario.run(|_, _| {})?.leader;
        if let Err(failure) = leader.and_then(|leader| leader.must_be(winner)) {
            searched.outcome = Err((failure, scenario));
        }
        Ok(())
    }

    fn failure_of(&self, case: &Case) -> Result<(Failure, Scenario), ElectionError> {
        let (witness, failure) = self.sweeper.witness(case)?;
        if failure == Some(Failure::CannotEnd) && witness.run(|_, _| {})?.leader.is_ok() {
            let tried = case.conditions.random_words(self.program).len();
            return Err(ElectionError::TooFewDraws { n: case.conditions.n, tried });
        }
        Ok((failure.expect("a case that failed once fails again"), witness))
    }
}
