//! Sampled upsets of any block, each beside a twin that has the same inputs and no upset.
//!
//! A scenario is a run from reset to a random clock, its *strike*. From there it is run again for each
//! flip-flop, with that one flipped, until the twins are in the same state or time is up.

mod cohort;
mod exposure;
mod recorded;
mod report;
mod step;

use ringsmith_sim::assumptions::{Assumptions, some_of};

use self::cohort::{Cohort, RESET_CLOCKS};
pub use self::exposure::{Estimate, Exposure};
pub use self::recorded::RecordedInputs;
use self::step::Layout;
use super::kernel::{Compiled, Width};
use super::plan::{GROUP, within};
use super::workers::share_out;
use super::{Campaign, CampaignError, Kind, Plan, Results, Shard, Tally};
use crate::gates::{Block, Circuit};
use crate::tools::Verilog;
use crate::tools::cache::Key;

const USUAL_CLOCKS: u64 = 2000;
const MAX_CLOCKS: u64 = 10_000_000;
const MAX_FLIP_FLOPS: u64 = 1 << 20;
const MAX_SAMPLES: u64 = 1_000_000_000;
/// The most bits of a waveform that each scenario keeps for the clocks after its strike.
const MAX_RECORDED_BITS: u64 = 1 << 23;
/// The gates times clocks times upsets of a default campaign, and the bounds on its samples.
const USUAL_WORK: u64 = 1 << 42;
const USUAL_SAMPLES: (u64, u64) = (4, 4096);
/// With fewer samples than this, the flip-flops are shared out among that many scenarios, so
/// that vectors are full and threads have work. Each still gets enough to pay for its run-up.
const LEAST_SCENARIOS: u64 = 2048;
const LEAST_UPSETS_IN_A_SCENARIO: u64 = 16;

/// The choices in a [`TwinCampaign`]. What is `None` is chosen to suit the block.
#[derive(Clone, Debug)]
pub struct TwinSettings {
    /// The upsets of each flip-flop.
    pub samples: Option<u64>,
    /// An upset falls before one of this many clocks after the reset, or anywhere in a waveform.
    pub window: Option<u64>,
    /// The clocks for which each upset is followed.
    pub horizon: Option<u64>,
    /// The inputs, if they are not random.
    pub stimulus: Option<RecordedInputs>,
    /// The seed of every random choice.
    pub seed: u64,
    /// How many scenarios a thread runs at once.
    pub width: Width,
}

impl Default for TwinSettings {
    fn default() -> Self {
        Self {
            samples: None,
            window: None,
            horizon: None,
            stimulus: None,
            seed: 1,
            width: Width::widest(),
        }
    }
}

/// A campaign of upsets in a block, compiled and ready to run.
pub struct TwinCampaign {
    plan: Plan,
    kernel: Compiled,
    run_up: Compiled,
    layout: Layout,
    names: Vec<String>,
    power_on: Vec<Option<bool>>,
    has_reset: bool,
    stimulus: Option<RecordedInputs>,
    /// The clocks before which an upset may fall, in order.
    strikes: Vec<u64>,
    horizon: u64,
    /// Scenario `s` upsets the flip-flops whose index is `s` modulo this.
    parts: usize,
    premises: Assumptions,
}

