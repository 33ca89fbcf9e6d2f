//! Runs a cohort, which is the scenarios of one vector, and counts what happens in them.
//!
//! The kernel does all that happens in every step. This does what is rare: starts, upsets,
//! recoveries and failures.

use std::ops::Range;

use rand::RngCore;
use ringsmith_sim::bits::ones;
use ringsmith_sim::ring::{State, StateBit};

use super::every_upset::EveryUpset;
use super::group::{Group, Recoveries, count};
use super::kernel::{Flag, GENERATOR, Kernel, Layout, Memory, Slot};
use super::population::{Origin, Place, Population};
use crate::campaign::plan::{GROUP, generator_of_group};
use crate::campaign::workers::{Worker, poll_interrupt};
use crate::campaign::{CampaignError, Cause, Recovery, Tally};

const STEPS_BETWEEN_POLLS: u64 = 1024;

/// Looks on while a cohort runs.
pub(super) trait Watcher {
    /// A scenario of the first group suffers an upset before `step`.
    fn upset(&mut self, _lane: usize, _step: u64, _place: Place) {}

    /// The kernel is about to take `step`, whose upsets have been applied.
    fn before(&mut self, _step: u64, _memory: &Memory) {}

    /// The kernel has taken `step`, and its flags have yet to be read.
    fn after(&mut self, _step: u64, _memory: &Memory) {}

    /// The scenarios of the first group in which hardware outside the kernel went wrong at `step`.
    fn mismatched(&self, _step: u64) -> u64 {
        0
    }

    /// Whether the cohort may be dropped after `step`, with its counts unfinished.
    fn has_seen_enough(&self, _step: u64) -> bool {
        false
    }
}

impl Watcher for () {}

/// What ends a scenario, beyond a mismatch.
#[derive(Clone, Copy)]
struct Endings {
    /// Standing still in a legal state, where another ring would rest until its next upset.
    rest: bool,
    /// Recovering.
    recovery: bool,
    /// Leaving the legal states.
    relapse: bool,
    /// Being stuck before the last step. With the ports alone, the hardware must be seen to stay.
    early_standstill: bool,
}

impl Endings {
    fn of(Population { ring, origin, scheduler, .. }: &Population) -> Self {
        Self {
            rest: ring.algorithm().goal.keeps_moving(),
            recovery: matches!(origin, Origin::EveryUpset(_)),
            relapse: scheduler.is_some() && !ring.algorithm().legal.always,
            early_standstill: !matches!(origin, Origin::PowerOn),
        }
    }
}

pub(super) struct Cohort<'a> {
    population: &'a Population,
    endings: Endings,
    layout: Layout,
    /// Where the flip-flops of the state path are.
    state_slots: Vec<Slot>,
    memory: Memory<'a>,
    groups: Vec<Group>,
    live: u64,
    tally: Tally,
    recovery: Recoveries,
    fired: Vec<u64>,
}

impl Worker for Cohort<'_> {
    fn run(&mut self, scenarios: Range<u64>) -> Result<(), CampaignError> {
        self.run_watched(scenarios, &mut ())
    }

    fn into_tally(self) -> Tally {
        let rules = self.population.ring.rule_names().map(str::to_owned);
        let recovery = Cause::ALL.into_iter().zip(self.recovery);
        Tally {
            rules: rules.zip(self.fired).collect(),
            recovery: recovery.filter(|(_, recovery)| *recovery != Recovery::default()).collect(),
            ..self.tally
        }
    }
}

impl<'a> Cohort<'a> {
    pub fn new(population: &'a Population, kernel: &'a Kernel) -> Self {
        let layout = Layout::of(&population.ring);
        let state_slots =
            on_path(&population.flip_flops).map(|bit| layout.state(bit.cell, bit.plane));
        Self {
            population,
            endings: Endings::of(population),
            layout,
            state_slots: state_slots.collect(),
            memory: kernel.memory(),
            groups: Vec::new(),
            live: 0,
            tally: Tally::default(),
            recovery: Default::default(),
            fired: vec![0; population.ring.rule_names().len()],
        }
    }

    /// Runs scenarios that lie within one vector.
    pub fn run_watched(
        &mut self,
        scenarios: Range<u64>,
        watcher: &mut impl Watcher,
    ) -> Result<(), CampaignError> {
        self.start(scenarios, watcher);
        let steps = self.population.steps;
        let (mut upsets, mut next_upset) = (0, self.population.upset_step(0));
        for step in 0..steps {
            while next_upset == Some(step) {
                self.upset(upsets, step, watcher);
                upsets += 1;
                next_upset = self.population.upset_step(upsets);
            }
            self.step(step, watcher);
            if watcher.has_seen_enough(step) {
                return Ok(());
            }
            if self.live == 0 {
                break;
            }
            if step % STEPS_BETWEEN_POLLS == 0 {
                poll_interrupt()?;
            }
        }
        self.finish(watcher);
        Ok(())
    }

