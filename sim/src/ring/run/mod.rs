//! Running a scenario, in batches and in constant memory.

mod batch;
mod burst;
mod choose;
mod evaluator;
mod judge;
mod program;
mod stepper;

use std::sync::Arc;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub use self::batch::{Batch, FrameLayout};
pub use self::program::{BurstLayout, CompiledStep, Pass, Source, StepProgram};
use super::{CellSet, RingError, RingModel, Scenario, State, Stimulus};

/// The size of a batch's frames that still fits a processor's inner caches.
const BATCH_WORDS: usize = 16 * 1024;

/// A run in progress.
///
/// ```
/// use ringsmith_sim::ring::{RingModel, Run, Scenario};
///
/// let mut scenario = Scenario::new(RingModel::new("three-bit", 8, None)?, 100);
/// scenario.start = scenario.ring.random_state(7);
/// let summary = Run::new(scenario)?.finish();
/// assert_eq!(summary.holders.len(), 1);
/// # Ok::<(), ringsmith_sim::ring::RingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run {
    scenario: Arc<Scenario>,
    state: State,
    /// The last step's `req`, which the next step's builds on.
    requests: Vec<u64>,
    random: Xoshiro256PlusPlus,
    faults_done: usize,
    tally: Tally,
    ended: bool,
    compiled: Option<Arc<dyn CompiledStep>>,
}

/// What is known about the steps so far.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    steps: u64,
    /// One more than the number of steps before the last illegal state.
    legal_from: u64,
    left_legal_at: Option<u64>,
    double_grants: u64,
    stuck: bool,
}

impl Tally {
    /// Notes a state that no step has led to: the start, or what a fault has made.
    fn enter(&mut self, legal: bool) {
        self.legal_from = if legal { self.legal_from.min(self.steps) } else { self.steps + 1 };
    }

    /// Notes a step, which has led to a state that is `legal` or not.
    #[inline(always)]
    fn step(&mut self, legal: bool) {
        if !legal {
            if self.legal_from <= self.steps {
                self.left_legal_at.get_or_insert(self.steps);
            }
            self.legal_from = self.steps + 2;
        }
        self.steps += 1;
    }
}

/// How a run stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The ring.
    pub ring: RingModel,
    /// Its state now.
    pub state: State,
    /// The steps taken.
    pub steps: u64,
    /// The cells that hold a token.
    pub holders: Vec<usize>,
    /// The steps before the state became legal for good, if it is legal now.
    pub stabilized_at: Option<u64>,
    /// Whether the run ended early because no cell could move.
    pub stuck: bool,
    /// The first step that led from a legal state to an illegal one, which breaks closure.
    pub left_legal_at: Option<u64>,
    /// The steps in which an arbiter granted more than one request.
    pub double_grants: u64,
}

impl Summary {
    /// Whether it ended with no cell able to move, where one should be.
    pub fn is_deadlocked(&self) -> bool {
        self.stuck && (self.stabilized_at.is_none() || self.ring.algorithm().goal.keeps_moving())
    }

    /// Whether no safety property was broken.
    pub fn is_safe(&self) -> bool {
        self.left_legal_at.is_none()
    }
}

impl Run {
    /// Starts a run.
    pub fn new(mut scenario: Scenario) -> Result<Self, RingError> {
        scenario.validate()?;
        scenario.faults.sort_unstable();
        Ok(Self {
            state: scenario.start.clone(),
            requests: vec![0; scenario.ring.plane_words()],
            random: Xoshiro256PlusPlus::seed_from_u64(scenario.seed),
            faults_done: 0,
            tally: Tally::default(),
            ended: false,
            compiled: None,
            scenario: Arc::new(scenario),
        })
    }

    /// Has machine code take the steps, which is many times faster than interpreting the gates.
    pub fn with_compiled(self, compiled: Option<Arc<dyn CompiledStep>>) -> Self {
        Self { compiled, ..self }
    }

    /// The scenario being run.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The ring being run.
    pub fn ring(&self) -> &RingModel {
        &self.scenario.ring
    }

    /// The state after the steps so far.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// A step with this input, and with coins from the run's own generator.
    pub(super) fn with_coins(&mut self, input: CellSet) -> Stimulus {
        let (all, scenario) = (CellSet::full(input.n()), self.scenario.clone());
        let toss = |coin| {
            let mut fallen = all.words().to_vec();
            choose::toss(coin, all.words(), &mut self.random, &mut fallen);
            CellSet::from_words(all.n(), &fallen)
        };
        Stimulus {
            coins: scenario.ring.algorithm().coins.iter().map(toss).collect(),
            ..input.into()
        }
    }

    /// Replaces the state, as a burst of faults would.
    pub(super) fn load(&mut self, state: State) {
        self.state = state;
        self.tally.stuck = false;
        self.ended = self.tally.steps == self.scenario.steps;
    }

    /// Fills `batch` with up to `max_steps` more steps, or returns false once the run has ended.
    ///
    /// A batch also ends before a fault, and at about 128 kB. The steps do not depend on where
    /// batches end. There is always a first batch, even if it has no steps.
    pub fn next_batch(&mut self, batch: &mut Batch, max_steps: usize) -> bool {
        if self.ended {
            return false;
        }
        batch.first_step = self.tally.steps;
        let pending = &self.scenario.faults[self.faults_done..];
        let (due, later) =
            pending.split_at(pending.partition_point(|f| f.step == batch.first_step));
        due.clone_into(&mut batch.faults);
        self.faults_done += due.len();
        for fault in due {
            self.state.flip(fault.cell, fault.plane);
        }

        let end = later.first().map_or(self.scenario.steps, |fault| fault.step);
        let room = (BATCH_WORDS / self.ring().frame_words()).min(max_steps).max(1);
        batch.steps = (end - batch.first_step).min(room as u64) as usize;
        batch.start.resize(self.ring().frame_words(), 0);
        batch.inputs.resize(batch.steps * self.ring().input_words(), 0);
        batch.frames.resize(batch.steps * self.ring().frame_words(), 0);
        stepper::fill(self, batch);

        batch.truncate((self.tally.steps - batch.first_step) as usize);
        let state_words = self.state.words.len();
        self.state.words.copy_from_slice(&batch.frame_before(batch.steps)[..state_words]);
        self.ended = self.tally.stuck || self.tally.steps == self.scenario.steps;
        true
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Summary {
        let mut batch = Batch::default();
        while self.next_batch(&mut batch, usize::MAX) {}
        self.summary()
    }

    /// How the run stands after the batches so far.
    pub fn summary(&self) -> Summary {
        let Tally { steps, legal_from, left_legal_at, double_grants, stuck } = self.tally;
        let now = self.ring().survey(&self.state, None);
        Summary {
            ring: self.ring().clone(),
            state: self.state.clone(),
            steps,
            holders: now.token.iter().collect(),
            stabilized_at: self.ring().is_legal(&now).then_some(legal_from.min(steps)),
            stuck,
            // A predicate that must hold for good may well hold for a while first.
            left_legal_at: left_legal_at.filter(|_| !self.ring().algorithm().legal.always),
            double_grants,
        }
    }
}
