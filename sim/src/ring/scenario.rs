//! Everything that decides a run of a ring, and its stored form.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{CellSet, Fault, RingError, RingModel, State};
use crate::typed::{self, TypedError};

/// Who moves in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Scheduler {
    /// Every enabled process.
    #[default]
    Synchronous,
    /// Exactly one enabled process.
    Central,
    /// Any non-empty set of enabled processes.
    Distributed,
}

impl Scheduler {
    /// Every scheduler.
    pub const ALL: [Self; 3] = [Self::Synchronous, Self::Central, Self::Distributed];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Synchronous => "synchronous",
            Self::Central => "central",
            Self::Distributed => "distributed",
        }
    }
}

impl FromStr for Scheduler {
    type Err = TypedError;

    fn from_str(text: &str) -> Result<Self, TypedError> {
        typed::choice("scheduler", text, Self::ALL, |scheduler| scheduler.name())
    }
}

impl TryFrom<String> for Scheduler {
    type Error = TypedError;

    fn try_from(text: String) -> Result<Self, TypedError> {
        text.parse()
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

/// What is applied to a ring for one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stimulus {
    /// `go`, or `req` for an arbiter.
    pub input: CellSet,
    /// The cells whose clocks tick, in a ring with a clock for each. `None` means all.
    pub ticks: Option<CellSet>,
}

impl From<CellSet> for Stimulus {
    fn from(input: CellSet) -> Self {
        Self { input, ticks: None }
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

    /// The same run, ended after `steps` steps.
    pub fn first_steps(&self, steps: u64) -> Self {
        let mut shorter = self.clone();
        shorter.steps = steps;
        shorter.schedule.truncate(steps.try_into().unwrap_or(usize::MAX));
        shorter.faults.retain(|fault| fault.step < steps);
        shorter
    }

    /// Who moves, in a few words and with the seed.
    pub fn describe_schedule(&self) -> String {
        let (given, seed) = (self.schedule.len(), self.seed);
        let picker = if self.ring.is_arbiter() {
            "random requests".into()
        } else {
            format!("{} scheduler", self.scheduler)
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
            if stimulus.ticks.iter().chain([&stimulus.input]).any(|cells| cells.n() != n) {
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
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredScenario {
    design: String,
    n: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    states: Option<u32>,
    #[serde(default)]
    arbiter: bool,
    scheduler: Scheduler,
    seed: u64,
    steps: u64,
    init: BTreeMap<String, Vec<u64>>,
    #[serde(default)]
    schedule: Vec<String>,
    #[serde(default)]
    faults: Vec<String>,
}

impl From<Scenario> for StoredScenario {
    fn from(scenario: Scenario) -> Self {
        let ring = &scenario.ring;
        let init = ring.field_planes().map(|(field, planes)| {
            let values =
                (0..ring.n()).map(|cell| scenario.start.value(cell, planes.clone()).into());
            (field.name.to_owned(), values.collect())
        });
        let schedule = scenario.schedule.iter().map(|Stimulus { input, ticks }| match ticks {
            Some(ticks) => format!("{input}@{ticks}"),
            None => input.to_string(),
        });
        Self {
            design: ring.name().into(),
            n: ring.n(),
            states: ring.states(),
            arbiter: ring.is_arbiter(),
            scheduler: scenario.scheduler,
            seed: scenario.seed,
            steps: scenario.steps,
            init: init.collect(),
            schedule: schedule.collect(),
            faults: scenario.faults.iter().map(|fault| fault.describe(ring)).collect(),
        }
    }
}

impl TryFrom<StoredScenario> for Scenario {
    type Error = RingError;

    fn try_from(stored: StoredScenario) -> Result<Self, RingError> {
        let mut ring = RingModel::new(&stored.design, stored.n, stored.states)?;
        if stored.arbiter {
            ring = ring.with_arbiter()?;
        }
        let mut start = ring.power_on();
        for (field, values) in &stored.init {
            ring.set_field(&mut start, field, values)?;
        }
        let schedule = stored.schedule.iter().enumerate().map(|(step, text)| {
            let cells =
                |text| CellSet::parse(text).ok_or(RingError::ScheduleStep { step, n: stored.n });
            Ok(match text.split_once('@') {
                Some((input, ticks)) => {
                    Stimulus { input: cells(input)?, ticks: Some(cells(ticks)?) }
                }
                None => cells(text)?.into(),
            })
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
