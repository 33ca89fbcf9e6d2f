//! The election node, described in rust-hdl.
//!
//! Nearly every register is cleared by `reset` and by nothing else, even where it need not be.
//! Eight iCE40 logic cells share one reset wire, and a chip that is nine tenths full can be placed
//! only if almost any flip-flop may sit beside any other.

mod accumulator;
mod core;
mod decoder;
mod per_port;
mod queues;
mod receiver;
mod sequencer;
mod status;
mod top_bit;
mod transmitter;

use self::core::Core;
use self::queues::Queues;
use self::receiver::Receiver;
use self::status::Status;
use self::transmitter::Transmitter;
use crate::primitives::*;

/// A core, its RAM and two links. IDs have `W` bits, `SUM` is `W + 1`, and `INDEX` is the
/// logarithm of `W`.
#[derive(LogicBlock, Default)]
pub struct Node<const W: usize, const SUM: usize, const INDEX: usize> {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub id: Signal<In, Bits<W>>,
    pub start: Signal<In, Bit>,
    pub deadline: Signal<In, Bits<32>>,

    pub left_rx_data: Signal<In, Bit>,
    pub left_rx_strobe: Signal<In, Bit>,
    pub left_rx_ack: Signal<Out, Bit>,
    pub left_tx_data: Signal<Out, Bit>,
    pub left_tx_strobe: Signal<Out, Bit>,
    pub left_tx_ack: Signal<In, Bit>,
    pub right_rx_data: Signal<In, Bit>,
    pub right_rx_strobe: Signal<In, Bit>,
    pub right_rx_ack: Signal<Out, Bit>,
    pub right_tx_data: Signal<Out, Bit>,
    pub right_tx_strobe: Signal<Out, Bit>,
    pub right_tx_ack: Signal<In, Bit>,

    pub done: Signal<Out, Bit>,
    pub leader: Signal<Out, Bit>,
    pub leader_id: Signal<Out, Bits<W>>,
    pub error: Signal<Out, Bit>,
    pub awake: Signal<Out, Bit>,
    pub sent: Signal<Out, Bit>,
    pub chose_left: Signal<Out, Bit>,
    pub chose_right: Signal<Out, Bit>,

    ram: Ram<Bits<16>, 8>,
    core: Core<W, SUM>,
    queues: Queues,
    receiver: Receiver<W>,
    transmitter: Transmitter<W, INDEX>,
    status: Status,

    write_address: Signal<Local, Bits<8>>,
    write_data: Signal<Local, Bits<16>>,
}

impl<const W: usize, const SUM: usize, const INDEX: usize> Logic for Node<W, SUM, INDEX> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module node: One node of the election. It can be used alone, on its own clock.");
        comment!("port reset: synchronous; nodes may leave it at different times");
        comment!("port id: distinct in the ring, and steady");
        comment!("port start: wakes the node as an initiator");
        comment!("port deadline: clocks from waking until error, unless done");
        comment!("port left_rx_data: from tx_data of the neighbour, and so on");
        comment!("port done: the election is over for this node");
        comment!("port leader: done, and this node won");
        comment!("port leader_id: valid while done");
        comment!("port error: a corrupt word, the deadline or a panic; lasts until reset");
        comment!("port awake: started, or reached by a message");
        comment!("port sent: pulses once for each message");
        comment!("port chose_left: pulses when a receive from either port picks this one");
        self.core.reset.next = self.reset.val();
        self.core.id.next = self.id.val();
        self.core.start.next = self.start.val();
        self.core.freeze.next = self.status.error.val();
        self.core.read_data.next = self.ram.read_data.val();
        self.core.served_port.next = self.receiver.served_port.val();
        self.core.queue_filled.next = self.queues.filled.val();
        self.core.queue_head.next = self.queues.head_address.val();
        self.core.word_sent.next = self.transmitter.finished.val();

        self.ram.read_address.next = self.core.read_address.val();
        self.ram.read_enable.next = self.core.read_enable.val();
        self.ram.write_enable.next = self.core.store.val() | self.receiver.push.val();
        if self.core.store.val() {
            self.write_address.next = self.ram.read_data.val().get_bits::<8>(0);
            self.write_data.next = bit_cast::<16, W>(self.core.value.val());
        } else {
            self.write_address.next = self.queues.tail_address.val();
            self.write_data.next = bit_cast::<16, W>(self.receiver.word.val());
        }
        self.ram.write_address.next = self.write_address.val();
        self.ram.write_data.next = self.write_data.val();

        self.queues.reset.next = self.reset.val();
        self.queues.served_port.next = self.receiver.served_port.val();
        self.queues.push.next = self.receiver.push.val();
        self.queues.pop.next = self.core.pop.val();

        self.receiver.reset.next = self.reset.val();
        self.receiver.listening.next = self.status.running.val();
        // A node that is done drops what arrives, by letting its queues overflow.
        self.receiver.room.next =
            !self.core.store.val() & (!self.queues.full.val() | self.status.done.val());
        self.receiver.left_data.next = self.left_rx_data.val();
        self.receiver.left_strobe.next = self.left_rx_strobe.val();
        self.receiver.right_data.next = self.right_rx_data.val();
        self.receiver.right_strobe.next = self.right_rx_strobe.val();
        self.left_rx_ack.next = self.receiver.left_ack.val();
        self.right_rx_ack.next = self.receiver.right_ack.val();

        self.transmitter.reset.next = self.reset.val();
        self.transmitter.freeze.next = self.status.error.val();
        self.transmitter.send.next = self.core.send.val();
        self.transmitter.port.next = self.core.port.val();
        self.transmitter.word.next = self.core.operand.val();
        self.transmitter.left_ack.next = self.left_tx_ack.val();
        self.transmitter.right_ack.next = self.right_tx_ack.val();
        self.left_tx_data.next = self.transmitter.data.val();
        self.left_tx_strobe.next = self.transmitter.left_strobe.val();
        self.right_tx_data.next = self.transmitter.data.val();
        self.right_tx_strobe.next = self.transmitter.right_strobe.val();

        self.status.reset.next = self.reset.val();
        self.status.deadline.next = self.deadline.val();
        self.status.asleep.next = self.core.asleep.val();
        self.status.halted.next = self.core.halted.val();
        self.status.leads.next = self.core.leads.val();
        self.status.fault.next = self.core.failed.val() | self.receiver.corrupt.val();

        self.done.next = self.status.done.val();
        self.leader.next = self.status.leader.val();
        self.leader_id.next = self.core.value.val();
        self.error.next = self.status.error.val();
        self.awake.next = self.status.running.val() & !self.core.asleep.val();
        self.sent.next = self.core.posted.val();
        self.chose_left.next = self.core.chose.val() & !self.receiver.served_port.val();
        self.chose_right.next = self.core.chose.val() & self.receiver.served_port.val();
    }
}

impl<const W: usize, const SUM: usize, const INDEX: usize> Node<W, SUM, INDEX> {
    /// A node whose RAM starts with `words`.
    pub fn running(words: &[u16]) -> Self {
        Self {
            ram: Ram::new(words.iter().map(|word| word.to_bits())),
            receiver: Receiver::new(),
            transmitter: Transmitter::new(),
            ..Self::default()
        }
    }
}
