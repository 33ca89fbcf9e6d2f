//! A ring on the screen, driven by keys. The same screen serves the model and a board.

mod screen;
mod session;
mod terminal;

use std::convert::Infallible;

pub use self::session::{Command, Session};
pub use self::terminal::{LiveError, run};
use crate::ring::{RingModel, State, Stimulus};

/// A ring that can be stepped and overwritten at will.
pub trait LiveRing {
    /// Why the ring could not be reached.
    type Error;

    /// Which ring it is.
    fn ring(&self) -> &RingModel;

    /// The state that it holds now.
    fn read(&mut self) -> Result<State, Self::Error>;

    /// Overwrites its state.
    fn load(&mut self, state: &State) -> Result<(), Self::Error>;

    /// Gives it one clock.
    fn step(&mut self, stimulus: &Stimulus) -> Result<(), Self::Error>;
}

/// The reference model as a [`LiveRing`].
pub struct LiveModel {
    ring: RingModel,
    state: State,
}

impl LiveModel {
    /// A ring in the given state.
    pub fn new(ring: RingModel, state: State) -> Self {
        Self { ring, state }
    }
}

impl LiveRing for LiveModel {
    type Error = Infallible;

    fn ring(&self) -> &RingModel {
        &self.ring
    }

    fn read(&mut self) -> Result<State, Infallible> {
        Ok(self.state.clone())
    }

    fn load(&mut self, state: &State) -> Result<(), Infallible> {
        self.state = state.clone();
        Ok(())
    }

    fn step(&mut self, stimulus: &Stimulus) -> Result<(), Infallible> {
        self.state = self.ring.state_after(&self.ring.step(&self.state, stimulus));
        Ok(())
    }
}