    fn finish(&mut self, watcher: &mut impl Watcher) {
        let &Population { steps, recover_within, .. } = self.population;
        for (rule, scenarios) in self.fired.iter_mut().enumerate() {
            let fired = self.memory.vector(self.layout.fired(rule));
            *scenarios += fired.iter().copied().map(count).sum::<u64>();
        }
        if self.live == 0 {
            return;
        }
        // One more call shows the outputs and the legality of the last state. It is no step.
        self.step(steps, watcher);
        for word in 0..self.groups.len() {
            let lanes = *self.memory.flag(Flag::Live, word);
            let recovering = lanes & !*self.memory.flag(Flag::Recovered, word);
            let slow = self.groups[word].slower_than(recover_within, recovering, steps + 1);
            self.note_slow(word, slow, steps);
            self.retire(word, lanes, steps);
        }
    }

    fn start(&mut self, scenarios: Range<u64>, watcher: &mut impl Watcher) {
        let Population { origin, start, seed, .. } = self.population;
        self.live = scenarios.end - scenarios.start;
        self.tally.scenarios += self.live;
        self.memory.reset();
        self.groups.clear();
        for (word, group) in (scenarios.start / GROUP..scenarios.end.div_ceil(GROUP)).enumerate() {
            let first_scenario = group * GROUP;
            let own =
                scenarios.start.max(first_scenario)..scenarios.end.min(first_scenario + GROUP);
            *self.memory.flag(Flag::Live, word) = lanes_of(&own);
            let mut random = generator_of_group(*seed, first_scenario);
            for slot in GENERATOR {
                *self.memory.word(slot, word) = random.next_u64();
            }
            if let (Origin::Random { .. }, None) = (origin, start) {
                self.memory.fill_word(word, &self.state_slots, || random.next_u64());
            }
            self.groups.push(Group::new(first_scenario, random));
            if let (Origin::Random { .. }, Some(start)) = (origin, start) {
                self.set_ones(start, word, u64::MAX);
            }
            if let Origin::EveryUpset(all) = origin {
                self.start_upset(all, word, own, watcher);
            }
        }
    }

    fn start_upset(
        &mut self,
        all: &EveryUpset,
        word: usize,
        scenarios: Range<u64>,
        watcher: &mut impl Watcher,
    ) {
        let flip_flops = &self.population.flip_flops;
        let mut first = scenarios.start;
        while first < scenarios.end {
            let alike = first..(first + 1).next_multiple_of(all.per_state()).min(scenarios.end);
            self.set_ones(all.state(first), word, lanes_of(&alike));
            first = alike.end;
        }
        for scenario in scenarios {
            let (lane, (one, other)) = (scenario % GROUP, all.flips(scenario));
            for index in [one].into_iter().chain(other) {
                self.flip(flip_flops[index], word, 1 << lane);
                if let place @ Place::Hidden(_) = flip_flops[index] {
                    self.groups[word].watched_to_the_end |= 1 << lane;
                    watcher.upset(lane as usize, 0, place);
                }
            }
            let cause = other.map_or(Cause::SingleUpset, |_| Cause::DoubleUpset);
            self.groups[word].begin_recovery(lane as usize, cause, 0);
        }
    }

    /// Puts lanes that hold zeros in a state.
    fn set_ones(&mut self, state: &State, word: usize, lanes: u64) {
        let bits = on_path(&self.population.flip_flops);
        for bit in bits.filter(|bit| state.bit(bit.cell, bit.plane)) {
            self.flip(Place::State(bit), word, lanes);
        }
    }

    fn flip(&mut self, place: Place, word: usize, lanes: u64) {
        let slot = match place {
            Place::State(bit) => Some(self.layout.state(bit.cell, bit.plane)),
            Place::Hidden(index) => self.memory.hidden(index),
        };
        slot.into_iter().for_each(|slot| *self.memory.word(slot, word) ^= lanes);
    }

