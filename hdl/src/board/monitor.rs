//! The monitor, which carries out the host's commands and sends the replies.

use super::protocol::{IDENTITY_BYTES, REPLY_START};
use super::requests::Requests;
use super::uart::Transmitter;
use crate::primitives::*;

/// The width of `address`.
pub(super) const ADDRESS_BITS: usize = 10;

/// Every command passes from `Fetch` to `Read`, and skips the parts whose bit is clear.
#[derive(Debug, Copy, Clone, PartialEq, LogicState)]
enum Phase {
    Idle,
    Sequence,
    Fetch,
    Set,
    FlipAddress,
    FlipMask,
    Step,
    Settle,
    Read,
    CrcLow,
    CrcHigh,
}

/// Knows nothing of the design but the sizes of what it sets and what it observes.
///
/// The bits of `command` are those of [`super::protocol`], whose constants rust-hdl cannot see.
#[derive(LogicBlock)]
pub(super) struct Monitor {
    pub clk: Signal<In, Clock>,
    pub rx: Signal<In, Bit>,
    /// The byte at `address` of what the host reads.
    pub observed: Signal<In, Bits<8>>,
    pub tx: Signal<Out, Bit>,
    pub address: Signal<Out, Bits<ADDRESS_BITS>>,
    pub operand: Signal<Out, Bits<8>>,
    /// Shift `operand` into the control register.
    pub set: Signal<Out, Bit>,
    /// Invert the state's byte at `address` where `operand` is 1.
    pub flip: Signal<Out, Bit>,
    pub step: Signal<Out, Bit>,
    pub run: Signal<Out, Bit>,
    /// The host has taken the design over from the demonstration.
    pub hosted: Signal<Out, Bit>,
    requests: Requests,
    transmitter: Transmitter,
    identity: Ram<Bits<8>, 9>,
    phase: Register<Phase>,
    command: Register<Bits<6>>,
    taken_over: Register<Bit>,
    index: Register<Bits<ADDRESS_BITS>>,
    sample: Register<Bits<8>>,
    last_read: Signal<Local, Bits<ADDRESS_BITS>>,
    last_control: Constant<Bits<ADDRESS_BITS>>,
    last_observed: Constant<Bits<ADDRESS_BITS>>,
    last_identity: Constant<Bits<ADDRESS_BITS>>,
    start_byte: Constant<Bits<8>>,
}

/// What differs from one monitor to the next.
pub(super) struct MonitorShape<'a> {
    pub clocks_per_bit: u32,
    pub control_bytes: usize,
    pub observed_bytes: usize,
    pub identity: &'a [u8],
}

impl Monitor {
    pub fn new(shape: &MonitorShape) -> Self {
        let last = |bytes: usize| Constant::new((bytes as u64 - 1).into());
        Self {
            clk: Signal::default(),
            rx: Signal::default(),
            observed: Signal::default(),
            tx: Signal::default(),
            address: Signal::default(),
            operand: Signal::default(),
            set: Signal::default(),
            flip: Signal::default(),
            step: Signal::default(),
            run: Signal::default(),
            hosted: Signal::default(),
            requests: Requests::new(shape.clocks_per_bit),
            transmitter: Transmitter::new(shape.clocks_per_bit),
            identity: Ram::new(shape.identity.iter().map(|&byte| u64::from(byte).into())),
            phase: Register::default(),
            command: Register::default(),
            taken_over: Register::default(),
            index: Register::default(),
            sample: Register::default(),
            last_read: Signal::default(),
            last_control: last(shape.control_bytes),
            last_observed: last(shape.observed_bytes),
            last_identity: last(IDENTITY_BYTES),
            start_byte: Constant::new(u64::from(REPLY_START).into()),
        }
    }
}

impl Logic for Monitor {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module monitor: Carries out the commands of a host, and sends the replies.");
        self.requests.rx.next = self.rx.val();
        self.tx.next = self.transmitter.tx.val();
        self.address.next = self.index.q.val();
        self.operand.next = self.requests.head.val();
        self.hosted.next = self.taken_over.q.val();
        self.sample.d.next = self.observed.val();
        self.identity.read_address.next = self.index.q.val().get_bits::<9>(0);
        self.identity.read_enable.next = true;
        self.identity.write_address.next = 0.into();
        self.identity.write_data.next = 0.into();
        self.identity.write_enable.next = false;

