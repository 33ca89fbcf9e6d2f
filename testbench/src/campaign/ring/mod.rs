//! Campaigns on token rings.

mod cohort;
mod engine;
mod every_upset;
mod group;
mod investigate;
mod kernel;
mod one_at_a_time;
mod population;
mod premises;
mod record;
mod second_look;
mod settings;
mod shrink;
mod worst;

use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{Scheduler, State};

use self::engine::Engine;
pub use self::kernel::Width;
use self::population::{Origin, Population};
use self::second_look::{CHECKED_SCENARIOS, SecondLook};
pub use self::settings::{RingSettings, Upsets};
use self::settings::{check_settings, populate};
use super::plan::{MAX_SCENARIOS, within};
use super::{Campaign, CampaignError, Failure, Further, Kind, Plan, Results, Shard, Starts, Tally};
use crate::cosim::Simulator;
use crate::gates::RingCircuit;
use crate::hardware::Hardware;
use crate::tools::cache::Key;

/// There is one further scenario for this many, and at least the second number.
const SCENARIOS_PER_FURTHER: u64 = 4;
const LEAST_FURTHER: u64 = 1024;

/// A campaign on a ring's Verilog, compiled and ready to run.
///
/// ```
/// use ringsmith_hdl::ring::Style;
/// use ringsmith_sim::ring::{RingModel, Scheduler};
/// use ringsmith_testbench::campaign::{Campaign, RingCampaign, RingSettings, Shard};
/// use ringsmith_testbench::hardware::Hardware;
///
/// let hardware = Hardware::generated(&RingModel::new("three-bit", 16, None)?, Style::Chain, None)?;
/// let settings = RingSettings {
///     scheduler: Scheduler::Distributed,
///     scenarios: Some(10_000),
///     ..RingSettings::default()
/// };
/// let results = RingCampaign::new(&hardware, &settings)?.run(Shard::WHOLE)?;
/// assert!(results.passed(), "{results}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RingCampaign {
    plan: Plan,
    hardware: Hardware,
    scheduler: Scheduler,
    population: Population,
    engine: Engine,
    further: Option<FreeScenarios>,
    second_look: Option<SecondLook>,
    premises: Assumptions,
}

/// Scenarios in which every input and clock is random.
struct FreeScenarios {
    population: Population,
    engine: Engine,
    count: u64,
}

impl RingCampaign {
    /// Refuses a ring that has too many cells.
    pub fn admit(cells: usize) -> Result<(), CampaignError> {
        settings::admit(cells)
    }

    /// Checks the settings, and compiles what the cache does not hold.
    pub fn new(hardware: &Hardware, settings: &RingSettings) -> Result<Self, CampaignError> {
        Self::starting(hardware, settings, None)
    }

    /// The same with every scenario starting in `start`, if one is given.
    pub fn starting(
        hardware: &Hardware,
        settings: &RingSettings,
        start: Option<State>,
    ) -> Result<Self, CampaignError> {
        if start.is_some() && (hardware.state_path().is_none() || settings.upsets == Upsets::Every)
        {
            return Err(CampaignError::StartOutOfReach);
        }
        let (ring, scheduler) = (hardware.ring(), settings.scheduler);
        let steps = check_settings(hardware, settings)?;
        let most = MAX_SCENARIOS.min(i64::MAX as u64 / steps);
        let admit = |count| within("the number of scenarios", count, 1, most);
        settings.scenarios.map(admit).transpose()?;

        let circuit = engine::widen(hardware)?;
        let hidden = circuit.as_ref().ok().filter(|circuit| circuit.state.is_some());
        let hidden = hidden.map_or(Vec::new(), |circuit| circuit.hidden_names.clone());
        let population = Population { start, ..populate(hardware, settings, steps, hidden)? };
        let engine = Engine::new(hardware, &circuit, &population, settings.width)?;
        let asked = settings.scenarios.unwrap_or(engine.usual_scenarios(&population));
        let scenarios = match &population.origin {
            Origin::EveryUpset(all) => admit(all.scenarios())?,
            Origin::PowerOn if population.is_deterministic() => 1,
            _ => asked,
        };

        let is_users = hardware.style().is_none();
        let explores =
            is_users && settings.further && ring.driver(settings.scheduler).scheduler().is_some();
        let mut further = None;
        if explores && circuit.is_ok() {
            let population = population.with_free_inputs();
            let engine = Engine::new(hardware, &circuit, &population, settings.width)?;
            let count = (asked / SCENARIOS_PER_FURTHER).max(LEAST_FURTHER);
            further = Some(FreeScenarios { population, engine, count });
        }
        let look = SecondLook {
            checks: is_users && circuit.is_ok() && second_look::has_checks(hardware.verilog()),
            explores: explores && circuit.is_err(),
        };
        let needs_look = look.checks || look.explores || hardware.ports().reset().is_some();

        let mut premises = hardware.assumptions();
        match (&engine, &circuit) {
            (Engine::OneAtATime { simulator, .. }, _) => {
                premises.extend(simulator.assumptions().clone())
            }
            (_, circuit) => {
                premises.extend(circuit.iter().flat_map(|it| premises::of_circuit(it, &population)))
            }
        }
        premises.extend(premises::of_scenarios(hardware, &population, scenarios, explores));
        if look.checks {
            premises.add(format!(
                "the design's own checks applied only in the first {CHECKED_SCENARIOS} scenarios, which also ran under Verilator"
            ));
        }
        let plan = Plan {
            design: describe(hardware, population.start.as_ref()),
            hardware: digest(hardware, &engine, circuit.as_ref().ok()),
            scenarios,
            seed: settings.seed,
            kind: Kind::Ring {
                scheduler: ring.driver(scheduler).scheduler(),
                steps,
                starts: population.starts(),
                recover_within: settings.recover_within,
                further: further.as_ref().map_or(0, |further| further.count),
            },
        };
        let (hardware, second_look) = (hardware.clone(), needs_look.then_some(look));
        Ok(Self { plan, hardware, scheduler, population, engine, further, second_look, premises })
    }

