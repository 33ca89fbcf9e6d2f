//! The scenarios of one machine word: what each is recovering from, and since when.

use rand::{Rng, RngCore};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_sim::bits::ones;

use crate::campaign::plan::GROUP;
use crate::campaign::{Cause, Recovery};

/// The recoveries from each of [`Cause::ALL`].
pub(super) type Recoveries = [Recovery; Cause::ALL.len()];

pub(super) struct Group {
    first_scenario: u64,
    random: Xoshiro256PlusPlus,
    /// Shuffles the order in which the lanes are upset.
    upset_order: u64,
    /// The step from which each lane's recovery is counted.
    since: [u64; GROUP as usize],
    cause: [Cause; GROUP as usize],
    /// The lanes that have had neither an upset nor a held grant, and so can be counted together.
    undisturbed: u64,
    /// The lanes whose latest recovery has seen a double grant.
    double_granted: u64,
    /// The lanes whose latest recovery has been counted, though they may since have relapsed.
    counted: u64,
    /// The lanes that start with an upset off the state path, whose effect may come at any time.
    pub watched_to_the_end: u64,
}

impl Group {
    /// Every lane is recovering from its start.
    pub fn new(first_scenario: u64, random: Xoshiro256PlusPlus) -> Self {
        Self {
            first_scenario,
            random,
            upset_order: 0,
            since: [0; _],
            cause: [Cause::Start; _],
            undisturbed: u64::MAX,
            double_granted: 0,
            counted: 0,
            watched_to_the_end: 0,
        }
    }

    /// The lowest scenario among `lanes`.
    pub fn first_of(&self, lanes: u64) -> Option<u64> {
        ones(lanes).next().map(|lane| self.first_scenario + lane as u64)
    }

    /// The lane of upset number `index`, and which of so many flip-flops it strikes.
    pub fn draw_upset(&mut self, index: u64, flip_flops: usize) -> (usize, usize) {
        if index.is_multiple_of(GROUP) {
            self.upset_order = self.random.next_u64();
        }
        let lane = (index ^ self.upset_order) % GROUP;
        (lane as usize, self.random.random_range(0..flip_flops as u32) as usize)
    }

    pub fn begin_recovery(&mut self, lane: usize, cause: Cause, step: u64) {
        (self.since[lane], self.cause[lane]) = (step, cause);
        for lanes in [&mut self.double_granted, &mut self.undisturbed, &mut self.counted] {
            *lanes &= !(1 << lane);
        }
    }

    /// Counts the recoveries that end at `step`, unless they have ended before.
    #[inline]
    pub fn end_recoveries(&mut self, lanes: u64, step: u64, all: &mut Recoveries) {
        let first_time = lanes & !self.counted;
        self.counted |= lanes;
        if first_time & self.undisturbed != 0 {
            all[Cause::Start as usize].times.record(step, count(first_time & self.undisturbed));
        }
        for lane in ones(first_time & !self.undisturbed) {
            all[self.cause[lane] as usize].times.record(step - self.since[lane], 1);
        }
    }

    /// Leaves this step out of the lanes' recoveries, as an arbiter has held a grant in it.
    #[inline]
    pub fn stop_the_clock(&mut self, lanes: u64) {
        ones(lanes).for_each(|lane| self.since[lane] += 1);
        self.undisturbed &= !lanes;
    }

    #[inline]
    pub fn count_double_grants(&mut self, lanes: u64, all: &mut Recoveries) {
        for lane in ones(lanes & !self.double_granted) {
            all[self.cause[lane] as usize].double_grants += 1;
        }
        self.double_granted |= lanes;
    }

    /// Counts the recoveries that are under way in scenarios that end.
    #[inline]
    pub fn count_unrecovered(&self, lanes: u64, all: &mut Recoveries) {
        let under_way = lanes & !self.counted;
        if under_way != 0 {
            all[Cause::Start as usize].unrecovered += count(under_way & self.undisturbed);
        }
        for lane in ones(under_way & !self.undisturbed) {
            all[self.cause[lane] as usize].unrecovered += 1;
        }
    }

    /// Those of `lanes` whose recovery takes more than `limit` steps if it ends at `step`.
    #[inline]
    pub fn slower_than(&self, limit: Option<u64>, lanes: u64, step: u64) -> u64 {
        let Some(limit) = limit else { return 0 };
        let slow = ones(lanes).filter(|&lane| step.saturating_sub(self.since[lane]) > limit);
        slow.fold(0, |all, lane| all | 1 << lane)
    }
}

pub(super) fn count(lanes: u64) -> u64 {
    lanes.count_ones().into()
}
