//! The sending end of both links.

use crate::primitives::*;

/// Sends one word at a time, straight from the core's operand, in the form that the
/// [`Receiver`](super::receiver::Receiver) describes. `INDEX` is the logarithm of `W`.
#[derive(LogicBlock, Default)]
pub struct Transmitter<const W: usize, const INDEX: usize> {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub freeze: Signal<In, Bit>,
    /// Must stay high, with `port` and `word` steady, until `finished`.
    pub send: Signal<In, Bit>,
    pub port: Signal<In, Bit>,
    pub word: Signal<In, Bits<W>>,
    pub finished: Signal<Out, Bit>,

    pub data: Signal<Out, Bit>,
    pub left_strobe: Signal<Out, Bit>,
    pub left_ack: Signal<In, Bit>,
    pub right_strobe: Signal<Out, Bit>,
    pub right_ack: Signal<In, Bit>,

    level: Register<Bit>,
    left_high: Register<Bit>,
    right_high: Register<Bit>,
    /// With `acknowledged`, a synchronizer. One will do, as only one link is ever in flight.
    acknowledged_unsettled: Register<Bit>,
    acknowledged: Register<Bit>,
    bits_sent: Register<Bits<INDEX>>,
    at_parity: Register<Bit>,
    parity: Register<Bit>,

    step: Signal<Local, Bit>,
    strobe_high: Signal<Local, Bit>,
    position: Signal<Local, Bits<INDEX>>,
}

impl<const W: usize, const INDEX: usize> Transmitter<W, INDEX> {
    pub fn new() -> Self {
        let stage = || Register::default().synchronizer();
        Self { acknowledged_unsettled: stage(), acknowledged: stage(), ..Self::default() }
    }
}

impl<const W: usize, const INDEX: usize> Logic for Transmitter<W, INDEX> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module transmitter: Sends a word and its parity, with a handshake per bit.");

        self.data.next = self.level.q.val();
        self.left_strobe.next = self.left_high.q.val();
        self.right_strobe.next = self.right_high.q.val();
        self.step.next = self.send.val() & self.acknowledged.q.val();
        self.strobe_high.next = self.left_high.q.val() | self.right_high.q.val();
        self.position.next = !self.bits_sent.q.val();
        self.finished.next = self.step.val() & self.strobe_high.val() & self.at_parity.q.val();

        self.acknowledged_unsettled.d.next = !self.step.val()
            & (self.left_ack.val() == self.left_high.q.val())
            & (self.right_ack.val() == self.right_high.q.val());
        self.acknowledged.d.next =
            !self.step.val() & !self.freeze.val() & self.acknowledged_unsettled.q.val();

        if self.step.val() {
            self.left_high.d.next = !self.strobe_high.val() & !self.port.val();
            self.right_high.d.next = !self.strobe_high.val() & self.port.val();
            if self.strobe_high.val() {
                self.level.d.next = self.at_parity.q.val();
                // Adding the parity bit to itself leaves zero for the next word.
                self.parity.d.next = self.parity.q.val() ^ self.level.q.val();
                self.at_parity.d.next = self.bits_sent.q.val().all();
                if !self.at_parity.q.val() {
                    self.bits_sent.d.next = self.bits_sent.q.val() + 1;
                }
            } else if self.at_parity.q.val() {
                self.level.d.next = self.parity.q.val();
            } else {
                self.level.d.next = self.word.val().get_bit(self.position.val().index());
            }
        }
        if self.reset.val() {
            self.level.d.next = false;
            self.left_high.d.next = false;
            self.right_high.d.next = false;
            self.acknowledged_unsettled.d.next = false;
            self.acknowledged.d.next = false;
            self.bits_sent.d.next = 0.into();
            self.at_parity.d.next = false;
            self.parity.d.next = false;
        }
    }
}
