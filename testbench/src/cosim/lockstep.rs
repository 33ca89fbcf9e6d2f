//! The one loop that compares a device with the reference model.

use std::sync::mpsc;
use std::thread;

use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::{Batch, RingError, RingModel, Run, Scenario};

use super::mismatch::{Mismatch, Phase};
use super::{Device, Report};

/// A run of more words than this repays a thread for the model.
const WORDS_WORTH_A_THREAD: u64 = 1 << 20;
const BATCHES_IN_FLIGHT: usize = 8;

/// Why a run in lockstep gave no verdict.
#[derive(Debug, thiserror::Error)]
pub enum LockstepError<D, R> {
    /// The scenario does not fit its ring.
    #[error(transparent)]
    Scenario(RingError),
    /// The device failed.
    #[error(transparent)]
    Device(D),
    /// The recorder failed.
    #[error(transparent)]
    Recorder(R),
    /// Ctrl-C ended the run.
    #[error("interrupted after {0} steps, with no mismatch so far")]
    Interrupted(u64),
}

/// Plays a scenario on the model and on a device, and compares all that the device can read, at the
/// start, after each fault and after each step. It stops at the first difference.
///
/// `record` is given each batch with the device's values, up to and including the step that
/// differs. Memory does not grow with the length of the run.
pub fn lockstep<D: Device + ?Sized, R>(
    scenario: &Scenario,
    device: &mut D,
    mut record: impl FnMut(&Batch) -> Result<(), R>,
) -> Result<Report, LockstepError<D::Error, R>> {
    let mut run = Run::new(scenario.clone()).map_err(LockstepError::Scenario)?;
    let is_long = scenario.steps > WORDS_WORTH_A_THREAD / scenario.ring.frame_words() as u64;
    let progress = (is_long || device.batch_steps() < usize::MAX)
        .then(|| Progress::new("co-simulating", Some(scenario.steps)));
    let batch_steps = device.batch_steps();
    let mut comparison = Comparison::new(&scenario.ring, device);
    device.load(&scenario.start).map_err(LockstepError::Device)?;

    let mut mismatch = None;
    let mut carry_on = |batch: &mut Batch| {
        mismatch = comparison.play(device, batch).map_err(LockstepError::Device)?;
        record(batch).map_err(LockstepError::Recorder)?;
        progress.iter().for_each(|progress| progress.advance(batch.steps as u64));
        if progress::interrupted() && mismatch.is_none() {
            return Err(LockstepError::Interrupted(batch.first_step + batch.steps as u64));
        }
        Ok(mismatch.is_none())
    };
    if is_long {
        for_each_batch_ahead(&mut run, batch_steps, carry_on)?;
    } else {
        let mut batch = Batch::default();
        while run.next_batch(&mut batch, batch_steps) && carry_on(&mut batch)? {}
    }
    match mismatch {
        Some(mismatch) => Report::failed(scenario, mismatch).map_err(LockstepError::Scenario),
        None => Ok(Report::agreed(scenario, run.summary())),
    }
}

/// Hands the run's batches to `carry_on`, while another thread works out the next ones.
fn for_each_batch_ahead<E>(
    run: &mut Run,
    batch_steps: usize,
    mut carry_on: impl FnMut(&mut Batch) -> Result<bool, E>,
) -> Result<(), E> {
    thread::scope(|scope| {
        let (give_back, empty) = mpsc::channel();
        let (hand_over, filled) = mpsc::channel();
        scope.spawn(move || {
            for mut batch in vec![Batch::default(); BATCHES_IN_FLIGHT].into_iter().chain(empty) {
                if !run.next_batch(&mut batch, batch_steps) || hand_over.send(batch).is_err() {
                    break;
                }
            }
        });
        for mut batch in filled {
            if !carry_on(&mut batch)? {
                break;
            }
            // The model's thread is gone once it has made the last batch.
            let _ = give_back.send(batch);
        }
        Ok(())
    })
}

