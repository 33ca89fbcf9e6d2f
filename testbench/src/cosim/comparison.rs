//! Playing one batch on a device, and finding the first value that differs from the model's.

use ringsmith_sim::ring::{Batch, RingModel, Scenario, State};

use super::{Device, Mismatch, Phase};

pub(super) struct Comparison<'a> {
    ring: &'a RingModel,
    /// The words of a frame that hold bits which the device cannot read, and those bits.
    hidden: Vec<(usize, u64)>,
    seen: Vec<u64>,
    start: &'a State,
    /// The step that the device stands before, once it has played a batch.
    next_step: Option<u64>,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(scenario: &'a Scenario, device: &(impl Device + ?Sized)) -> Self {
        let (ring, start) = (&scenario.ring, &scenario.start);
        let hidden_bits = |word: usize| {
            let (plane, first) = (word / ring.plane_words(), word % ring.plane_words() * 64);
            let cells =
                (first..ring.n().min(first + 64)).filter(|&cell| !device.observes(cell, plane));
            (word, cells.fold(0, |bits, cell| bits | 1 << (cell - first)))
        };
        let hidden = (0..ring.frame_words()).map(hidden_bits).filter(|&(_, bits)| bits != 0);
        Self { ring, hidden: hidden.collect(), seen: Vec::new(), start, next_step: None }
    }

    /// Plays a batch on the device. After a mismatch, the batch ends with the device's frame.
    pub(super) fn play<D: Device + ?Sized>(
        &mut self,
        device: &mut D,
        batch: &mut Batch,
    ) -> Result<Option<Mismatch>, D::Error> {
        self.prepare(device, batch)?;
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
        let words = self.ring.frame_words();
        let seen = |index: usize| &self.seen[index * words..][..words];
        let after_an_edge = |index: usize| {
            let step = batch.first_step + index as u64;
            Mismatch::between(self.ring, step, Phase::AfterEdge, batch.frame(index), seen(index))
        };
        let mismatch =
            self.mismatch_before_an_edge(batch, wrong_frame, device.outputs_before_edges());
        let mismatch = mismatch.or_else(|| wrong_frame.map(after_an_edge));
        if let Some(mismatch) = &mismatch {
            let index = (mismatch.step - batch.first_step) as usize;
            batch.truncate(index + 1);
            batch.frames[index * words..].copy_from_slice(seen(index));
        }
        Ok(mismatch)
    }

    /// Brings the device to the start of the batch.
    fn prepare<D: Device + ?Sized>(
        &mut self,
        device: &mut D,
        batch: &Batch,
    ) -> Result<(), D::Error> {
        let next_step = self.next_step.replace(batch.first_step + batch.steps as u64);
        if next_step != Some(batch.first_step) {
            if batch.first_step > 0 {
                // Another device played the steps before.
                return device.load(&self.ring.state_from_words(&batch.start));
            }
            device.load(self.start)?;
        }
        batch.faults.iter().try_for_each(|&fault| device.flip(fault))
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

    /// The first output that was wrong before an edge, up to the edge that gave `wrong_frame`.
    fn mismatch_before_an_edge(
        &self,
        batch: &Batch,
        wrong_frame: Option<usize>,
        outputs: Option<&[u64]>,
    ) -> Option<Mismatch> {
        let words = self.ring.plane_words();
        let state_words = self.ring.planes() * words;
        let compare = |index: usize, expected: &[u64], seen: &[u64]| {
            (expected != seen).then(|| {
                let [expected, seen] = [expected, seen]
                    .map(|output| [&batch.frame_before(index)[..state_words], output].concat());
                Mismatch::between(
                    self.ring,
                    batch.first_step + index as u64,
                    Phase::BeforeEdge,
                    &expected,
                    &seen,
                )
            })
        };
        if self.ring.has_early_outputs() {
            let (index, grant) = (wrong_frame?, state_words + words);
            let seen = &self.seen[index * self.ring.frame_words() + grant..][..words];
            return compare(index, &batch.frame(index)[grant..], seen);
        }
        let steps = wrong_frame.map_or(batch.steps, |index| index + 1);
        let output_words = (self.ring.output_bits() * words).max(1);
        outputs?.chunks(output_words).take(steps).enumerate().find_map(|(index, seen)| {
            compare(index, &batch.frame_before(index)[state_words..], seen)
        })
    }
}
