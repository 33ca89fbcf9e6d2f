//! Takes single scenarios out of a cohort, in the form that `sim` and `cosim` run.

use std::ops::Range;

use ringsmith_sim::bits::bit;
use ringsmith_sim::ring::{Fault, Scenario, Scheduler, Stimulus};

use super::cohort::{Cohort, Watcher};
use super::kernel::{Flag, Kernel, Layout, Memory};
use super::population::{Place, Population};
use crate::campaign::CampaignError;
use crate::campaign::plan::GROUP;
use crate::cosim::Flip;

/// The most steps of one scenario that are recorded.
pub(super) const MAX_RECORDED_STEPS: u64 = 1_000_000;

/// Runs a campaign's scenarios on the model alone.
pub(super) struct Recorder {
    pub kernel: Kernel,
}

impl Recorder {
    pub fn new(population: &Population) -> Result<Self, CampaignError> {
        Ok(Self { kernel: Kernel::recording(&population.ring, population.scheduler)? })
    }

    /// The first `steps` steps of some scenarios of one group. Of a very long run, only the end.
    pub fn record(
        &self,
        population: &Population,
        scenarios: Range<u64>,
        steps: u64,
    ) -> Result<Vec<(Scenario, Vec<Flip>)>, CampaignError> {
        let blank = Scenario {
            scheduler: population.scheduler.unwrap_or(Scheduler::Distributed),
            seed: population.seed,
            ..Scenario::new(population.ring.clone(), 0)
        };
        let mut tape = Tape {
            population,
            layout: Layout::of(&population.ring),
            steps: steps.saturating_sub(MAX_RECORDED_STEPS)..steps,
            lanes: scenarios
                .clone()
                .map(|scenario| ((scenario % GROUP) as usize, blank.clone(), Vec::new()))
                .collect(),
        };
        Cohort::new(population, &self.kernel).run_watched(scenarios, &mut tape)?;
        Ok(tape.lanes.into_iter().map(|(_, scenario, flips)| (scenario, flips)).collect())
    }
}

struct Tape<'a> {
    population: &'a Population,
    layout: Layout,
    steps: Range<u64>,
    lanes: Vec<(usize, Scenario, Vec<Flip>)>,
}

impl Watcher for Tape<'_> {
    fn upset(&mut self, lane: usize, step: u64, place: Place) {
        if !self.steps.contains(&step) {
            return;
        }
        let (position, step) = (lane - self.lanes[0].0, step - self.steps.start);
        let (_, scenario, flips) = &mut self.lanes[position];
        match place {
            // The start is recorded with its upsets.
            Place::State(_) if step == 0 => {}
            Place::State(bit) => {
                scenario.faults.push(Fault { step, cell: bit.cell, plane: bit.plane })
            }
            Place::Hidden(index) => {
                flips.push(Flip { step, name: self.population.hidden[index].clone() })
            }
        }
    }

    fn before(&mut self, step: u64, memory: &Memory) {
        if step == self.steps.start {
            for (lane, scenario, _) in &mut self.lanes {
                let stored =
                    |cell, plane| bit(memory.vector(self.layout.state(cell, plane)), *lane);
                scenario.start = self.population.ring.state_from_fn(stored);
            }
        }
    }

    /// The step that finds a ring stuck is kept too, since the hardware may move in it.
    fn after(&mut self, step: u64, memory: &Memory) {
        let (ring, live) = (&self.population.ring, memory.vector(Flag::Live.slot())[0]);
        for (lane, scenario, _) in &mut self.lanes {
            if !self.steps.contains(&step) || live >> *lane & 1 == 0 {
                continue;
            }
            let stored = |slot| bit(memory.vector(slot), *lane);
            let on_port = |port, cell| stored(self.layout.input(port, cell));
            scenario
                .schedule
                .push(Stimulus::from_fn(ring, on_port, |cell| stored(self.layout.tick(cell))));
            scenario.steps += 1;
        }
    }

    fn has_seen_enough(&self, step: u64) -> bool {
        step >= self.steps.end
    }
}
