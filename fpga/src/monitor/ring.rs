//! A ring on a board, as a device that can be loaded, clocked and read.

use std::convert::Infallible;
use std::iter::once;

use itertools::Itertools;
use ringsmith_hdl::board::protocol::{FLIP, READ, SET, STEP};
use ringsmith_sim::bits::bit;
use ringsmith_sim::ring::view::live::LiveRing;
use ringsmith_sim::ring::{CellSet, Fault, RingModel, Scenario, State};
use ringsmith_testbench::cosim::{Device, LockstepError, Mismatch, lockstep};

use super::frame::Command;
use super::link::{Link, Traffic};
use super::{Monitor, MonitorError, bytes};
use crate::board::Identity;

/// The replies to one batch of steps. The line idles for one round trip between batches.
const BATCH_BYTES: usize = 1 << 14;
/// How often a ring at rest is read again. A flip-flop that toggles when it should hold is right
/// at every other clock, and the replies of one batch can all fall on those.
const SECOND_LOOKS: usize = 2;

/// The ring on a board.
///
/// After a lost frame it puts the board back in the last state that it read from it, and repeats
/// the steps from there. Nothing that it returns comes from the model.
pub struct RingBoard {
    link: Link,
    ring: RingModel,
    /// The state from which the next step is to start. Its planes follow each other.
    wanted: Vec<u8>,
    /// The state that the board is in, unless a frame has been lost since it was read.
    held: Option<Vec<u8>>,
}

/// One look at the ring, with these inputs applied.
struct Look {
    control: Vec<u8>,
    after_edge: bool,
}

impl RingBoard {
    /// Takes the ring over from the demonstration, if the board holds `ring`.
    pub fn new(monitor: Monitor, ring: &RingModel) -> Result<Self, MonitorError> {
        let link = monitor.holding(Identity::of_ring(ring))?;
        let mut board = Self { link, ring: ring.clone(), wanted: Vec::new(), held: None };
        // Any command halts the demonstration, so the next step starts from this reading.
        let observed = board.link.insist(board.plain_read())?;
        board.accept(&observed);
        Ok(board)
    }

    /// What has crossed the line so far.
    pub fn traffic(&self) -> Traffic {
        self.link.traffic()
    }

    /// The bytes that the board must send for each step, which bound the rate of steps.
    pub fn bytes_per_step(&self) -> usize {
        self.observed_bytes() * (1 + usize::from(self.ring.has_early_outputs()))
    }

    fn state_bits(&self) -> usize {
        self.ring.n() * self.ring.planes()
    }

    fn observed_bytes(&self) -> usize {
        (self.state_bits() + self.ring.n() * self.ring.output_bits()).div_ceil(8)
    }

    fn plain_read(&self) -> Command {
        Command { bytes: vec![READ], reads: self.observed_bytes() }
    }

    fn at_rest(&self) -> Look {
        Look { control: self.control(&vec![0; self.ring.input_words()]), after_edge: false }
    }

    fn control(&self, input: &[u64]) -> Vec<u8> {
        let planes = input.chunks(self.ring.plane_words());
        let cells = 0..self.ring.n();
        let levels = planes.cartesian_product(cells);
        bytes::pack(levels.map(|(plane, cell)| bit(plane, cell)))
    }

    fn state_in(&self, observed: &[u8]) -> Vec<u8> {
        bytes::pack((0..self.state_bits()).map(|index| bytes::bit(observed, index)))
    }

    fn accept(&mut self, observed: &[u8]) {
        self.wanted = self.state_in(observed);
        self.held = Some(self.wanted.clone());
    }

    /// What the board shows at each look, starting from the wanted state.
    fn look(&mut self, looks: &[Look]) -> Result<Vec<Vec<u8>>, MonitorError> {
        let mut seen = Vec::with_capacity(looks.len());
        while seen.len() < looks.len() {
            let Some(held) = self.held.take() else {
                let observed = self.link.exchange(&[self.plain_read()])?.pop();
                self.held = observed.map(|observed| self.state_in(&observed));
                continue;
            };
            let mut commands = flips(&held, &self.wanted);
            let flips = commands.len();
            commands.extend(self.commands(&looks[seen.len()..]));
            let replies = self.link.exchange(&commands)?;
            let complete = replies.len() == commands.len();
            if let Some(last) = replies.iter().skip(flips).next_back() {
                self.link.made_progress();
                self.accept(last);
            }
            self.held.take_if(|_| !complete);
            seen.extend(replies.into_iter().skip(flips));
        }
        Ok(seen)
    }

    fn commands(&self, looks: &[Look]) -> Vec<Command> {
        let previous = once(None).chain(looks.iter().map(|look| Some(&look.control)));
        let command = |(look, previous): (&Look, _)| {
            let action = if look.after_edge { STEP | READ } else { READ };
            let bytes = if previous == Some(&look.control) {
                vec![action]
            } else {
                [&[action | SET], &look.control[..]].concat()
            };
            Command { bytes, reads: self.observed_bytes() }
        };
        looks.iter().zip(previous).map(command).collect()
    }

