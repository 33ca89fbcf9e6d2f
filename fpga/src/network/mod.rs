//! A ring of boards under Verilator, one node to each, that are joined only by their pins.
//!
//! The boards have unrelated clocks. A [`Trial`] powers them on in any order, reboots them and
//! pulls their cables, and after each such trouble the ring must recover.

mod cells;
mod nodes;
mod rig;
mod trouble;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_hdl::board::MAX_CLOCK_RATIO;
use ringsmith_sim::election::Scenario;
use ringsmith_sim::progress::Progress;
use ringsmith_sim::ring::RingModel;
use ringsmith_testbench::tools::ToolError;
use serde::Serialize;

use self::rig::{Rig, Watcher};
use crate::board::BoardError;
use crate::monitor::MonitorError;
use crate::virtual_board::Configured;

/// The most boards in a trial. Each needs a bitstream and a simulator of its own.
pub const MAX_BOARDS: usize = 16;

/// Why a trial gave no verdict.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TrialError {
    #[error("the ratio of the boards' clocks must be from 1 to {MAX_CLOCK_RATIO}, not {0}")]
    ClockRatio(f64),
    #[error("board {index}: {cause}")]
    Monitor { index: usize, cause: MonitorError },
    #[error(transparent)]
    Board(#[from] BoardError),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// Why a trial ends early.
enum Halt {
    /// What the boards did wrong.
    Failed(String),
    Error(TrialError),
}

impl<E: Into<TrialError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

/// What a ring of boards is put through.
#[derive(Debug, Clone, Copy)]
pub struct Trial {
    /// Decides the clocks, and the kind, place and time of each trouble.
    pub seed: u64,
    /// The fastest clock is this many times the slowest. Those two are neighbours.
    pub clock_ratio: f64,
    /// The troubles after power-on.
    pub troubles: usize,
}

/// One trouble, and the recovery from it.
#[derive(Debug, Clone, Serialize)]
pub struct Episode {
    /// What was done to the boards.
    pub trouble: String,
    /// The fastest clock's cycles from its end until the ring was seen to be whole, if it was.
    pub recovered_in: Option<u64>,
}

/// How a trial went.
#[derive(Debug, Clone, Serialize)]
pub struct Report {
    /// Each episode, up to the one that failed.
    pub episodes: Vec<Episode>,
    /// What the boards did wrong, if anything.
    pub failure: Option<String>,
    /// The length of the trial, in cycles of the fastest clock.
    pub clocks: u64,
}

/// Knows what a healthy ring of one kind looks like.
trait Referee: Watcher + Sized {
    /// About how many of the slowest clocks a recovery takes, which sets the pace of troubles.
    fn recovery_clocks(&self) -> u64;

    /// Runs an undisturbed ring until it is whole, and returns the time from which it was.
    fn await_recovery(rig: &mut Rig<Self>) -> Result<u64, Halt>;
}

impl Trial {
    /// Refuses clocks that the boards are not made for.
    pub fn validate(&self) -> Result<(), TrialError> {
        let is_allowed = (1.0..=f64::from(MAX_CLOCK_RATIO)).contains(&self.clock_ratio);
        if is_allowed { Ok(()) } else { Err(TrialError::ClockRatio(self.clock_ratio)) }
    }

    /// Runs the cells of `ring`, each in lockstep with the model, and checks that the ring heals.
    pub fn of_cells(&self, boards: &[Configured], ring: &RingModel) -> Result<Report, TrialError> {
        self.run(boards, cells::Cells::new(ring))
    }

    /// Runs the nodes of an election, and checks that all come to know the model's leader.
    pub fn of_nodes(
        &self,
        boards: &[Configured],
        scenario: &Scenario,
    ) -> Result<Report, TrialError> {
        self.run(boards, nodes::Nodes::new(scenario)?)
    }

    fn run<R: Referee>(&self, boards: &[Configured], referee: R) -> Result<Report, TrialError> {
        self.validate()?;
        let progress = Progress::new("co-simulating", Some(self.troubles as u64 + 1));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let pace = referee.recovery_clocks();
        let mut rig = Rig::new(boards, self.clock_ratio, referee, &mut random);
        let mut episodes = Vec::new();
        let mut play = || {
            rig.identify()?;
            for trouble in trouble::script(boards, self.troubles, pace, &mut random) {
                let episode =
                    episodes.push_mut(Episode { trouble: trouble.story, recovered_in: None });
                for (clocks, action) in trouble.actions {
                    rig.wait(clocks)?;
                    rig.act(action)?;
                }
                let ended = rig.clocks();
                episode.recovered_in = Some(R::await_recovery(&mut rig)?.saturating_sub(ended));
                progress.advance(1);
            }
            Ok(())
        };
        let failure = match play() {
            Ok(()) => None,
            Err(Halt::Failed(cause)) => Some(cause),
            Err(Halt::Error(error)) => return Err(error),
        };
        Ok(Report { episodes, failure, clocks: rig.clocks() })
    }
}
