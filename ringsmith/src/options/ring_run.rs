//! How a ring runs.

use anyhow::{Context as _, Result, bail, ensure};

use ringsmith_sim::ring::view::Window;
use ringsmith_sim::ring::{Fault, RingModel, Scenario, Scheduler};

use ringsmith_sim::typed;

use super::design::DesignOptions;
use super::init::{Init, Length};
use super::run::{DEFAULT_SEED, RunOptions};
use super::scheduler;

/// The length of a run against hardware that names none.
const DEFAULT_STEPS: u64 = 10_000;

/// The start, schedule and faults of a ring's run.
#[derive(clap::Args)]
#[command(next_help_heading = "Ring runs")]
pub struct RingRun {
    #[arg(long, value_name = "S", help = scheduler::help_for_one())]
    pub scheduler: Option<Scheduler>,

    /// Length of the run [default: for `sim` the larger of 64 and 2N, otherwise 10000]
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    pub steps: Option<u64>,

    /// Start state, cell 0 first (`t=0110`, `x=3,0,12`; repeatable), or `random`, or `worst`
    #[arg(long, value_name = "FIELD=VALUES")]
    pub init: Vec<String>,

    /// Flip a bit before a step, such as `40:3.t` or `40:3.x[1]`; repeatable
    #[arg(long, value_name = "STEP:CELL.FIELD")]
    pub fault: Vec<String>,

    /// Show, trace and draw only these steps, such as `1000..1200` or `1000..`
    #[arg(long, value_name = "FROM..TO", value_parser = window)]
    pub window: Option<Window>,
}

fn window(text: &str) -> Result<Window> {
    let ends = typed::range_ends(text);
    let (from, to) = ends.context("write a range of steps, such as 1000..1200")?;
    let end =
        |text: &str, open| if text.trim().is_empty() { Ok(open) } else { typed::number(text) };
    let window = end(from, 0)?..=end(to, u64::MAX)?;
    ensure!(!window.is_empty(), "the range runs backwards");
    Ok(window)
}

impl RingRun {
    /// The run that the options describe, or that `--scenario` holds.
    pub fn scenario(&self, design: &DesignOptions, run: &RunOptions) -> Result<Scenario> {
        self.scenario_lasting(design, run, |_| DEFAULT_STEPS)
    }

    /// Like [`scenario`](Self::scenario), with another length when `--steps` is left out.
    pub fn scenario_lasting(
        &self,
        design: &DesignOptions,
        run: &RunOptions,
        default_steps: impl Fn(&RingModel) -> u64,
    ) -> Result<Scenario> {
        if let Some(saved) = run.stored()? {
            return self.replay(saved, design, run);
        }
        let ring = design.ring()?;
        let steps = self.steps.unwrap_or(default_steps(&ring));

        let faults = self.fault.iter().map(|text| Fault::parse(text, &ring));
        let mut scenario = Scenario {
            faults: faults.collect::<Result<_, _>>()?,
            scheduler: self.scheduler.unwrap_or_default(),
            seed: run.seed.unwrap_or(DEFAULT_SEED),
            ..Scenario::new(ring, steps)
        };
        let length = if self.steps.is_some() { Length::Fixed } else { Length::AtLeast };
        Init(&self.init).apply(&mut scenario, length)?;
        self.checked(scenario)
    }

    fn replay(
        &self,
        saved: Scenario,
        design: &DesignOptions,
        run: &RunOptions,
    ) -> Result<Scenario> {
        let fixed = [
            ("--scheduler", self.scheduler.is_some()),
            ("--init", !self.init.is_empty()),
            ("--fault", !self.fault.is_empty()),
            ("--seed", run.seed.is_some()),
        ];
        if let Some((option, _)) = fixed.iter().find(|(_, given)| *given) {
            bail!("`{option}` cannot be used with `--scenario`, which fixes the whole run");
        }
        let ring = &saved.ring;
        ensure!(
            design.agree_with(ring)?,
            "the scenario holds a {ring}, which is not the design asked for"
        );
        self.checked(self.steps.map(|steps| saved.first_steps(steps)).unwrap_or(saved))
    }

    fn checked(&self, scenario: Scenario) -> Result<Scenario> {
        scenario.validate()?;
        let (from, steps) =
            (self.window.as_ref().map_or(0, |window| *window.start()), scenario.steps);
        ensure!(
            from == 0 || from < steps,
            "`--window` starts at step {from}, but the run has only {steps} steps"
        );
        Ok(scenario)
    }
}
