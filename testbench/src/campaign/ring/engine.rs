//! What runs a population of scenarios: a widened kernel, or Verilator.

use std::ops::Range;

use ringsmith_sim::gates::Gate;

use super::cohort::Cohort;
use super::kernel::{Kernel, Width};
use super::one_at_a_time::OneAtATime;
use super::population::Population;
use super::record::{MAX_RECORDED_STEPS, Recorder};
use crate::campaign::plan::{GROUP, within};
use crate::campaign::workers::share_out;
use crate::campaign::{CampaignError, Tally};
use crate::cosim::{RESET_CLOCKS, Simulator};
use crate::gates::{GatesError, RingCircuit, Wire};
use crate::hardware::Hardware;
use crate::sat::Assignment;
use crate::tools::ToolError;

const MOST_SCENARIOS_BY_DEFAULT: u64 = 1_000_000;
/// A thread claims cohorts until it has about this many cell-steps of one lane.
const WORK_PER_CLAIM: u64 = 1 << 18;

pub(super) enum Engine {
    Widened(Kernel),
    OneAtATime { reason: String, recorder: Recorder, simulator: Box<Simulator> },
}

impl Engine {
    /// `circuit` is what [`widen`] has made of the hardware.
    pub fn new(
        hardware: &Hardware,
        circuit: &Result<RingCircuit, String>,
        population: &Population,
        width: Width,
    ) -> Result<Self, CampaignError> {
        let Population { ring, scheduler, steps, .. } = population;
        match circuit {
            Ok(circuit) => Ok(Self::Widened(Kernel::comparing(ring, *scheduler, circuit, width)?)),
            Err(reason) => {
                let simulator = Box::new(Simulator::rtl(hardware)?);
                let what = "the length of a scenario that cannot be widened";
                within(what, *steps, 1, MAX_RECORDED_STEPS)?;
                let recorder = Recorder::new(population)?;
                Ok(Self::OneAtATime { reason: reason.clone(), recorder, simulator })
            }
        }
    }

    /// As many scenarios as take a few seconds, but enough to be worth starting for.
    pub fn usual_scenarios(&self, Population { ring, steps, .. }: &Population) -> u64 {
        let (cell_steps, least) = match self {
            Self::Widened(_) => (64_000_000_000, 256),
            Self::OneAtATime { .. } => (128_000_000, 16),
        };
        (cell_steps / (steps * ring.n() as u64)).clamp(least, MOST_SCENARIOS_BY_DEFAULT)
    }

    pub fn count(
        &self,
        population: &Population,
        scenarios: Range<u64>,
    ) -> Result<Tally, CampaignError> {
        match self {
            Self::Widened(kernel) => {
                let cohorts =
                    WORK_PER_CLAIM.div_ceil(population.steps * population.ring.n() as u64);
                let cohort = GROUP * kernel.words() as u64;
                share_out(scenarios, cohort, cohorts, || Cohort::new(population, kernel))
            }
            Self::OneAtATime { recorder, simulator, .. } => {
                let cohort = OneAtATime::cohort_size(population);
                share_out(scenarios, cohort, 1, || OneAtATime::new(population, recorder, simulator))
            }
        }
    }
}

/// The hardware's gates as they are once its reset is over, or else why it cannot be widened.
pub(super) fn widen(hardware: &Hardware) -> Result<Result<RingCircuit, String>, CampaignError> {
    Ok(match RingCircuit::read(hardware) {
        Ok(circuit) => Ok(after_reset(circuit)),
        Err(GatesError::Tool(error)) if !matches!(error, ToolError::Failed { .. }) => {
            return Err(error.into());
        }
        Err(error @ (GatesError::Undefined(_) | GatesError::Ports(_))) => return Err(error.into()),
        Err(GatesError::Obstacle(obstacle)) => Err(obstacle.to_string()),
        // Verilator either accepts what Yosys did not, or says what is wrong as `cosim` would.
        Err(other) => Err(other.to_string()),
    })
}

/// Makes what a reset leaves in each flip-flop its power-on value.
fn after_reset(mut circuit: RingCircuit) -> RingCircuit {
    let Some(reset) = circuit.reset else { return circuit };
    let RingCircuit { graph, state, hidden, .. } = &mut circuit;
    let mut flip_flops: Vec<_> = state.iter_mut().flatten().flatten().chain(hidden).collect();
    let mut levels = vec![false; graph.gates().len()];
    for _ in 0..RESET_CLOCKS {
        let stored = flip_flops.iter().map(|flip_flop| (flip_flop.q, flip_flop.power_on));
        let is_input = |(wire, _): &(Wire, bool)| graph.gates()[wire.gate()] == Gate::Input;
        for (wire, level) in stored.chain([(reset, true)]).filter(is_input) {
            levels[wire.gate()] = level != wire.is_inverted();
        }
        let values = Assignment::new(graph, |gate| levels[gate]);
        flip_flops.iter_mut().for_each(|flip_flop| flip_flop.power_on = values.value(flip_flop.d));
    }
    circuit.holding_reset(false)
}
