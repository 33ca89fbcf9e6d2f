//! The kernel of a ring's campaign: [`step`] joins a scheduler, the model and the hardware's gates
//! into one program.

mod hardware;
mod layout;
mod schedule;
mod step;

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};

use ringsmith_sim::ring::{RingModel, Scheduler};

use self::hardware::PlacedCircuit;
use self::layout::FLAGS;
pub(super) use self::layout::{Flag, Layout};
pub(super) use self::schedule::rounding_of;
pub use crate::campaign::kernel::Width;
use crate::campaign::kernel::{Compiled, Vectors};
pub(super) use crate::campaign::kernel::{GENERATOR, Slot};
use crate::gates::RingCircuit;
use crate::tools::ToolError;

/// A compiled step.
pub(super) struct Kernel {
    compiled: Compiled,
    /// The slots that outlast a step. The rest are the kernel's scratch.
    slots: usize,
    /// The hidden flip-flops that power on as 1.
    high_at_power_on: Vec<Slot>,
    /// Where each of the circuit's hidden flip-flops is. A recording kernel has none.
    hidden: Vec<Option<Slot>>,
}

impl Kernel {
    /// The kernel that compares `circuit` with the model.
    pub fn comparing(
        ring: &RingModel,
        scheduler: Option<Scheduler>,
        circuit: &RingCircuit,
        width: Width,
    ) -> Result<Self, ToolError> {
        Self::build(ring, scheduler, Some(&PlacedCircuit::new(ring, circuit)), width)
    }

    /// The kernel that runs the same scenarios on the model alone, and shows their inputs.
    pub fn recording(ring: &RingModel, scheduler: Option<Scheduler>) -> Result<Self, ToolError> {
        Self::build(ring, scheduler, None, Width::NARROWEST)
    }

    fn build(
        ring: &RingModel,
        scheduler: Option<Scheduler>,
        hardware: Option<&PlacedCircuit>,
        width: Width,
    ) -> Result<Self, ToolError> {
        let hidden = || hardware.into_iter().flat_map(|hardware| hardware.hidden.iter().flatten());
        let slots = Layout::of(ring).hidden(hidden().count());
        let compiled = Compiled::new(&step::program(ring, scheduler, hardware), slots, width)?;
        let high = hidden().filter(|(_, flip_flop)| flip_flop.power_on);
        let high_at_power_on = high.map(|&(slot, _)| slot).collect();
        let slot_of: HashMap<_, _> =
            hidden().map(|&(slot, flip_flop)| (flip_flop.q, slot)).collect();
        let in_order = hardware.into_iter().flat_map(|hardware| &hardware.circuit.hidden);
        let hidden = in_order.map(|flip_flop| slot_of.get(&flip_flop.q).copied()).collect();
        Ok(Self { compiled, slots, high_at_power_on, hidden })
    }

    /// The number of words in a vector.
    pub fn words(&self) -> usize {
        self.compiled.words()
    }

    pub fn memory(&self) -> Memory<'_> {
        Memory { kernel: self, vectors: self.compiled.vectors() }
    }
}

/// The memory of one thread's scenarios.
pub(super) struct Memory<'a> {
    kernel: &'a Kernel,
    vectors: Vectors<'a>,
}

impl Memory<'_> {
    /// Puts every flip-flop as at power-on, with no scenario live.
    pub fn reset(&mut self) {
        self.vectors.slots(0..self.kernel.slots).fill(0);
        for &slot in &self.kernel.high_at_power_on {
            self.vectors.slots(slot..slot + 1).fill(u64::MAX);
        }
    }

    /// The slot of one of the circuit's hidden flip-flops, if this kernel has it.
    pub fn hidden(&self, index: usize) -> Option<Slot> {
        *self.kernel.hidden.get(index)?
    }

    /// One word of every flag.
    #[inline]
    pub fn flags(&mut self, word: usize) -> [u64; FLAGS] {
        let (first, words) = (Flag::Live.slot(), self.kernel.words());
        let flags = self.slots(first..first + FLAGS);
        std::array::from_fn(|flag| flags[flag * words + word])
    }

    #[inline]
    pub fn flag(&mut self, flag: Flag, word: usize) -> &mut u64 {
        self.word(flag.slot(), word)
    }
}

impl<'a> Deref for Memory<'a> {
    type Target = Vectors<'a>;

    fn deref(&self) -> &Vectors<'a> {
        &self.vectors
    }
}

impl DerefMut for Memory<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.vectors
    }
}
