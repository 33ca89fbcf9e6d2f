//! The core's one data register and its adder.

use super::top_bit::TopBit;
use crate::primitives::*;

/// All that it can do is add. A load clears it while the instruction is decoded, and then adds.
#[derive(LogicBlock, Default)]
pub struct Accumulator<const W: usize, const SUM: usize> {
    pub clk: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub add: Signal<In, Bit>,
    pub addend: Signal<In, Bits<W>>,
    pub carry_in: Signal<In, Bit>,
    pub value: Signal<Out, Bits<W>>,
    pub zero: Signal<Out, Bit>,
    pub carry: Signal<Out, Bit>,

    /// The word, with the carry above it.
    total: Register<Bits<SUM>>,
    carry_place: TopBit<SUM>,
}

impl<const W: usize, const SUM: usize> Logic for Accumulator<W, SUM> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module accumulator: Only adds. A load clears it while decoding, then adds.");
        self.value.next = bit_cast::<W, SUM>(self.total.q.val());
        self.zero.next = self.value.val() == 0;
        self.carry.next = self.total.q.val().get_bit(self.carry_place.val().index());

        if self.clear.val() {
            self.total.d.next = 0.into();
        } else if self.add.val() {
            self.total.d.next = bit_cast::<SUM, W>(self.value.val())
                + bit_cast::<SUM, W>(self.addend.val())
                + bit_cast::<SUM, 1>(self.carry_in.val().into());
        }
    }
}
