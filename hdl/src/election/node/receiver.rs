//! The receiving ends of both links.

use super::per_port::PerPort;
use super::top_bit::TopBit;
use crate::primitives::*;

/// Gathers words from the two ports, which it serves on alternate clocks.
///
/// A rising strobe brings a bit: the word's, highest first, and then even parity. A falling strobe
/// brings a mark, which is 1 after the parity bit and 0 otherwise. `ack` follows the strobe once
/// either has been taken, and the last edge of a word is taken only when there is room for it.
#[derive(LogicBlock, Default)]
pub struct Receiver<const W: usize> {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub listening: Signal<In, Bit>,
    pub left_data: Signal<In, Bit>,
    pub left_strobe: Signal<In, Bit>,
    pub left_ack: Signal<Out, Bit>,
    pub right_data: Signal<In, Bit>,
    pub right_strobe: Signal<In, Bit>,
    pub right_ack: Signal<Out, Bit>,

    /// The port that the signals below are about: 0 is left and 1 is right.
    pub served_port: Signal<Out, Bit>,
    pub room: Signal<In, Bit>,
    pub push: Signal<Out, Bit>,
    pub word: Signal<Out, Bits<W>>,
    pub corrupt: Signal<Out, Bit>,

    turn: Register<Bit>,
    /// With `strobe`, a synchronizer. Its two stages take as long as the turn takes to come back.
    strobe_unsettled: Register<Bit>,
    strobe: Register<Bit>,
    /// Sampled a clock after the strobe, so that it is steady whenever the strobe has moved.
    data: Register<Bit>,
    left_taken: Register<Bit>,
    right_taken: Register<Bit>,

    /// With `bits` and `whole`, a shift register. It starts as a lone 1 here, stored inverted,
    /// which reaches `whole` as the parity bit comes in.
    newest_n: PerPort<1>,
    bits: PerPort<W>,
    whole: PerPort<1>,
    parity: PerPort<1>,

    moved: Signal<Local, Bit>,
    rose: Signal<Local, Bit>,
    fell: Signal<Local, Bit>,
    ending: Signal<Local, Bit>,
    top_bit: TopBit<W>,
}

impl<const W: usize> Receiver<W> {
    pub fn new() -> Self {
        let stage = || Register::default().synchronizer();
        Self { strobe_unsettled: stage(), strobe: stage(), ..Self::default() }
    }
}

impl<const W: usize> Logic for Receiver<W> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module receiver: Gathers and checks words, serving the ports in turn.");

        self.served_port.next = self.turn.q.val();
        self.turn.d.next = !self.turn.q.val();
        self.strobe.d.next = self.strobe_unsettled.q.val();
        if self.turn.q.val() {
            self.strobe_unsettled.d.next = self.right_strobe.val() & self.listening.val();
            self.data.d.next = self.left_data.val();
            self.moved.next = self.strobe.q.val() != self.right_taken.q.val();
        } else {
            self.strobe_unsettled.d.next = self.left_strobe.val() & self.listening.val();
            self.data.d.next = self.right_data.val();
            self.moved.next = self.strobe.q.val() != self.left_taken.q.val();
        }
        self.rose.next = self.moved.val() & self.strobe.q.val();
        self.fell.next = self.moved.val() & !self.strobe.q.val();
        self.ending.next = self.fell.val() & self.whole.q.val().any();
        self.push.next = self.ending.val() & self.room.val();
        self.word.next = self.bits.q.val();
        self.corrupt.next = (self.fell.val() & (self.data.q.val() != self.whole.q.val().any()))
            | (self.ending.val() & self.parity.q.val().any());

        self.parity.d.next = self.parity.q.val();
        if self.rose.val() {
            self.newest_n.d.next = (!self.data.q.val()).into();
            self.bits.d.next = (self.bits.q.val() << 1) | bit_cast::<W, 1>(!self.newest_n.q.val());
            self.whole.d.next = self.bits.q.val().get_bit(self.top_bit.val().index()).into();
            self.parity.d.next = (self.parity.q.val().any() ^ self.data.q.val()).into();
        } else if self.push.val() {
            self.newest_n.d.next = 0.into();
            self.bits.d.next = 0.into();
            self.whole.d.next = 0.into();
        } else {
            self.newest_n.d.next = self.newest_n.q.val();
            self.bits.d.next = self.bits.q.val();
            self.whole.d.next = self.whole.q.val();
        }

        self.left_ack.next = self.left_taken.q.val();
        self.right_ack.next = self.right_taken.q.val();
        if !self.ending.val() | self.room.val() {
            if self.turn.q.val() {
                self.right_taken.d.next = self.strobe.q.val();
            } else {
                self.left_taken.d.next = self.strobe.q.val();
            }
        }

        self.newest_n.reset.next = self.reset.val();
        self.bits.reset.next = self.reset.val();
        self.whole.reset.next = self.reset.val();
        self.parity.reset.next = self.reset.val();
        if self.reset.val() {
            self.turn.d.next = false;
            self.strobe_unsettled.d.next = false;
            self.strobe.d.next = false;
            self.data.d.next = false;
            self.left_taken.d.next = false;
            self.right_taken.d.next = false;
        }
    }
}
