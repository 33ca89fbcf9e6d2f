//! Further runs, for all that one run of a user's Verilog leaves untried.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{CellSet, Fault, RingModel, Scenario, Scheduler, StateBit, Stimulus};

use super::simulator::Conditions;
use super::{CosimError, Flip, Report, Simulator};

/// The runs of each kind, times the cells, and the bounds on those runs.
const CELL_RUNS: usize = 2048;
const RUNS: (usize, usize) = (8, 256);
const STEPS: u64 = 100;
const MOST_STEPS: u64 = 4000;
/// The most flip-flops off the state path that are upset.
const MOST_HIDDEN: usize = 1024;
/// Out of eight, how often an input is high, or a clock ticks. Each run takes one of these.
const DENSITIES: [u32; 4] = [4, 7, 1, 4];
/// Each reset starts from another state.
const RESETS: u64 = 8;

/// What the further runs found.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// The runs made.
    pub runs: u64,
    /// The steps compared in them.
    pub steps: u64,
    /// The run in which the hardware differed from the model, which ended the search.
    pub failure: Option<(Report, Vec<Flip>)>,
    /// What they could not try.
    pub assumptions: Assumptions,
}

struct Explorer<'a> {
    simulator: &'a Simulator,
    found: Exploration,
    random: Xoshiro256PlusPlus,
    /// Whether the design's assertions still apply in states that power-on does not lead to.
    checks_everywhere: bool,
}

impl Simulator {
    /// Resets the hardware from several states, if it has a reset, and takes a step after each.
    pub fn explore_reset(&self) -> Result<Exploration, CosimError> {
        let mut explorer = Explorer::new(self, 0);
        explorer.reset()?;
        Ok(explorer.found)
    }

    /// Also makes short runs in which any inputs may be low and any clocks may stand still: from
    /// power-on and, given a state path, with upsets of every flip-flop and from random states.
    ///
    /// Only a difference from the model counts, since the ring need not work under such inputs.
    pub fn explore(&self, seed: u64) -> Result<Exploration, CosimError> {
        let mut explorer = Explorer::new(self, seed);
        let runs = (CELL_RUNS / self.ring().n()).clamp(RUNS.0, RUNS.1);
        explorer.reset()?;
        explorer.vary_inputs(runs)?;
        if self.hardware().state_path().is_some() {
            explorer.upset_state(runs)?;
            explorer.upset_hidden(runs)?;
        }
        Ok(explorer.found)
    }
}

impl<'a> Explorer<'a> {
    fn new(simulator: &'a Simulator, seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { simulator, found: Exploration::default(), random, checks_everywhere: true }
    }

    fn reset(&mut self) -> Result<(), CosimError> {
        let has_reset = self.simulator.hardware().ports().reset().is_some();
        for seed in (1..=RESETS).filter(|_| has_reset) {
            self.attempt(
                &Scenario { seed, ..Scenario::new(self.simulator.ring().clone(), 1) },
                &[],
            )?;
        }
        Ok(())
    }

    fn vary_inputs(&mut self, runs: usize) -> Result<(), CosimError> {
        let round_trip = (16 * self.simulator.ring().n() as u64).clamp(STEPS, MOST_STEPS);
        (0..runs).try_for_each(|run| {
            let scenario =
                self.free_run(run, if run < DENSITIES.len() { round_trip } else { STEPS });
            self.attempt(&scenario, &[])
        })
    }

    fn upset_state(&mut self, runs: usize) -> Result<(), CosimError> {
        let ring = self.simulator.ring();
        let bits: Vec<StateBit> = ring.state_bits().collect();
        for run in 0..runs {
            let mut scenario = self.free_run(run, STEPS);
            let &StateBit { cell, plane, .. } =
                bits.choose(&mut self.random).expect("a ring has state");
            let step = self.random.random_range(0..STEPS / 2);
            scenario.faults.push(Fault { step, cell, plane });
            self.attempt(&scenario, &[])?;
            // A random state soon turns into an ordinary one, so many short runs see more.
            for _ in 0..4 {
                let mut scenario = self.free_run(run, STEPS / 4);
                scenario.start = ring.random_state(scenario.seed);
                self.attempt(&scenario, &[])?;
            }
        }
        Ok(())
    }

    fn upset_hidden(&mut self, runs: usize) -> Result<(), CosimError> {
        let mut hidden: Vec<&str> = self.simulator.hidden_flip_flops().collect();
        if hidden.len() > MOST_HIDDEN {
            let all = hidden.len();
            self.found.assumptions.add(format!(
                "only {MOST_HIDDEN} of the {all} flip-flops off the state path were upset; `campaign` takes all"
            ));
            hidden.shuffle(&mut self.random);
            hidden.truncate(MOST_HIDDEN);
        }
        for (run, name) in hidden.iter().cycle().take(runs.max(hidden.len())).enumerate() {
            let scenario = self.free_run(run / hidden.len(), STEPS);
            let step = self.random.random_range(0..STEPS / 2);
            self.attempt(&scenario, &[Flip { step, name: (*name).to_owned() }])?;
        }
        Ok(())
    }

    /// A run from power-on whose inputs take no notice of the state, as a scheduler's do.
    fn free_run(&mut self, run: usize, steps: u64) -> Scenario {
        let ring: &RingModel = self.simulator.ring();
        let (density, seed) =
            (DENSITIES[run % DENSITIES.len()], self.random.random::<u32>().into());
        let mut cells = || {
            let words = (0..ring.plane_words()).map(|_| {
                let [a, b, c] = self.random.random::<[u64; 3]>();
                match density {
                    1 => a & b & c,
                    7 => a | b | c,
                    _ => a,
                }
            });
            CellSet::from_words(ring.n(), &words.collect::<Vec<_>>())
        };
        let stimulus = |_| Stimulus {
            input: cells(),
            ticks: ring.has_own_clocks().then(&mut cells),
            coins: ring.inputs()[1..].iter().map(|_| cells()).collect(),
        };
        Scenario {
            schedule: (0..steps).map(stimulus).collect(),
            scheduler: Scheduler::Distributed,
            seed,
            ..Scenario::new(ring.clone(), steps)
        }
    }

    fn attempt(&mut self, scenario: &Scenario, flips: &[Flip]) -> Result<(), CosimError> {
        if self.found.failure.is_some() {
            return Ok(());
        }
        let is_upset = scenario.start != scenario.ring.power_on()
            || !scenario.faults.is_empty()
            || !flips.is_empty();
        let conditions = Conditions { flips, checks: self.checks_everywhere || !is_upset };
        let report = match self.simulator.run_under(scenario, conditions) {
            // An assertion may well say that there is one token. The user did not ask for more.
            Err(CosimError::Stopped(reason)) if is_upset && self.checks_everywhere => {
                self.checks_everywhere = false;
                self.found.assumptions.add(format!(
                    "assertions were off in runs with upsets or random starts, where one fails: {reason}"
                ));
                return self.attempt(scenario, flips);
            }
            other => other?,
        };
        self.found.runs += 1;
        self.found.steps += report.summary.steps;
        if report.mismatch.is_some() {
            self.found.failure = Some((report, flips.to_vec()));
        }
        Ok(())
    }
}
