//! The processor.

use super::accumulator::Accumulator;
use super::decoder::Decoder;
use super::sequencer::Sequencer;
use crate::primitives::*;

/// An accumulator machine with words of `W` bits. `SUM` is `W + 1`.
#[derive(LogicBlock, Default)]
pub struct Core<const W: usize, const SUM: usize> {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub id: Signal<In, Bits<W>>,
    pub start: Signal<In, Bit>,
    /// No instruction finishes while this is high.
    pub freeze: Signal<In, Bit>,

    pub read_address: Signal<Out, Bits<8>>,
    pub read_enable: Signal<Out, Bit>,
    pub read_data: Signal<In, Bits<16>>,
    /// Writes `value` to the address in the low half of `read_data`.
    pub store: Signal<Out, Bit>,
    pub value: Signal<Out, Bits<W>>,

    /// The port whose queue the next two inputs describe: 0 is left and 1 is right.
    pub served_port: Signal<In, Bit>,
    pub queue_filled: Signal<In, Bit>,
    pub queue_head: Signal<In, Bits<8>>,
    pub pop: Signal<Out, Bit>,

    pub port: Signal<Out, Bit>,
    pub operand: Signal<Out, Bits<W>>,
    pub send: Signal<Out, Bit>,
    pub word_sent: Signal<In, Bit>,

    pub asleep: Signal<Out, Bit>,
    pub halted: Signal<Out, Bit>,
    pub leads: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub posted: Signal<Out, Bit>,
    /// A `choose` has just picked `served_port`.
    pub chose: Signal<Out, Bit>,

    sequencer: Sequencer,
    decoder: Decoder,
    accumulator: Accumulator<W, SUM>,
    selected: Register<Bit>,
}

impl<const W: usize, const SUM: usize> Logic for Core<W, SUM> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module core: An accumulator machine that can send, receive and compare.");
        self.sequencer.reset.next = self.reset.val();
        self.sequencer.word.next = self.read_data.val();
        self.sequencer.zero.next = self.accumulator.zero.val();
        self.sequencer.no_borrow.next = self.accumulator.carry.val();
        self.sequencer.queue_ready.next =
            self.queue_filled.val() & (self.served_port.val() == self.selected.q.val());
        self.sequencer.queue_head.next = self.queue_head.val();
        self.decoder.opcode.next = self.sequencer.opcode.val();
        self.sequencer.busy.next = self.freeze.val()
            | self.decoder.halt.val()
            | (self.decoder.send.val() & !self.word_sent.val())
            | (self.decoder.choose.val() & !self.queue_filled.val())
            | (self.decoder.sleep.val() & !self.queue_filled.val() & !self.start.val());
        self.read_address.next = self.sequencer.read_address.val();
        self.read_enable.next = self.sequencer.read_enable.val();
        self.pop.next = self.sequencer.pop.val();

        if self.sequencer.immediate.val() {
            self.operand.next = bit_cast::<W, 8>(self.read_data.val().get_bits::<8>(0));
        } else {
            self.operand.next = bit_cast::<W, 16>(self.read_data.val());
        }
        if self.decoder.load_id.val() {
            self.accumulator.addend.next = self.id.val();
        } else if self.decoder.subtract.val() {
            self.accumulator.addend.next = !self.operand.val();
        } else {
            self.accumulator.addend.next = self.operand.val();
        }
        // `choose` and `sleep` add zero to zero, so their one-bit results can enter as the carry.
        self.accumulator.carry_in.next = self.decoder.subtract.val()
            | (self.decoder.choose.val() & self.served_port.val())
            | (self.decoder.sleep.val() & self.start.val());
        self.accumulator.clear.next = self.sequencer.clear_accumulator.val();
        self.accumulator.add.next = self.decoder.accumulate.val() & self.sequencer.finish.val();

        if self.reset.val() {
            self.selected.d.next = false;
        } else if self.decoder.set_port.val() {
            self.selected.d.next = self.read_data.val().get_bit(0);
        } else if self.decoder.turn.val() {
            self.selected.d.next = !self.selected.q.val();
        } else if self.decoder.choose.val() {
            self.selected.d.next = self.served_port.val();
        }

        self.store.next = self.decoder.store.val();
        self.value.next = self.accumulator.value.val();
        self.port.next = self.selected.q.val();
        self.send.next = self.decoder.send.val();
        self.asleep.next = self.decoder.sleep.val();
        self.halted.next = self.decoder.halt.val();
        self.leads.next = self.decoder.lead.val();
        self.failed.next = self.decoder.fail.val();
        self.posted.next = self.decoder.post.val() & self.sequencer.finish.val();
        self.chose.next = self.decoder.choose.val() & self.sequencer.finish.val();
    }
}
