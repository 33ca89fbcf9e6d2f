//! What a board does when no host is talking to it.

use super::timer::Timer;
use crate::primitives::*;

/// Paces a ring for the eye, and corrupts it when `upset` has been high since the last step.
#[derive(LogicBlock)]
pub(super) struct Demonstration {
    pub clk: Signal<In, Clock>,
    /// From a button or a timer. It need not be synchronous, and may bounce.
    pub upset: Signal<In, Bit>,
    pub step: Signal<Out, Bit>,
    /// Invert every byte of the state where `noise` is 1, in place of a step.
    pub corrupt: Signal<Out, Bit>,
    /// Changes with each step.
    pub noise: Signal<Out, Bits<8>>,
    pace: Timer,
    upset_unsettled: Register<Bit>,
    upset_due: Register<Bit>,
    /// A shift register with feedback, which visits every value but all ones.
    sequence_bits: Register<Bits<8>>,
}

impl Demonstration {
    pub fn new(clocks_per_step: u32) -> Self {
        Self {
            clk: Signal::default(),
            upset: Signal::default(),
            step: Signal::default(),
            corrupt: Signal::default(),
            noise: Signal::default(),
            pace: Timer::new(clocks_per_step),
            upset_unsettled: Register::default().synchronizer(),
            upset_due: Register::default(),
            sequence_bits: Register::default(),
        }
    }
}

impl Logic for Demonstration {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module demonstration: Paces a ring for the eye, and corrupts it.");
        self.pace.advance.next = true;
        self.pace.restart.next = false;
        self.upset_unsettled.d.next = self.upset.val();
        self.upset_due.d.next =
            self.upset_unsettled.q.val() | (self.upset_due.q.val() & !self.pace.strobe.val());
        self.step.next = self.pace.strobe.val() & !self.upset_due.q.val();
        self.corrupt.next = self.pace.strobe.val() & self.upset_due.q.val();
        self.noise.next = self.sequence_bits.q.val();
        if self.pace.strobe.val() {
            if (self.sequence_bits.q.val() & 0xB8).xor() {
                self.sequence_bits.d.next = self.sequence_bits.q.val() << 1;
            } else {
                self.sequence_bits.d.next = (self.sequence_bits.q.val() << 1) | 1;
            }
        }
    }
}
