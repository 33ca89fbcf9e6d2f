//! Every single and double upset of every legal state that power-on leads to.

use std::collections::VecDeque;

use itertools::Itertools;
use ringsmith_sim::ring::{RingModel, Scheduler, State, Stimulus};
use rustc_hash::FxHashSet;

use crate::campaign::CampaignError;
use crate::campaign::workers::poll_interrupt;

/// The limit on scenarios times cells. At it, a ring that recovers takes a minute or so.
const MAX_SIZE: u64 = 20_000_000_000;

/// The scenarios, numbered state by state: first each single flip, then each pair.
pub(super) struct EveryUpset {
    states: Vec<State>,
    flip_flops: u64,
}

impl EveryUpset {
    /// Finds the legal states, and gives up as soon as there are too many.
    pub fn new(
        ring: &RingModel,
        scheduler: Scheduler,
        flip_flops: usize,
    ) -> Result<Self, CampaignError> {
        let mut all = Self { states: Vec::new(), flip_flops: flip_flops as u64 };
        let (per_state, most_scenarios) = (all.per_state(), MAX_SIZE / ring.n() as u64);
        let mut seen = FxHashSet::from_iter([ring.power_on()]);
        let mut pending = VecDeque::from([ring.power_on()]);
        while let Some(state) = pending.pop_front() {
            poll_interrupt()?;
            let (legal, outcomes) = outcomes_by_cell(ring, scheduler, &state);
            for next in successors(ring, scheduler, &outcomes) {
                if seen.insert(next.clone()) {
                    pending.push_back(next);
                }
                if seen.len() as u64 * per_state > most_scenarios {
                    let states = seen.len() as u64;
                    return Err(CampaignError::TooManyUpsets { states, per_state, most_scenarios });
                }
            }
            all.states.extend(legal.then_some(state));
        }
        Ok(all)
    }

    pub fn legal_states(&self) -> u64 {
        self.states.len() as u64
    }

    pub fn scenarios(&self) -> u64 {
        self.legal_states() * self.per_state()
    }

    pub fn per_state(&self) -> u64 {
        self.flip_flops * (self.flip_flops + 1) / 2
    }

    /// The state that a scenario upsets.
    pub fn state(&self, scenario: u64) -> &State {
        &self.states[(scenario / self.per_state()) as usize]
    }

    /// The one or two flip-flops that it flips.
    pub fn flips(&self, scenario: u64) -> (usize, Option<usize>) {
        let upset = scenario % self.per_state();
        let Some(pair) = upset.checked_sub(self.flip_flops) else { return (upset as usize, None) };
        let higher = (8 * pair + 1).isqrt().div_ceil(2);
        ((pair - higher * (higher - 1) / 2) as usize, Some(higher as usize))
    }
}

/// The planes of one cell.
type Cell = Vec<bool>;

/// Whether `state` is legal, and what each cell may hold after a clock. A cell that can stay as it
/// is lists that first.
fn outcomes_by_cell(
    ring: &RingModel,
    scheduler: Scheduler,
    state: &State,
) -> (bool, Vec<Vec<Cell>>) {
    let (n, planes) = (ring.n(), ring.planes());
    let coins = ring.inputs().len() - 1;
    let clocks = |go: bool| {
        let stimulus = |fall: usize| {
            let on_port =
                |port: usize, _| port.checked_sub(1).map_or(go, |coin| fall >> coin & 1 == 1);
            Stimulus::from_fn(ring, on_port, |_| true)
        };
        (0..1 << coins).map(|fall| ring.step(state, &stimulus(fall))).collect_vec()
    };
    let (low, high) = (clocks(false), clocks(true));
    let outcomes = (0..n).map(|cell| {
        let driver = ring.driver(scheduler);
        let stay = (0..planes).map(|plane| state.bit(cell, plane)).collect();
        let stay = driver.scheduler().is_some_and(Scheduler::lets_cells_wait).then_some(stay);
        let clocks = low.iter().filter(|_| !driver.ties_go_high()).chain(&high);
        let next = clocks.map(|clock| clock.next[cell * planes..][..planes].to_vec());
        stay.into_iter().chain(next).unique().collect()
    });
    (low[0].legal, outcomes.collect())
}

/// A cell's outcome depends on its own inputs alone, so every combination of them can occur.
fn successors<'a>(
    ring: &'a RingModel,
    scheduler: Scheduler,
    outcomes: &'a [Vec<Cell>],
) -> impl Iterator<Item = State> + 'a {
    let one_at_a_time = !ring.driver(scheduler).picks_several();
    let picks = outcomes.iter().map(|choices| 0..choices.len()).multi_cartesian_product();
    picks
        .filter(move |picks| !one_at_a_time || picks.iter().filter(|&&pick| pick > 0).count() <= 1)
        .map(|picks| ring.state_from_fn(|cell, plane| outcomes[cell][picks[cell]][plane]))
}
