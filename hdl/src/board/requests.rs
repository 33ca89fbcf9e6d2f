//! The queue of requests that have passed their check.

use super::protocol::REQUEST_START;
use super::uart::Receiver;
use crate::primitives::*;

#[derive(Debug, Copy, Clone, PartialEq, LogicState)]
enum Expect {
    Start,
    Length,
    Payload,
    CrcLow,
    CrcHigh,
}

/// Stores a payload as it arrives, and offers it only once its CRC has matched. So a damaged
/// request does nothing at all, and one request can arrive while another is being answered.
#[derive(LogicBlock)]
pub(super) struct Requests {
    pub clk: Signal<In, Clock>,
    pub rx: Signal<In, Bit>,
    /// Removes `head` from the queue.
    pub take: Signal<In, Bit>,
    pub head: Signal<Out, Bits<8>>,
    /// `head` is valid.
    pub available: Signal<Out, Bit>,
    pub empty: Signal<Out, Bit>,
    receiver: Receiver,
    queue: Ram<Bits<8>, 9>,
    expecting: Register<Expect>,
    remaining: Register<Bits<8>>,
    read_at: Register<Bits<9>>,
    checked_to: Register<Bits<9>>,
    write_at: Register<Bits<9>>,
    /// The RAM takes a clock to show the next byte.
    fetching: Register<Bit>,
    start_byte: Constant<Bits<8>>,
}

impl Requests {
    pub fn new(clocks_per_bit: u32) -> Self {
        Self {
            clk: Signal::default(),
            rx: Signal::default(),
            take: Signal::default(),
            head: Signal::default(),
            available: Signal::default(),
            empty: Signal::default(),
            receiver: Receiver::new(clocks_per_bit),
            queue: Ram::default(),
            expecting: Register::default(),
            remaining: Register::default(),
            read_at: Register::default(),
            checked_to: Register::default(),
            write_at: Register::default(),
            fetching: Register::default(),
            start_byte: Constant::new(u64::from(REQUEST_START).into()),
        }
    }
}

impl Logic for Requests {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module requests: Queues each request, and offers it once its CRC has matched.");
        self.queue.read_address.next = self.read_at.q.val();
        self.queue.read_enable.next = true;
        self.head.next = self.queue.read_data.val();
        self.empty.next = self.read_at.q.val() == self.checked_to.q.val();
        self.available.next =
            (self.read_at.q.val() != self.checked_to.q.val()) & !self.fetching.q.val();
        self.fetching.d.next = self.take.val();
        if self.take.val() {
            self.read_at.d.next = self.read_at.q.val() + 1;
        }

        self.receiver.rx.next = self.rx.val();
        self.receiver.clear_crc.next = self.expecting.q.val() == Expect::Start;
        self.queue.write_address.next = self.write_at.q.val();
        self.queue.write_data.next = self.receiver.data.val();
        self.queue.write_enable.next = false;
        if self.receiver.valid.val() {
            match self.expecting.q.val() {
                Expect::Start => {
                    self.write_at.d.next = self.checked_to.q.val();
                    if self.receiver.data.val() == self.start_byte.val() {
                        self.expecting.d.next = Expect::Length;
                    }
                }
                Expect::Length => {
                    self.remaining.d.next = self.receiver.data.val();
                    self.expecting.d.next = Expect::Payload;
                }
                Expect::Payload => {
                    self.queue.write_enable.next = true;
                    self.write_at.d.next = self.write_at.q.val() + 1;
                    self.remaining.d.next = self.remaining.q.val() - 1;
                    if (self.write_at.q.val() + 1) == self.read_at.q.val() {
                        self.expecting.d.next = Expect::Start;
                    } else if self.remaining.q.val() == 1 {
                        self.expecting.d.next = Expect::CrcLow;
                    }
                }
                Expect::CrcLow => {
                    self.expecting.d.next = Expect::CrcHigh;
                }
                _ => {
                    if self.receiver.crc_matches.val() {
                        self.checked_to.d.next = self.write_at.q.val();
                    }
                    self.expecting.d.next = Expect::Start;
                }
            }
        }
    }
}