    /// The failing scenario with the lowest number in `tally`.
    fn first_failure(&self, tally: &mut Tally) -> Result<Option<Failure>, CampaignError> {
        match (tally.first_failure.take(), tally.first_slow.take()) {
            (wrong, Some(slow)) if wrong.is_none_or(|wrong| slow < wrong) => {
                investigate::slow_recovery(&self.population, slow).map(Some)
            }
            (wrong, _) => wrong
                .map(|it| investigate::mismatch(&self.hardware, &self.population, it))
                .transpose(),
        }
    }

    /// Runs a shard's share of the further scenarios, which are numbered after the others. The first
    /// shard also takes the second look.
    fn run_further(
        &self,
        shard: Shard,
        failure: &mut Option<Failure>,
    ) -> Result<Further, CampaignError> {
        let (mut all, mut numbered) = (Further::default(), self.plan.scenarios);
        if let Some(FreeScenarios { population, engine, count }) = &self.further {
            let Tally { scenarios, steps, mismatches, first_failure, .. } =
                engine.count(population, shard.share_of(*count))?;
            all = Further { scenarios, steps, mismatches };
            if let (None, Some(first)) = (&failure, first_failure) {
                let found = investigate::mismatch(&self.hardware, population, first)?;
                *failure = Some(Failure { scenario: numbered + found.scenario, ..found });
            }
            numbered += count;
        }
        if let Some(look) = self.second_look.filter(|_| shard.index() == 1) {
            let simulator = Simulator::rtl(&self.hardware)?;
            let (more, found) =
                look.take(&simulator, &self.population, self.plan.scenarios, numbered)?;
            all.absorb(more);
            *failure = failure.take().or(found);
        }
        Ok(all)
    }
}

impl Campaign for RingCampaign {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn run(&self, shard: Shard) -> Result<Results, CampaignError> {
        let mut tally = self.engine.count(&self.population, shard.share_of(self.plan.scenarios))?;
        if self.population.starts() == Starts::PowerOn {
            tally.recovery.clear();
        }
        let mut failure = self.first_failure(&mut tally)?;
        tally.further = self.run_further(shard, &mut failure)?;
        let one_at_a_time = match &self.engine {
            Engine::Widened(_) => None,
            Engine::OneAtATime { reason, .. } => Some(reason.clone()),
        };
        let (plan, premises, exact_worst) = (
            self.plan.clone(),
            self.premises.clone(),
            worst::exact_worst(&self.plan, &self.population, self.scheduler)?,
        );
        Ok(Results { plan, shard, one_at_a_time, tally, exact_worst, failure, premises })
    }
}

/// The design, and any start that was given, in words.
fn describe(hardware: &Hardware, start: Option<&State>) -> String {
    let (ring, mut words) = (hardware.ring(), hardware.ring().to_string());
    if hardware.style().is_none() {
        words += &format!(" in module `{}`", hardware.verilog().top());
    }
    if let Some(start) = start {
        let field = |(name, all): (_, Vec<_>)| format!("{name}={}", all.iter().format(","));
        words += &format!(", from {}", ring.values(start).map(field).format(" "));
    }
    words
}

/// All that tells one hardware from another. A file that only a tool can find shows in the gates,
/// or in what Verilator has read.
fn digest(hardware: &Hardware, engine: &Engine, circuit: Option<&RingCircuit>) -> String {
    let (verilog, state_path) =
        (hardware.verilog(), hardware.state_path().map(ToString::to_string));
    let key = Key::new("plan").with_all(state_path).with(format!("{:?}", hardware.ports()));
    let key = key.with(hardware.ring().algorithm().digest().to_string());
    let unseen = match (engine, circuit) {
        _ if !verilog.mentions(r"`include\s*`|\$readmem") => String::new(),
        (Engine::OneAtATime { simulator, .. }, _) => simulator.outside_digest().to_owned(),
        (_, circuit) => {
            format!("{:?}", circuit.map(|it| (it.graph.gates(), &it.output, &it.state, &it.hidden)))
        }
    };
    verilog.add_to(key.with(unseen)).digest()
}