    /// Upsets one lane of each group, unless it is still recovering: that would spoil its time.
    fn upset(&mut self, index: u64, step: u64, watcher: &mut impl Watcher) {
        let flip_flops = &self.population.flip_flops;
        for word in 0..self.groups.len() {
            // The draws are made for every lane, live or not, so that sharding changes nothing.
            let (lane, flip_flop) = self.groups[word].draw_upset(index, flip_flops.len());
            let place = flip_flops[flip_flop];
            let ready =
                *self.memory.flag(Flag::Live, word) & *self.memory.flag(Flag::Recovered, word);
            if ready & 1 << lane == 0 {
                continue;
            }
            if let Place::State(_) = place {
                self.groups[word].begin_recovery(lane, Cause::SingleUpset, step);
                *self.memory.flag(Flag::Recovered, word) ^= 1 << lane;
            } else {
                self.tally.hidden_upsets += 1;
            }
            self.flip(place, word, 1 << lane);
            watcher.upset(lane, step, place);
        }
    }

    #[inline]
    fn step(&mut self, step: u64, watcher: &mut impl Watcher) {
        watcher.before(step, &self.memory);
        self.memory.step();
        watcher.after(step, &self.memory);
        let wrong_elsewhere = watcher.mismatched(step) & *self.memory.flag(Flag::Live, 0);
        let attention = self.memory.vector(Flag::Attention.slot()).iter().enumerate();
        let words =
            attention.fold(0, |words, (word, &lanes)| words | u64::from(lanes != 0) << word);
        for word in ones(words | u64::from(wrong_elsewhere != 0)) {
            self.attend(word, if word == 0 { wrong_elsewhere } else { 0 }, step);
        }
    }

    fn attend(&mut self, word: usize, wrong_elsewhere: u64, step: u64) {
        let (Population { steps, recover_within: limit, .. }, endings) =
            (self.population, self.endings);
        let flags = self.memory.flags(word);
        let lanes = flags[Flag::Attention as usize] | wrong_elsewhere;
        let flag = |flag: Flag| flags[flag as usize] & lanes;
        let (legal, recovered) = (flag(Flag::Legal), flag(Flag::Recovered));
        let clocked = only_if(step < *steps, lanes);
        let going_on = only_if(!endings.early_standstill, clocked) | only_if(!endings.rest, legal);
        let stuck = flag(Flag::Stuck) & !going_on;
        let stepped = clocked & !stuck;
        let wrong_output = flag(Flag::WrongOutput) | wrong_elsewhere;
        let mismatched = wrong_output | flag(Flag::WrongState) & clocked;
        let (healed, relapsed) = (legal & !recovered, recovered & !legal);

        let group = &mut self.groups[word];
        group.end_recoveries(healed, step, &mut self.recovery);
        group.stop_the_clock(flag(Flag::Granting) & !legal);
        group.count_double_grants(flag(Flag::DoubleGrant) & stepped, &mut self.recovery);
        *self.memory.flag(Flag::Recovered, word) ^= healed | only_if(!endings.relapse, relapsed);

        let failed = mismatched | only_if(endings.relapse, relapsed);
        let finished = only_if(endings.recovery, healed & !group.watched_to_the_end);
        let never_heals = group.slower_than(*limit, stuck & !legal, u64::MAX);
        let slow = (group.slower_than(*limit, healed, step) | never_heals) & !failed;
        let ended = failed | stuck | finished | slow;
        if ended == 0 {
            return;
        }
        if let Some(scenario) = group.first_of(failed) {
            self.tally.note_failure(scenario, step);
            self.tally.mismatches += count(mismatched);
            self.tally.violations += count(failed & !mismatched);
        }
        self.note_slow(word, slow, step);
        self.tally.stuck += count(stuck & !failed);
        self.tally.steps += count(ended & stepped & !wrong_output);
        self.retire(word, ended, step);
    }

    #[inline]
    fn note_slow(&mut self, word: usize, lanes: u64, step: u64) {
        if let Some(scenario) = self.groups[word].first_of(lanes) {
            self.tally.first_slow =
                self.tally.first_slow.into_iter().chain([(scenario, step)]).min();
            self.tally.too_slow += count(lanes);
        }
    }

    #[inline]
    fn retire(&mut self, word: usize, lanes: u64, steps: u64) {
        self.groups[word].count_unrecovered(lanes, &mut self.recovery);
        *self.memory.flag(Flag::Live, word) &= !lanes;
        self.live -= count(lanes);
        self.tally.steps += count(lanes) * steps;
    }
}

fn only_if(condition: bool, lanes: u64) -> u64 {
    if condition { lanes } else { 0 }
}

fn on_path(flip_flops: &[Place]) -> impl Iterator<Item = StateBit> {
    flip_flops
        .iter()
        .map_while(|place| if let Place::State(bit) = place { Some(*bit) } else { None })
}

/// The lanes of some scenarios of one group.
fn lanes_of(scenarios: &Range<u64>) -> u64 {
    u64::MAX >> (GROUP - (scenarios.end - scenarios.start)) << (scenarios.start % GROUP)
}
