//! What each key does, apart from any terminal.

use std::collections::VecDeque;

use itertools::iproduct;

use super::{LiveError, LiveRing};
use crate::ring::view::Moment;
use crate::ring::{Batch, CellSet, Fault, RingModel, Run, Scenario, State, Stimulus};

/// The number of changes that can be taken back.
const HISTORY: usize = 1000;

/// Something that the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Take one step.
    Step,
    /// Take back the last step or edit.
    Back,
    /// Move the cursor by this many cells.
    MoveCell(isize),
    /// Move the cursor by this many bits.
    MoveBit(isize),
    /// Flip the bit under the cursor.
    Flip,
    /// Put the cell under the cursor among those chosen to move, or to request, or take it out.
    Choose,
    /// Let the scheduler choose again.
    Release,
    /// Load a random state.
    Scramble,
    /// Load the power-on state.
    PowerOn,
}

/// Where a session stands; one is kept for each change.
#[derive(Clone)]
pub(super) struct Position {
    /// Supplies the scenario's schedule and faults, and holds the state.
    run: Run,
    pub steps: u64,
    /// The bits flipped since the last step.
    faults: Vec<Fault>,
    /// The step that led here.
    pub came_from: Option<Moment>,
    /// The state before the first step and that after the last, once there has been one.
    ends: Option<[State; 2]>,
}

/// A ring, a cursor on one of its bits, and the way back.
pub struct Session<'a, R> {
    device: &'a mut R,
    pub(super) now: Position,
    pub(super) history: VecDeque<Position>,
    pub(super) cell: usize,
    pub(super) plane: usize,
    /// The cells whose input is high, once the user has taken over from the scheduler.
    pub(super) chosen: Option<CellSet>,
    pub(super) message: String,
    /// Each step with the flips before it. Those from `now.steps` on have been taken back.
    made: Vec<(Vec<Fault>, Stimulus)>,
    scrambles: u64,
    disagreements: u64,
}

impl<'a, R: LiveRing> Session<'a, R> {
    /// Starts from the state that `device` holds. The schedule and faults are the scenario's.
    pub fn new(device: &'a mut R, scenario: Scenario) -> Result<Self, LiveError<R::Error>> {
        let start = device.read().map_err(LiveError::Ring)?;
        let run = Run::new(Scenario { start, steps: u64::MAX, ..scenario })?;
        Ok(Self {
            device,
            now: Position { run, steps: 0, faults: Vec::new(), came_from: None, ends: None },
            history: VecDeque::new(),
            cell: 0,
            plane: 0,
            chosen: None,
            message: String::new(),
            made: Vec::new(),
            scrambles: 0,
            disagreements: 0,
        })
    }

    /// The ring.
    pub fn ring(&self) -> &RingModel {
        self.now.run.ring()
    }

    /// The state last read from the ring.
    pub fn state(&self) -> &State {
        self.now.run.state()
    }

    /// The number of times that the ring did not do what the model does.
    pub fn disagreements(&self) -> u64 {
        self.disagreements
    }

    /// The run that has been made, up to its last step. An edit between two steps is their faults.
    pub fn recording(&self) -> Scenario {
        let made = &self.made[..self.now.steps as usize];
        Scenario {
            start: self.now.ends.as_ref().map_or(self.state(), |[first, _]| first).clone(),
            schedule: made.iter().map(|(_, stimulus)| stimulus.clone()).collect(),
            faults: made.iter().flat_map(|(faults, _)| faults).copied().collect(),
            steps: self.now.steps,
            ..self.scenario().clone()
        }
    }

    pub(super) fn scenario(&self) -> &Scenario {
        self.now.run.scenario()
    }

    pub(super) fn moment(&self) -> Moment {
        let mut moment = Moment::new(self.ring(), self.now.steps, self.state().clone(), None);
        moment.faults.clone_from(&self.now.faults);
        moment
    }