struct Comparison<'a> {
    ring: &'a RingModel,
    /// The words of a frame that hold bits which the device cannot read, and those bits.
    hidden: Vec<(usize, u64)>,
    seen: Vec<u64>,
}

impl<'a> Comparison<'a> {
    fn new(ring: &'a RingModel, device: &(impl Device + ?Sized)) -> Self {
        let hidden_bits = |word: usize| {
            let (plane, first) = (word / ring.plane_words(), word % ring.plane_words() * 64);
            let cells =
                (first..ring.n().min(first + 64)).filter(|&cell| !device.observes(cell, plane));
            (word, cells.fold(0, |bits, cell| bits | 1 << (cell - first)))
        };
        let hidden = (0..ring.frame_words()).map(hidden_bits).filter(|&(_, bits)| bits != 0);
        Self { ring, hidden: hidden.collect(), seen: Vec::new() }
    }

    /// Plays a batch on the device. After a mismatch, the batch ends with the device's frame.
    fn play<D: Device + ?Sized>(
        &mut self,
        device: &mut D,
        batch: &mut Batch,
    ) -> Result<Option<Mismatch>, D::Error> {
        batch.faults.iter().try_for_each(|&fault| device.flip(fault))?;
        if batch.first_step == 0 || !batch.faults.is_empty() {
            self.seen.resize(batch.start.len(), 0);
            device.read(&mut self.seen)?;
            if self.first_difference(&batch.start).is_some() {
                let mismatch = Mismatch::between(
                    self.ring,
                    batch.first_step,
                    Phase::Start,
                    &batch.start,
                    &self.seen,
                );
                batch.truncate(0);
                batch.start.copy_from_slice(&self.seen);
                return Ok(Some(mismatch));
            }
        }
        self.seen.resize(batch.frames.len(), 0);
        device.run(batch.steps, &batch.inputs, &mut self.seen)?;
        let wrong_frame = self.first_difference(&batch.frames);
        let steps = wrong_frame.map_or(batch.steps, |index| index + 1);
        if let Some(mismatch) =
            device.tokens_before_edges().and_then(|tokens| self.wrong_token(batch, steps, tokens))
        {
            batch.truncate((mismatch.step - batch.first_step) as usize);
            return Ok(Some(mismatch));
        }
        Ok(wrong_frame.map(|index| {
            let words = self.ring.frame_words();
            let (step, seen) =
                (batch.first_step + index as u64, &self.seen[index * words..][..words]);
            let mismatch =
                Mismatch::between(self.ring, step, Phase::AfterEdge, batch.frame(index), seen);
            batch.truncate(steps);
            batch.frames[index * words..].copy_from_slice(seen);
            mismatch
        }))
    }

    /// The first frame that the device got wrong. What it cannot read is taken from the model.
    fn first_difference(&mut self, expected: &[u64]) -> Option<usize> {
        let words = self.ring.frame_words();
        if !self.hidden.is_empty() {
            for (seen, expected) in self.seen.chunks_mut(words).zip(expected.chunks(words)) {
                for &(word, bits) in &self.hidden {
                    seen[word] = seen[word] & !bits | expected[word] & bits;
                }
            }
        }
        if self.seen == expected {
            return None;
        }
        self.seen
            .chunks(words)
            .zip(expected.chunks(words))
            .position(|(seen, expected)| seen != expected)
    }

    /// The first of `steps` steps whose input changed `token` before the clock edge.
    fn wrong_token(&self, batch: &Batch, steps: usize, tokens: &[u64]) -> Option<Mismatch> {
        let state_words = self.ring.planes() * self.ring.plane_words();
        tokens.chunks(self.ring.plane_words()).take(steps).enumerate().find_map(
            |(index, tokens)| {
                let expected = batch.frame_before(index);
                (expected[state_words..] != *tokens).then(|| {
                    let (step, seen) = (
                        batch.first_step + index as u64,
                        [&expected[..state_words], tokens].concat(),
                    );
                    Mismatch::between(self.ring, step, Phase::BeforeEdge, expected, &seen)
                })
            },
        )
    }
}
