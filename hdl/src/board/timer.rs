//! A counter that divides a clock or a train of pulses.

use crate::primitives::*;

/// Counts the clocks in which `advance` is high, round and round.
#[derive(LogicBlock)]
pub(super) struct Timer {
    pub clk: Signal<In, Clock>,
    pub advance: Signal<In, Bit>,
    pub restart: Signal<In, Bit>,
    /// High in one advancing clock of each period.
    pub strobe: Signal<Out, Bit>,
    count: Register<Bits<32>>,
    last: Constant<Bits<32>>,
    strobe_at: Constant<Bits<32>>,
    /// Tells synthesis which bits of the count are never set.
    used_bits: Constant<Bits<32>>,
}

impl Timer {
    /// A timer that strobes as each period ends.
    pub fn new(period: u32) -> Self {
        Self::with_strobe_at(period, period - 1)
    }

    /// A timer that strobes when its count, which starts from 0, is `strobe_at`.
    pub fn with_strobe_at(period: u32, strobe_at: u32) -> Self {
        let period = u64::from(period);
        Self {
            clk: Signal::default(),
            advance: Signal::default(),
            restart: Signal::default(),
            strobe: Signal::default(),
            count: Register::default(),
            last: Constant::new((period - 1).into()),
            strobe_at: Constant::new(u64::from(strobe_at).into()),
            used_bits: Constant::new((period.next_power_of_two() - 1).into()),
        }
    }
}

impl Logic for Timer {
    #[hdl_gen]
    fn update(&mut self) {
        comment!(
            "module timer: Counts the clocks in which advance is high, and strobes once a period."
        );
        self.strobe.next = self.advance.val() & (self.count.q.val() == self.strobe_at.val());
        if self.restart.val() | (self.advance.val() & (self.count.q.val() == self.last.val())) {
            self.count.d.next = 0.into();
        } else if self.advance.val() {
            self.count.d.next = (self.count.q.val() + 1) & self.used_bits.val();
        }
    }
}
