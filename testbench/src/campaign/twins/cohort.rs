//! Runs one vector of scenarios: each to its own strike, and from there once for every upset.

use std::array::from_fn;
use std::ops::Range;

use rand::RngCore;
use ringsmith_sim::bits::{bit, ones};

use super::step::{APART, REACHED, RESET};
use super::{Exposure, TwinCampaign};
use crate::campaign::kernel::{GENERATOR, Vectors};
use crate::campaign::plan::{GROUP, generator_of_group};
use crate::campaign::workers::{Worker, poll_interrupt};
use crate::campaign::{CampaignError, Tally};

/// How long a reset is held at first.
pub(super) const RESET_CLOCKS: u64 = 64;
/// The words in the widest vector.
const MOST_WORDS: usize = 8;
const CLOCKS_BETWEEN_POLLS: u64 = 1024;

/// A set of the lanes of a vector.
type LaneSet = [u64; MOST_WORDS];

pub(super) struct Cohort<'a> {
    campaign: &'a TwinCampaign,
    memory: Vectors<'a>,
    /// The memory in which each scenario is run to its strike.
    run_up: Vectors<'a>,
    words: usize,
    /// The number of the scenario in the first lane.
    first: u64,
    live: Vec<u64>,
    /// For each lane, the clock before which its upsets fall.
    strikes: Vec<u64>,
    /// The random generator that gives the inputs from there on.
    generator: Vec<u64>,
    /// The state of each lane at its strike.
    saved: Vec<u64>,
    /// With a waveform: for each clock from there on, the vectors of the reset and the inputs, and
    /// then one of the lanes for which the waveform has not yet ended.
    recorded: Vec<u64>,
    tally: Tally,
}

impl Worker for Cohort<'_> {
    fn run(&mut self, scenarios: Range<u64>) -> Result<(), CampaignError> {
        self.power_on(&scenarios);
        self.run_to_strikes()?;
        self.record_inputs();
        for round in 0..self.campaign.power_on.len().div_ceil(self.campaign.parts) {
            // Every round gets the same inputs, so none depends on how long the others took.
            self.memory.slots(GENERATOR[0]..GENERATOR[1] + 1).copy_from_slice(&self.generator);
            self.upset(round)?;
        }
        self.tally.scenarios += scenarios.end - scenarios.start;
        Ok(())
    }

    fn into_tally(self) -> Tally {
        self.tally
    }
}

impl<'a> Cohort<'a> {
    pub fn new(campaign: &'a TwinCampaign) -> Self {
        let (words, flip_flops) = (campaign.kernel.words(), campaign.power_on.len());
        Self {
            campaign,
            memory: campaign.kernel.vectors(),
            run_up: campaign.run_up.vectors(),
            words,
            first: 0,
            live: vec![0; words],
            strikes: Vec::new(),
            generator: vec![0; GENERATOR.len() * words],
            saved: vec![0; flip_flops * words],
            recorded: Vec::new(),
            tally: Tally { exposures: vec![Exposure::default(); flip_flops], ..Tally::default() },
        }
    }

    fn power_on(&mut self, scenarios: &Range<u64>) {
        let TwinCampaign { plan, layout, power_on, .. } = self.campaign;
        self.first = scenarios.start - scenarios.start % GROUP;
        self.strikes.clear();
        for word in 0..self.words {
            let first = self.first + word as u64 * GROUP;
            let is_live = |lane: &u64| scenarios.contains(&(first + lane));
            self.live[word] = (0..GROUP).filter(is_live).fold(0, |lanes, lane| lanes | 1 << lane);
            let mut random = generator_of_group(plan.seed, first);
            for slot in GENERATOR {
                *self.run_up.word(slot, word) = random.next_u64();
                self.generator[slot * self.words + word] = random.next_u64();
            }
            for (slot, initial) in layout.state(0).zip(power_on) {
                let unknown = random.next_u64();
                *self.run_up.word(slot, word) =
                    initial.map_or(unknown, |level| u64::from(level).wrapping_neg());
            }
            self.strikes.extend(
                (first..first + GROUP).map(|it| self.campaign.strike(it, random.next_u64())),
            );
        }
    }

    fn run_to_strikes(&mut self) -> Result<(), CampaignError> {
        let TwinCampaign { layout, stimulus, has_reset, .. } = self.campaign;
        self.run_up.slots(layout.inputs()).fill(0);
        self.run_up.slots(RESET..RESET + 1).fill(u64::MAX);
        (0..RESET_CLOCKS).filter(|_| *has_reset).for_each(|_| self.run_up.step());
        self.run_up.slots(RESET..RESET + 1).fill(0);

        let mut due: Vec<usize> =
            (0..self.strikes.len()).filter(|&lane| bit(&self.live, lane)).collect();
        due.sort_by_key(|&lane| std::cmp::Reverse(self.strikes[lane]));
        for clock in 0..=self.strikes[due[0]] {
            let mut lanes = [0; MOST_WORDS];
            while let Some(lane) = due.pop_if(|lane| self.strikes[*lane] == clock) {
                lanes[lane / 64] |= 1 << (lane % 64);
            }
            if lanes != [0; MOST_WORDS] {
                let state = self
                    .run_up
                    .slots(layout.state(0))
                    .iter()
                    .zip(lanes[..self.words].iter().cycle());
                for (saved, (now, lanes)) in self.saved.iter_mut().zip(state) {
                    *saved = *saved & !lanes | now & lanes;
                }
            }
            if let Some(stimulus) = stimulus {
                for (position, slot) in [RESET].into_iter().chain(layout.inputs()).enumerate() {
                    let level = bit(stimulus.row(clock), position);
                    self.run_up.slots(slot..slot + 1).fill(u64::from(level).wrapping_neg());
                }
            }
            self.run_up.step();
            if clock % CLOCKS_BETWEEN_POLLS == 0 {
                poll_interrupt()?;
            }
        }
        Ok(())
    }