    /// Fills a frame's planes of state and output.
    fn unpack(&self, observed: &[u8], frame: &mut [u64]) {
        let planes = self.ring.planes();
        let mut words = frame.chunks_mut(self.ring.plane_words());
        for (plane, words) in (0..planes).zip(&mut words) {
            self.fill(words, |cell| {
                let flip_flop = || bytes::bit(observed, plane * self.ring.n() + cell);
                self.ring.constant(cell, plane).unwrap_or_else(flip_flop)
            });
        }
        // An arbiter's frame has its one output twice.
        let outputs = (0..self.ring.output_bits()).cycle();
        outputs.zip(words).for_each(|(plane, words)| self.unpack_output(observed, plane, words));
    }

    fn unpack_output(&self, observed: &[u8], plane: usize, words: &mut [u64]) {
        let first = self.state_bits() + plane * self.ring.n();
        self.fill(words, |cell| bytes::bit(observed, first + cell));
    }

    fn fill(&self, words: &mut [u64], level: impl Fn(usize) -> bool) {
        words.copy_from_slice(CellSet::from_fn(self.ring.n(), level).words());
    }
}

fn flips(held: &[u8], wanted: &[u8]) -> Vec<Command> {
    let masks = (0..=u8::MAX).zip(held.iter().zip(wanted).map(|(held, wanted)| held ^ wanted));
    let flip = |(address, mask)| Command { bytes: vec![FLIP, address, mask], reads: 0 };
    masks.filter(|&(_, mask)| mask != 0).map(flip).collect()
}

impl Device for RingBoard {
    type Error = MonitorError;

    fn load(&mut self, state: &State) -> Result<(), MonitorError> {
        let flip_flops = (0..self.ring.planes()).cartesian_product(0..self.ring.n());
        self.wanted = bytes::pack(flip_flops.map(|(plane, cell)| state.bit(cell, plane)));
        Ok(())
    }

    fn flip(&mut self, fault: Fault) -> Result<(), MonitorError> {
        let index = fault.plane * self.ring.n() + fault.cell;
        self.wanted[index / 8] ^= 1 << (index % 8);
        Ok(())
    }

    fn read(&mut self, frame: &mut [u64]) -> Result<(), MonitorError> {
        let wanted = self.wanted.clone();
        let mut seen = self.look(&[self.at_rest()])?;
        for _ in 0..SECOND_LOOKS {
            if self.state_in(&seen[0]) == wanted {
                seen = self.look(&[self.at_rest()])?;
            }
        }
        self.unpack(&seen[0], frame);
        Ok(())
    }

    fn run(
        &mut self,
        steps: usize,
        inputs: &[u64],
        frames: &mut [u64],
    ) -> Result<(), MonitorError> {
        // An arbiter's grant follows its requests at once, so it is read before the edge too.
        let moments: &[bool] = if self.ring.has_early_outputs() { &[false, true] } else { &[true] };
        let inputs = inputs.chunks(self.ring.input_words()).take(steps);
        let looks = (inputs.cartesian_product(moments))
            .map(|(input, &after_edge)| Look { control: self.control(input), after_edge })
            .collect_vec();
        let seen = self.look(&looks)?;
        let frames = frames.chunks_mut(self.ring.frame_words());
        for (seen, frame) in seen.chunks(moments.len()).zip(frames) {
            self.unpack(&seen[moments.len() - 1], frame);
            if let [before, _] = seen {
                let last_plane = frame.len() - self.ring.plane_words();
                self.unpack_output(before, 0, &mut frame[last_plane..]);
            }
        }
        Ok(())
    }

    fn batch_steps(&self) -> usize {
        (BATCH_BYTES / self.bytes_per_step()).max(1)
    }
}

impl LiveRing for RingBoard {
    type Error = MonitorError;

    fn ring(&self) -> &RingModel {
        &self.ring
    }

    fn read(&mut self) -> Result<State, MonitorError> {
        let mut frame = vec![0; self.ring.frame_words()];
        Device::read(self, &mut frame)?;
        Ok(self.ring.state_from_words(&frame))
    }

    fn play(&mut self, scenario: &Scenario) -> Result<Option<String>, MonitorError> {
        match lockstep(scenario, self, |_| Ok::<_, Infallible>(())) {
            Ok(report) => {
                Ok(report.mismatch.map(|Mismatch { cell, signal, expected, actual, .. }| {
                    format!("{signal} of cell {cell} is {actual}, not {expected}")
                }))
            }
            Err(LockstepError::Device(error)) => Err(error),
            Err(LockstepError::Scenario(error)) => Err(error.into()),
            // The screen sees the interruption for itself, and closes in good order.
            Err(LockstepError::Interrupted) => Ok(None),
        }
    }
}