    /// Carries out a command.
    pub fn apply(&mut self, command: Command) -> Result<(), R::Error> {
        let (n, planes) = (self.ring().n(), self.ring().planes());
        let shift = |at: usize, by: isize, size: usize| {
            (at as isize + by).rem_euclid(size as isize) as usize
        };
        self.message.clear();
        match command {
            Command::Step => return self.step(),
            Command::Back => return self.back(),
            Command::Flip => return self.flip(),
            Command::PowerOn => return self.replace(self.ring().power_on()),
            Command::Scramble => {
                self.scrambles += 1;
                let seed = self.scenario().seed.wrapping_add(self.scrambles);
                return self.replace(self.ring().random_state(seed));
            }
            Command::MoveCell(by) => self.cell = shift(self.cell, by, n),
            Command::MoveBit(by) => self.plane = shift(self.plane, by, planes),
            Command::Choose => {
                self.chosen.get_or_insert_with(|| CellSet::empty(n)).toggle(self.cell)
            }
            Command::Release => self.chosen = None,
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), R::Error> {
        let ring = self.ring().clone();
        let (mut run, mut batch) = (self.now.run.clone(), Batch::default());
        let (stimulus, start) = match &self.chosen {
            Some(chosen) => (run.with_coins(chosen.clone()), self.state().clone()),
            None if run.next_batch(&mut batch, 1) && batch.steps == 1 => {
                (ring.stimulus(batch.input(0)), ring.state_from_words(&batch.start))
            }
            None => {
                self.message =
                    match ring.algorithm().goal.keeps_moving() || !self.moment().is_legal() {
                        true => "No cell is enabled: the ring is stuck.",
                        false => "No cell is enabled: the ring is silent.",
                    }
                    .into();
                return Ok(());
            }
        };
        let clock = ring.step(&start, &stimulus);
        let expected = ring.state_after(&clock);
        let is_idle = expected == start && !clock.moves.contains(&true);
        // A client may well ask in vain, but `go` for no enabled cell makes no step.
        if is_idle && self.chosen.is_some() && self.scenario().driver().scheduler().is_some() {
            self.message = "None of the chosen cells is enabled.".into();
            return Ok(());
        }
        let state = self.play(start.clone(), vec![stimulus.clone()])?;
        self.remember();
        let [first, last] = self.now.ends.take().unwrap_or_else(|| [start.clone(), start.clone()]);
        let flips = iproduct!(0..ring.n(), 0..ring.planes())
            .filter(|&(cell, plane)| last.bit(cell, plane) != start.bit(cell, plane))
            .map(|(cell, plane)| Fault { step: self.now.steps, cell, plane });
        self.made.truncate(self.now.steps as usize);
        self.made.push((flips.collect(), stimulus.clone()));
        let mut moment = Moment::new(&ring, self.now.steps, start, Some(&stimulus));
        moment.faults = [self.now.faults.as_slice(), &batch.faults].concat();
        moment.find_collisions(&Moment::new(&ring, 0, expected, None));
        self.now = Position {
            run,
            steps: self.now.steps + 1,
            faults: Vec::new(),
            came_from: Some(moment),
            ends: Some([first, state.clone()]),
        };
        self.now.run.load(state);
        Ok(())
    }

    fn back(&mut self) -> Result<(), R::Error> {
        let Some(earlier) = self.history.pop_back() else {
            self.message = "There is nothing to take back.".into();
            return Ok(());
        };
        self.now = earlier;
        self.load(self.state().clone())
    }

    fn flip(&mut self) -> Result<(), R::Error> {
        let Self { cell, plane, .. } = *self;
        if self.ring().constant(cell, plane).is_some() {
            self.message = "That bit is a constant in this cell.".into();
            return Ok(());
        }
        let mut state = self.state().clone();
        state.flip(cell, plane);
        self.replace(state)?;
        self.now.faults.push(Fault { step: self.now.steps, cell, plane });
        Ok(())
    }

    fn replace(&mut self, state: State) -> Result<(), R::Error> {
        self.remember();
        self.now.came_from = None;
        self.load(state)
    }

    fn load(&mut self, state: State) -> Result<(), R::Error> {
        let state = self.play(state, Vec::new())?;
        self.now.run.load(state);
        Ok(())
    }

    /// Returns the state that the ring is left in, right or wrong.
    fn play(&mut self, start: State, schedule: Vec<Stimulus>) -> Result<State, R::Error> {
        let plain = Scenario::new(self.ring().clone(), schedule.len() as u64);
        if let Some(difference) = self.device.play(&Scenario { start, schedule, ..plain })? {
            self.disagreements += 1;
            self.message = format!("The ring did not do what the model does: {difference}.");
        }
        self.device.read()
    }

    fn remember(&mut self) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(self.now.clone());
    }
}
