//! The pointers of the two queues of received words, which lie at the top of the RAM.

use super::per_port::PerPort;
use crate::primitives::*;

/// Steps through 31 of a queue's 32 places as a shift register, which is cheaper than counting.
#[derive(LogicBlock, Default)]
pub struct Pointer {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub step: Signal<In, Bit>,
    pub place: Signal<Out, Bits<5>>,
    pub next_place: Signal<Out, Bits<5>>,

    places: PerPort<5>,
    feedback: Signal<Local, Bit>,
}

impl Logic for Pointer {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module pointer: A place in each queue. It steps through 31 of the 32.");
        self.places.reset.next = self.reset.val();
        self.place.next = self.places.q.val();
        self.feedback.next = self.place.val().get_bit(4) == self.place.val().get_bit(2);
        self.next_place.next =
            (self.place.val() << 1) | bit_cast::<5, 1>(self.feedback.val().into());
        if self.step.val() {
            self.places.d.next = self.next_place.val();
        } else {
            self.places.d.next = self.place.val();
        }
    }
}

/// Every signal is about the queue of `served_port`, which changes on each clock.
#[derive(LogicBlock, Default)]
pub struct Queues {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub served_port: Signal<In, Bit>,
    pub push: Signal<In, Bit>,
    pub pop: Signal<In, Bit>,
    pub head_address: Signal<Out, Bits<8>>,
    pub tail_address: Signal<Out, Bits<8>>,
    pub filled: Signal<Out, Bit>,
    pub full: Signal<Out, Bit>,

    head: Pointer,
    tail: Pointer,
    base: Signal<Local, Bits<8>>,
}

impl Logic for Queues {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module queues: Keeps track of the received words, at the top of the RAM.");
        self.head.reset.next = self.reset.val();
        self.tail.reset.next = self.reset.val();
        self.head.step.next = self.pop.val();
        self.tail.step.next = self.push.val();
        self.filled.next = self.head.place.val() != self.tail.place.val();
        self.full.next = self.head.place.val() == self.tail.next_place.val();

        if self.served_port.val() {
            self.base.next = 0xe0.into();
        } else {
            self.base.next = 0xc0.into();
        }
        self.head_address.next = self.base.val() | bit_cast::<8, 5>(self.head.place.val());
        self.tail_address.next = self.base.val() | bit_cast::<8, 5>(self.tail.place.val());
    }
}
