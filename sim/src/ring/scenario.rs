//! Everything that decides a run of a ring, and its stored form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Additions, CellSet, Driver, Fault, Identity, Params, RingError, RingModel, Scheduler, State,
};

/// What is applied to a ring for one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stimulus {
    /// `go`, or `req` for an arbiter.
    pub input: CellSet,
    /// The cells whose clocks tick, in a ring with a clock for each. `None` means all.
    pub ticks: Option<CellSet>,
    /// For each coin, the cells in which it falls true. With none, a run draws them from its seed.
    pub coins: Vec<CellSet>,
}

impl Stimulus {
    /// The step in which `input(port, cell)` is on the [input ports](RingModel::inputs). `tick` is
    /// asked only if cells have their own clocks.
    pub fn from_fn(
        ring: &RingModel,
        input: impl Fn(usize, usize) -> bool,
        tick: impl Fn(usize) -> bool,
    ) -> Self {
        let port = |port| CellSet::from_fn(ring.n(), |cell| input(port, cell));
        let ticks = ring.has_own_clocks().then(|| CellSet::from_fn(ring.n(), tick));
        Self { input: port(0), ticks, coins: (1..ring.inputs().len()).map(port).collect() }
    }

    /// Reads `GO`, then `@TICKS` if there are any, then `#COIN` for each coin.
    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('#');
        let clocked = parts.next()?;
        let (input, ticks) = match clocked.split_once('@') {
            Some((input, ticks)) => (input, Some(CellSet::parse(ticks)?)),
            None => (clocked, None),
        };
        let coins = parts.map(CellSet::parse).collect::<Option<_>>()?;
        Some(Self { input: CellSet::parse(input)?, ticks, coins })
    }
}

impl std::fmt::Display for Stimulus {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.input)?;
        self.ticks.iter().try_for_each(|ticks| write!(out, "@{ticks}"))?;
        self.coins.iter().try_for_each(|coin| write!(out, "#{coin}"))
    }
}

impl From<CellSet> for Stimulus {
    fn from(input: CellSet) -> Self {
        Self { input, ticks: None, coins: Vec::new() }
    }
}

/// A design, a start, a schedule and faults: all that is needed to repeat a run anywhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredScenario", into = "StoredScenario")]
pub struct Scenario {
    /// The ring.
    pub ring: RingModel,
    /// The state before step 0.
    pub start: State,
    /// The first steps, given one by one.
    pub schedule: Vec<Stimulus>,
    /// Picks at random who moves once `schedule` is used up. An arbiter gets random requests.
    pub scheduler: Scheduler,
    /// The seed of those random picks.
    pub seed: u64,
    /// The length of the run.
    pub steps: u64,
    /// The upsets, in any order.
    pub faults: Vec<Fault>,
}

impl Scenario {
    /// A synchronous run of `steps` steps from power-on.
    pub fn new(ring: RingModel, steps: u64) -> Self {
        Self {
            start: ring.power_on(),
            ring,
            schedule: Vec::new(),
            scheduler: Scheduler::Synchronous,
            seed: 0,
            steps,
            faults: Vec::new(),
        }
    }

    /// The same run on `ring`, which is this one or protects it. All copies start out alike.
    pub fn on(self, ring: &RingModel) -> Self {
        let planes = self.ring.planes();
        let start = ring.state_from_fn(|cell, plane| self.start.bit(cell, plane % planes));
        Self { ring: ring.clone(), start, ..self }
    }

    /// The same run, ended after `steps` steps.
    pub fn first_steps(&self, steps: u64) -> Self {
        let mut shorter = self.clone();
        shorter.steps = steps;
        shorter.schedule.truncate(steps.try_into().unwrap_or(usize::MAX));
        shorter.faults.retain(|fault| fault.step < steps);
        shorter
    }

    /// Who decides what moves once the schedule is used up.
    pub fn driver(&self) -> Driver {
        self.ring.driver(self.scheduler)
    }