        self.set.next = (self.phase.q.val() == Phase::Set)
            & self.command.q.val().get_bit(0)
            & self.requests.available.val();
        self.flip.next = (self.phase.q.val() == Phase::FlipMask) & self.requests.available.val();
        self.step.next = (self.phase.q.val() == Phase::Step) & self.command.q.val().get_bit(2);
        self.run.next = (self.phase.q.val() == Phase::Idle) & self.command.q.val().get_bit(5);
        self.transmitter.clear_crc.next = self.phase.q.val() == Phase::Sequence;
        self.requests.take.next = false;
        self.transmitter.send.next = false;
        if self.command.q.val().get_bit(4) {
            self.transmitter.data.next = self.identity.read_data.val();
            self.last_read.next = self.last_identity.val();
        } else {
            self.transmitter.data.next = self.sample.q.val();
            self.last_read.next = self.last_observed.val();
        }

        match self.phase.q.val() {
            Phase::Idle => {
                self.transmitter.data.next = self.start_byte.val();
                if self.requests.available.val() & self.transmitter.ready.val() {
                    self.transmitter.send.next = true;
                    self.phase.d.next = Phase::Sequence;
                }
            }
            Phase::Sequence => {
                self.transmitter.data.next = self.requests.head.val();
                if self.transmitter.ready.val() {
                    self.transmitter.send.next = true;
                    self.requests.take.next = true;
                    self.phase.d.next = Phase::Fetch;
                }
            }
            Phase::Fetch => {
                self.index.d.next = 0.into();
                if self.requests.available.val() {
                    self.requests.take.next = true;
                    if self.requests.head.val() == 0 {
                        self.phase.d.next = Phase::CrcLow;
                    } else {
                        self.command.d.next = self.requests.head.val().get_bits::<6>(0);
                        self.taken_over.d.next = !self.requests.head.val().get_bit(6);
                        self.phase.d.next = Phase::Set;
                    }
                }
            }
            Phase::Set => {
                if !self.command.q.val().get_bit(0) {
                    self.phase.d.next = Phase::FlipAddress;
                } else if self.requests.available.val() {
                    self.requests.take.next = true;
                    self.index.d.next = self.index.q.val() + 1;
                    if self.index.q.val() == self.last_control.val() {
                        self.phase.d.next = Phase::FlipAddress;
                    }
                }
            }
            Phase::FlipAddress => {
                if !self.command.q.val().get_bit(1) {
                    self.phase.d.next = Phase::Step;
                } else if self.requests.available.val() {
                    self.requests.take.next = true;
                    self.index.d.next = bit_cast::<ADDRESS_BITS, 8>(self.requests.head.val());
                    self.phase.d.next = Phase::FlipMask;
                }
            }
            Phase::FlipMask => {
                if self.requests.available.val() {
                    self.requests.take.next = true;
                    self.phase.d.next = Phase::Step;
                }
            }
            Phase::Step => {
                self.index.d.next = 0.into();
                self.phase.d.next = Phase::Settle;
            }
            Phase::Settle => {
                if self.command.q.val().get_bits::<2>(3).any() {
                    self.phase.d.next = Phase::Read;
                } else {
                    self.phase.d.next = Phase::Fetch;
                }
            }
            Phase::Read => {
                if self.transmitter.ready.val() {
                    self.transmitter.send.next = true;
                    self.index.d.next = self.index.q.val() + 1;
                    if self.index.q.val() == self.last_read.val() {
                        self.phase.d.next = Phase::Fetch;
                    }
                }
            }
            Phase::CrcLow => {
                self.transmitter.data.next = self.transmitter.crc_byte.val();
                if self.transmitter.ready.val() {
                    self.transmitter.send.next = true;
                    self.phase.d.next = Phase::CrcHigh;
                }
            }
            _ => {
                self.transmitter.data.next = self.transmitter.crc_byte.val();
                if self.transmitter.ready.val() {
                    self.transmitter.send.next = true;
                    self.phase.d.next = Phase::Idle;
                }
            }
        }

        // The queue holds whole requests, so one that runs out before its end is malformed.
        if self.requests.empty.val()
            & (self.phase.q.val() != Phase::CrcLow)
            & (self.phase.q.val() != Phase::CrcHigh)
        {
            self.phase.d.next = Phase::Idle;
        }
    }
}
