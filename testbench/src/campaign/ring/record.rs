//! Takes single scenarios out of a batch, in the form that `sim` and `cosim` run.

use std::ops::Range;

use ringsmith_sim::bits::bit;
use ringsmith_sim::ring::{CellSet, Fault, RingModel, Scenario, Scheduler, Stimulus};

use super::batch::{Batch, Watcher};
use super::kernel::{Flag, Kernel, Layout, Memory, Slot};
use super::population::{GROUP, Population};
use crate::campaign::CampaignError;

/// The most steps of one scenario that are recorded.
pub(super) const MAX_RECORDED_STEPS: u64 = 1_000_000;

/// Runs a campaign's scenarios on the model alone.
pub(super) struct Recorder {
    pub kernel: Kernel,
    scheduler: Scheduler,
}

impl Recorder {
    pub fn new(ring: &RingModel, scheduler: Scheduler) -> Result<Self, CampaignError> {
        Ok(Self { kernel: Kernel::recording(ring, scheduler)?, scheduler })
    }

    /// The first `steps` steps of some scenarios of one group. Of a very long run, only the end.
    pub fn record(
        &self,
        population: &Population,
        scenarios: Range<u64>,
        steps: u64,
    ) -> Result<Vec<Scenario>, CampaignError> {
        let blank = Scenario {
            scheduler: self.scheduler,
            seed: population.seed,
            ..Scenario::new(population.ring.clone(), 0)
        };
        let mut tape = Tape {
            ring: &population.ring,
            layout: Layout::of(&population.ring),
            steps: steps.saturating_sub(MAX_RECORDED_STEPS)..steps,
            lanes: scenarios
                .clone()
                .map(|scenario| ((scenario % GROUP) as usize, blank.clone()))
                .collect(),
        };
        Batch::new(population, &self.kernel).run_watched(scenarios, &mut tape)?;
        Ok(tape.lanes.into_iter().map(|(_, scenario)| scenario).collect())
    }
}

struct Tape<'a> {
    ring: &'a RingModel,
    layout: Layout,
    steps: Range<u64>,
    lanes: Vec<(usize, Scenario)>,
}

impl Watcher for Tape<'_> {
    fn upset(&mut self, lane: usize, fault: Fault) {
        if fault.step > self.steps.start && fault.step < self.steps.end {
            let position = lane - self.lanes[0].0;
            self.lanes[position]
                .1
                .faults
                .push(Fault { step: fault.step - self.steps.start, ..fault });
        }
    }

    fn before(&mut self, step: u64, memory: &Memory) {
        if step == self.steps.start {
            for (lane, scenario) in &mut self.lanes {
                let stored =
                    |cell, plane| bit(memory.vector(self.layout.state(cell, plane)), *lane);
                scenario.start = self.ring.state_from_fn(stored);
            }
        }
    }

    fn after(&mut self, step: u64, memory: &mut Memory) {
        if step >= self.steps.end {
            return stop(memory, u64::MAX);
        }
        let moving = memory.vector(Flag::Live.slot())[0] & !memory.vector(Flag::Stuck.slot())[0];
        for (lane, scenario) in &mut self.lanes {
            if step < self.steps.start || moving >> *lane & 1 == 0 {
                continue;
            }
            let cells = |slot: fn(Layout, usize) -> Slot| {
                CellSet::from_fn(self.ring.n(), |cell| {
                    bit(memory.vector(slot(self.layout, cell)), *lane)
                })
            };
            let ticks = self.ring.has_own_clocks().then(|| cells(Layout::tick));
            scenario.schedule.push(Stimulus { input: cells(Layout::input), ticks });
            scenario.steps += 1;
        }
        // A run that an upset left stuck still has to show the state that it is stuck in.
        for (_, scenario) in &mut self.lanes {
            if scenario.faults.last().is_some_and(|fault| fault.step == scenario.steps) {
                scenario.steps += 1;
            }
        }
    }
}

/// Makes the batch end these scenarios of its first group, as mismatched.
pub(super) fn stop(memory: &mut Memory, lanes: u64) {
    let lanes = lanes & *memory.flag(Flag::Live, 0);
    *memory.flag(Flag::WrongOutput, 0) |= lanes;
    *memory.flag(Flag::Attention, 0) |= lanes;
}