    /// Who moves, in a few words and with the seed.
    pub fn describe_schedule(&self) -> String {
        let (given, seed) = (self.schedule.len(), self.seed);
        let picker = match self.driver() {
            Driver::Clients => "random requests".into(),
            scheduler => scheduler.to_string(),
        };
        match given {
            0 => format!("{picker}, seed {seed}"),
            _ => format!("{picker} with {given} steps given, seed {seed}"),
        }
    }

    /// Checks that the schedule and the faults fit the ring and the length of the run.
    pub fn validate(&self) -> Result<(), RingError> {
        let n = self.ring.n();
        for (step, stimulus) in self.schedule.iter().enumerate() {
            if stimulus.ticks.is_some() && !self.ring.has_own_clocks() {
                return Err(RingError::ScheduleClocks(step));
            }
            let coins = self.ring.algorithm().coins.len();
            if ![0, coins].contains(&stimulus.coins.len()) {
                return Err(RingError::ScheduleCoins { step, coins });
            }
            let mut sets = stimulus.ticks.iter().chain([&stimulus.input]).chain(&stimulus.coins);
            if sets.any(|cells| cells.n() != n) {
                return Err(RingError::ScheduleStep { step, n });
            }
        }
        self.faults.iter().try_for_each(|fault| {
            if fault.step >= self.steps {
                return Err(RingError::NoSuchStep { step: fault.step, steps: self.steps });
            }
            fault.check_place(&self.ring)
        })
    }
}

impl crate::scenario::Stored for Scenario {
    const KIND: &'static str = "ring";

    fn version(&self) -> u64 {
        self.ring.identity().version()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredScenario {
    design: String,
    n: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    states: Option<u32>,
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    params: Params,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rules: Option<String>,
    #[serde(default)]
    arbiter: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    protect: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reset: bool,
    scheduler: Scheduler,
    seed: u64,
    steps: u64,
    init: BTreeMap<String, Vec<i64>>,
    #[serde(default)]
    schedule: Vec<String>,
    #[serde(default)]
    faults: Vec<String>,
}

impl From<Scenario> for StoredScenario {
    fn from(scenario: Scenario) -> Self {
        let ring = &scenario.ring;
        let Identity { design, n, states, params, rules, additions } = ring.identity();
        let Additions { arbiter, protect, reset } = additions;
        Self {
            design,
            n,
            states,
            params,
            rules,
            arbiter,
            protect,
            reset,
            scheduler: scenario.scheduler,
            seed: scenario.seed,
            steps: scenario.steps,
            init: ring
                .values(&scenario.start)
                .map(|(name, values)| (name.into(), values))
                .collect(),
            schedule: scenario.schedule.iter().map(Stimulus::to_string).collect(),
            faults: scenario.faults.iter().map(|fault| fault.describe(ring)).collect(),
        }
    }
}

impl TryFrom<StoredScenario> for Scenario {
    type Error = RingError;

    fn try_from(stored: StoredScenario) -> Result<Self, RingError> {
        let StoredScenario { design, n, states, params, rules, arbiter, protect, reset, .. } =
            stored;
        let additions = Additions { arbiter, protect, reset };
        let ring = Identity { design, n, states, params, rules, additions }.model()?;
        let mut start = ring.power_on();
        for (field, values) in &stored.init {
            ring.set_field(&mut start, field, values)?;
        }
        let schedule =
            stored.schedule.iter().enumerate().map(|(step, text)| {
                Stimulus::parse(text).ok_or(RingError::ScheduleStep { step, n })
            });
        let faults = stored.faults.iter().map(|text| Fault::parse(text, &ring));
        let scenario = Self {
            start,
            schedule: schedule.collect::<Result<_, RingError>>()?,
            scheduler: stored.scheduler,
            seed: stored.seed,
            steps: stored.steps,
            faults: faults.collect::<Result<_, _>>()?,
            ring,
        };
        scenario.validate().map(|()| scenario)
    }
}
