//! Turns an opcode into control signals.

use crate::primitives::*;

/// The codes are those of [`Opcode`](crate::election::isa::Opcode).
#[derive(LogicBlock, Default)]
pub struct Decoder {
    pub opcode: Signal<In, Bits<4>>,
    pub store: Signal<Out, Bit>,
    pub set_port: Signal<Out, Bit>,
    pub turn: Signal<Out, Bit>,
    pub send: Signal<Out, Bit>,
    pub post: Signal<Out, Bit>,
    pub halt: Signal<Out, Bit>,
    pub lead: Signal<Out, Bit>,
    pub accumulate: Signal<Out, Bit>,
    pub load_id: Signal<Out, Bit>,
    pub choose: Signal<Out, Bit>,
    pub sleep: Signal<Out, Bit>,
    pub subtract: Signal<Out, Bit>,
    pub fail: Signal<Out, Bit>,
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module decoder: The control signals of the instruction that is executing.");
        self.store.next = self.opcode.val() == 1;
        self.set_port.next = self.opcode.val() == 2;
        self.turn.next = self.opcode.val() == 3;
        self.post.next = self.opcode.val() == 5;
        self.send.next = (self.opcode.val() == 4) | self.post.val();
        self.lead.next = self.opcode.val() == 7;
        self.halt.next = (self.opcode.val() == 6) | self.lead.val();
        self.accumulate.next = self.opcode.val().get_bit(3);
        self.load_id.next = self.opcode.val() == 9;
        self.choose.next = self.opcode.val() == 10;
        self.sleep.next = self.opcode.val() == 11;
        self.subtract.next = self.opcode.val() == 13;
        self.fail.next = self.opcode.val() == 15;
    }
}