    fn record_inputs(&mut self) {
        let Some(stimulus) = &self.campaign.stimulus else { return };
        let (words, bits) = (self.words, 1 + self.campaign.layout.inputs().len());
        self.recorded.clear();
        self.recorded.resize(self.campaign.horizon as usize * (bits + 1) * words, 0);
        for (later, vectors) in (0..).zip(self.recorded.chunks_mut((bits + 1) * words)) {
            for (lane, strike) in self.strikes.iter().enumerate() {
                if strike + later < stimulus.clocks() {
                    let row = stimulus.row(strike + later).iter().enumerate();
                    let high =
                        row.flat_map(|(word, &bits)| ones(bits).map(move |at| 64 * word + at));
                    high.chain([bits])
                        .for_each(|at| vectors[at * words + lane / 64] |= 1 << (lane % 64));
                }
            }
        }
    }

    /// The flip-flop that a lane upsets in a round. There may be none so high.
    fn target(&self, round: usize, word: usize, lane: usize) -> usize {
        let parts = self.campaign.parts;
        round * parts + ((self.first + (64 * word + lane) as u64) % parts as u64) as usize
    }

    /// Calls `count` with the counts of each flip-flop that some of `lanes` upset, and how many do.
    #[inline]
    fn each(&mut self, round: usize, lanes: LaneSet, count: impl Fn(&mut Exposure, u64)) {
        if self.campaign.parts == 1 {
            return count(&mut self.tally.exposures[round], total(lanes));
        }
        for (word, lanes) in lanes.into_iter().enumerate() {
            for lane in ones(lanes) {
                let target = self.target(round, word, lane);
                count(&mut self.tally.exposures[target], 1);
            }
        }
    }

    /// Puts both twins as they were at their strikes, but for one flip-flop. Returns the lanes that
    /// have one to flip in this round.
    fn flip(&mut self, round: usize) -> LaneSet {
        let layout = self.campaign.layout;
        for twin in [0, 1] {
            self.memory.slots(layout.state(twin)).copy_from_slice(&self.saved);
        }
        let mut flipped = [0; MOST_WORDS];
        for (word, flipped) in flipped.iter_mut().enumerate().take(self.words) {
            let mut lanes = self.live[word];
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                let alike = if self.campaign.parts == 1 { lanes } else { 1 << lane };
                if let Some(slot) = layout.state(1).nth(self.target(round, word, lane)) {
                    *self.memory.word(slot, word) ^= alike;
                    *flipped |= alike;
                }
                lanes ^= alike;
            }
        }
        flipped
    }

    fn upset(&mut self, round: usize) -> Result<(), CampaignError> {
        // The lanes in which the twins are apart, and those whose waveform has not ended.
        let mut pending = self.flip(round);
        let mut watched = pending;
        self.each(round, pending, |counts, times| counts.upsets += times);
        self.memory.slots(REACHED..REACHED + 1).fill(0);
        let mut left = total(pending);
        for clock in 0..self.campaign.horizon {
            if !self.recorded.is_empty() {
                let going = self.apply_recorded(clock);
                self.count_reached(round, without(watched, going));
                [pending, watched] = [pending, watched].map(|lanes| within(lanes, going));
                left = total(pending);
            }
            if left == 0 {
                break;
            }
            self.memory.step();
            self.tally.steps += left;
            let rejoined = without(pending, lanes_of(self.memory.vector(APART)));
            if rejoined != [0; MOST_WORDS] {
                self.each(round, rejoined, |counts, times| counts.rejoin(clock + 1, times));
                (pending, left) = (without(pending, rejoined), left - total(rejoined));
            }
            if clock % CLOCKS_BETWEEN_POLLS == 0 {
                poll_interrupt()?;
            }
        }
        self.count_reached(round, watched);
        Ok(())
    }

    /// Sets the reset and the inputs, and returns the lanes for which the waveform has them.
    fn apply_recorded(&mut self, clock: u64) -> LaneSet {
        let (inputs, words) = (self.campaign.layout.inputs(), self.words);
        let stride = (inputs.len() + 2) * words;
        let (reset, rest) = self.recorded[clock as usize * stride..][..stride].split_at(words);
        let (levels, going) = rest.split_at(rest.len() - words);
        self.memory.slots(RESET..RESET + 1).copy_from_slice(reset);
        self.memory.slots(inputs).copy_from_slice(levels);
        lanes_of(going)
    }

    /// Twins that have agreed once stay alike, so this can wait until the last lane is done.
    fn count_reached(&mut self, round: usize, lanes: LaneSet) {
        let reached = within(lanes, lanes_of(self.memory.vector(REACHED)));
        self.each(round, reached, |counts, times| counts.reached += times);
    }
}

#[inline]
fn lanes_of(vector: &[u64]) -> LaneSet {
    vector.try_into().unwrap_or_else(|_| from_fn(|word| vector.get(word).copied().unwrap_or(0)))
}

#[inline]
fn within(lanes: LaneSet, others: LaneSet) -> LaneSet {
    from_fn(|word| lanes[word] & others[word])
}

#[inline]
fn without(lanes: LaneSet, others: LaneSet) -> LaneSet {
    from_fn(|word| lanes[word] & !others[word])
}

#[inline]
fn total(lanes: LaneSet) -> u64 {
    lanes.iter().map(|word| u64::from(word.count_ones())).sum()
}
