//! Fetches instructions and their operands.

use crate::primitives::*;

/// An instruction takes two steps. While *decoding*, the RAM shows the instruction and is asked
/// for its operand. While *executing*, it shows the operand and is asked for the next
/// instruction. A jump needs the first step alone.
#[derive(LogicBlock, Default)]
pub struct Sequencer {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub word: Signal<In, Bits<16>>,
    pub zero: Signal<In, Bit>,
    pub no_borrow: Signal<In, Bit>,
    /// The queue of the selected port has a word at `queue_head`.
    pub queue_ready: Signal<In, Bit>,
    pub queue_head: Signal<In, Bits<8>>,
    /// The instruction that is executing must go on.
    pub busy: Signal<In, Bit>,
    pub read_address: Signal<Out, Bits<8>>,
    pub read_enable: Signal<Out, Bit>,
    pub pop: Signal<Out, Bit>,
    /// The instruction that is executing. While none is, this is 0, which does nothing.
    pub opcode: Signal<Out, Bits<4>>,
    pub immediate: Signal<Out, Bit>,
    pub clear_accumulator: Signal<Out, Bit>,
    /// The last clock of the instruction that is executing.
    pub finish: Signal<Out, Bit>,

    pc: Register<Bits<8>>,
    decoding: Register<Bit>,
    executing: Register<Bits<4>>,
    was_immediate: Register<Bit>,

    is_jump: Signal<Local, Bit>,
    is_immediate: Signal<Local, Bit>,
    skip: Signal<Local, Bit>,
    reads_queue: Signal<Local, Bit>,
    issue: Signal<Local, Bit>,
}

impl Logic for Sequencer {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module sequencer: Decodes while the RAM shows an instruction, then executes it.");
        self.is_jump.next = self.word.val().get_bits::<4>(12) == 0;
        self.is_immediate.next = self.word.val().get_bit(8);
        if self.zero.val() {
            self.skip.next = self.word.val().get_bit(10);
        } else if self.no_borrow.val() {
            self.skip.next = self.word.val().get_bit(9);
        } else {
            self.skip.next = self.word.val().get_bit(11);
        }
        self.reads_queue.next = self.decoding.q.val()
            & !self.is_immediate.val()
            & self.word.val().get_bits::<2>(6).all();
        self.pop.next = self.reads_queue.val() & self.queue_ready.val();
        self.issue.next = self.decoding.q.val() & (!self.reads_queue.val() | self.pop.val());
        self.finish.next = !self.decoding.q.val() & !self.busy.val();

        if self.reads_queue.val() {
            self.read_address.next = self.queue_head.val();
        } else if self.decoding.q.val() & !self.skip.val() {
            self.read_address.next = self.word.val().get_bits::<8>(0);
        } else {
            self.read_address.next = self.pc.q.val();
        }
        // An immediate is the low half of its own instruction, so the RAM just keeps showing that.
        self.read_enable.next = self.finish.val() | (self.issue.val() & !self.is_immediate.val());

        self.opcode.next = self.executing.q.val();
        self.immediate.next = self.was_immediate.q.val();
        self.clear_accumulator.next =
            self.decoding.q.val() & (self.word.val().get_bits::<2>(14) == 2);

        if self.finish.val() | (self.decoding.q.val() & self.is_jump.val()) {
            self.pc.d.next = self.read_address.val() + 1;
        }
        if self.issue.val() {
            self.decoding.d.next = self.is_jump.val();
            self.executing.d.next = self.word.val().get_bits::<4>(12);
            self.was_immediate.d.next = self.is_immediate.val();
        } else if self.finish.val() {
            self.decoding.d.next = true;
            self.executing.d.next = 0.into();
        }
        if self.reset.val() {
            self.pc.d.next = 0.into();
            self.decoding.d.next = false;
            self.executing.d.next = 0.into();
            self.was_immediate.d.next = false;
        }
    }
}