impl TwinCampaign {
    /// Checks the settings, and compiles `block`, which was read from `verilog`.
    pub fn new(
        verilog: &Verilog,
        block: &Block,
        settings: TwinSettings,
    ) -> Result<Self, CampaignError> {
        let (circuit, TwinSettings { stimulus, seed, width, .. }) = (&block.circuit, &settings);
        let what = "the number of flip-flops that an output depends on";
        let flip_flops = within(what, circuit.flip_flops.len() as u64, 1, MAX_FLIP_FLOPS)?;
        let layout = Layout::new(block, stimulus.is_some());
        let mut horizon = settings.horizon.unwrap_or(USUAL_CLOCKS);
        let mut longest = MAX_CLOCKS;
        if let Some(stimulus) = stimulus {
            horizon = horizon.min(stimulus.clocks());
            longest = longest.min(MAX_RECORDED_BITS / (layout.inputs().len() as u64 + 2));
        }
        within("`--horizon`", horizon, 1, longest)?;
        let window =
            settings.window.map(|it| within("`--window`", it, 1, MAX_CLOCKS)).transpose()?;
        let strikes = match stimulus {
            None => (0..window.unwrap_or(USUAL_CLOCKS)).collect(),
            Some(stimulus) => {
                // Upsets leave time for their effect: the horizon, or else half of the waveform.
                let mut all = stimulus.out_of_reset();
                let usual = all.len().saturating_sub(horizon as usize).max(all.len().div_ceil(2));
                all.truncate(window.map_or(usual, |window| window as usize));
                all
            }
        };

        let program = step::together(block, layout);
        let work = program.graph.gates().len() as u64 * flip_flops * horizon;
        let usual = 1 << (USUAL_WORK / work).clamp(USUAL_SAMPLES.0, USUAL_SAMPLES.1).ilog2();
        // The sums of the times, and of their squares, must fit 64 bits.
        let most = MAX_SAMPLES
            .min(u64::MAX / (horizon * horizon))
            .min(i64::MAX as u64 / (flip_flops * horizon));
        let samples = within("`--samples`", settings.samples.unwrap_or(usual), 1, most)?;
        let parts =
            (LEAST_SCENARIOS / samples).clamp(1, flip_flops.div_ceil(LEAST_UPSETS_IN_A_SCENARIO));

        let wires = circuit.flip_flops.iter().map(|it| (it.q, it.d, it.power_on));
        let logic = format!("{:?}", (program.graph.gates(), Vec::from_iter(wires)));
        let key =
            Key::new("plan").with(logic).with_all(stimulus.as_ref().map(RecordedInputs::bytes));
        let plan = Plan {
            design: format!("`{}`", verilog.top()),
            hardware: verilog.add_to(key).digest(),
            scenarios: samples * parts,
            seed: *seed,
            kind: Kind::Twins {
                samples,
                window: strikes.len() as u64,
                horizon,
                recorded: stimulus.is_some(),
            },
        };
        Ok(Self {
            plan,
            kernel: Compiled::of_any_size(&program, layout.inputs().end, *width)?,
            run_up: Compiled::of_any_size(
                &step::alone(block, layout),
                layout.inputs().end,
                *width,
            )?,
            layout,
            names: circuit.flip_flops.iter().map(|it| it.name()).collect(),
            power_on: circuit.flip_flops.iter().map(|it| it.power_on).collect(),
            has_reset: block.reset.is_some(),
            premises: premises(block, stimulus.as_ref()),
            stimulus: settings.stimulus,
            strikes,
            horizon,
            parts: parts as usize,
        })
    }

    /// The clock before which a scenario's upsets fall. Each sample has its own equal share of the
    /// window, in order, so that the scenarios of one vector need about the same run-up.
    fn strike(&self, scenario: u64, random: u64) -> u64 {
        let (parts, clocks) = (self.parts as u64, self.strikes.len() as u64);
        let place = scenario / parts * clocks + random % clocks;
        self.strikes[(place / (self.plan.scenarios / parts)).min(clocks - 1) as usize]
    }
}

impl Campaign for TwinCampaign {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn run(&self, shard: Shard) -> Result<Results, CampaignError> {
        let (scenarios, lanes) =
            (shard.share_of(self.plan.scenarios), GROUP * self.kernel.words() as u64);
        Ok(Results {
            plan: self.plan.clone(),
            shard,
            one_at_a_time: None,
            tally: Tally {
                names: self.names.clone(),
                ..share_out(scenarios, lanes, 1, || Cohort::new(self))?
            },
            exact_worst: None,
            failure: None,
            premises: self.premises.clone(),
        })
    }
}

fn premises(block: &Block, stimulus: Option<&RecordedInputs>) -> Assumptions {
    let (circuit, mut premises) = (&block.circuit, block.circuit.assumptions.clone());
    if let Some((reset, _)) = &block.reset {
        let then = if stimulus.is_some() { "followed the waveform" } else { "stayed inactive" };
        premises
            .add(format!("`{}` was held for {RESET_CLOCKS} clocks, and then {then}", reset.name));
    }
    let unknown = Circuit::registers(circuit.flip_flops.iter().filter(|it| it.power_on.is_none()));
    if !unknown.is_empty() {
        premises.add(format!(
            "registers with no initial value powered on at random: {}",
            some_of(&unknown)
        ));
    }
    if let Some(undefined) = circuit.undefined.first() {
        premises.add(format!(
            "undefined values were random, and alike in both twins: {}",
            undefined.origin
        ));
    }
    match stimulus {
        None if circuit.inputs.is_empty() => {}
        None => premises.add("each free input was 0 or 1 with equal chance at every clock; `--inputs` takes real ones"),
        Some(RecordedInputs { undefined, .. }) if !undefined.is_empty() => {
            premises.add(format!("`x` and `z` in the waveform were read as 0, in {}", some_of(undefined)));
        }
        Some(_) => {}
    }
    premises
}
