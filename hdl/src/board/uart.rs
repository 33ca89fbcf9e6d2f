//! Eight data bits, no parity, one stop bit, with a running CRC of the data in each direction.

use super::timer::Timer;
use crate::primitives::*;

/// CRC-16/MCRF4XX, one bit at a time in the order of the line.
#[derive(LogicBlock, Default)]
struct Crc {
    pub clk: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub shift: Signal<In, Bit>,
    pub data: Signal<In, Bit>,
    pub value: Signal<Out, Bits<16>>,
    remainder: Register<Bits<16>>,
}

impl Logic for Crc {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module crc: CRC-16/MCRF4XX, one bit at a time.");
        self.value.next = self.remainder.q.val();
        if self.clear.val() {
            self.remainder.d.next = 0xFFFF.into();
        } else if self.shift.val() {
            if self.remainder.q.val().get_bit(0) ^ self.data.val() {
                self.remainder.d.next = (self.remainder.q.val() >> 1) ^ 0x8408;
            } else {
                self.remainder.d.next = self.remainder.q.val() >> 1;
            }
        }
    }
}

/// Samples each bit in its middle. The stop bit is not examined: the CRC judges the frame.
#[derive(LogicBlock)]
pub(super) struct Receiver {
    pub clk: Signal<In, Clock>,
    pub rx: Signal<In, Bit>,
    pub clear_crc: Signal<In, Bit>,
    /// High for one clock when `data` is a whole byte.
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Bits<8>>,
    /// The bytes since `clear_crc` end in their own CRC.
    pub crc_matches: Signal<Out, Bit>,
    // The line is kept inverted, since registers power on at 0 and the line idles at 1.
    low_unsettled: Register<Bit>,
    low: Register<Bit>,
    was_low: Register<Bit>,
    /// 0 idle, 1 the start bit, 2 to 9 the data, 10 the stop bit.
    position: Register<Bits<4>>,
    shifter: Register<Bits<8>>,
    middle: Timer,
    crc: Crc,
}

impl Receiver {
    pub fn new(clocks_per_bit: u32) -> Self {
        // The timer starts one and a half clocks after the edge, on average.
        let middle = Timer::with_strobe_at(clocks_per_bit, (clocks_per_bit - 3) / 2);
        Self {
            clk: Signal::default(),
            rx: Signal::default(),
            clear_crc: Signal::default(),
            valid: Signal::default(),
            data: Signal::default(),
            crc_matches: Signal::default(),
            low_unsettled: Register::default().synchronizer(),
            low: Register::default(),
            was_low: Register::default(),
            position: Register::default(),
            shifter: Register::default(),
            middle,
            crc: Crc::default(),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module receiver: An 8N1 receiver that keeps a CRC of what it reads.");
        self.low_unsettled.d.next = !self.rx.val();
        self.low.d.next = self.low_unsettled.q.val();
        self.was_low.d.next = self.low.q.val();
        self.middle.advance.next = true;
        self.middle.restart.next = self.position.q.val() == 0;
        self.crc.clear.next = self.clear_crc.val();
        self.crc.data.next = !self.low.q.val();
        self.crc.shift.next = false;
        self.crc_matches.next = self.crc.value.val() == 0;
        self.data.next = self.shifter.q.val();
        self.valid.next = false;

        if self.position.q.val() == 0 {
            if self.low.q.val() & !self.was_low.q.val() {
                self.position.d.next = 1.into();
            }
        } else if self.middle.strobe.val() {
            self.position.d.next = self.position.q.val() + 1;
            if self.position.q.val() == 1 {
                if !self.low.q.val() {
                    self.position.d.next = 0.into();
                }
            } else if self.position.q.val() == 10 {
                self.position.d.next = 0.into();
                self.valid.next = true;
            } else {
                self.crc.shift.next = true;
                if self.low.q.val() {
                    self.shifter.d.next = self.shifter.q.val() >> 1;
                } else {
                    self.shifter.d.next = (self.shifter.q.val() >> 1) | 0x80;
                }
            }
        }
    }
}

/// Takes `data` in a clock in which `send` and `ready` are both high.
#[derive(LogicBlock)]
pub(super) struct Transmitter {
    pub clk: Signal<In, Clock>,
    pub send: Signal<In, Bit>,
    pub data: Signal<In, Bits<8>>,
    pub clear_crc: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    /// The CRC's low byte. Sending it shifts the high byte into its place.
    pub crc_byte: Signal<Out, Bits<8>>,
    pub tx: Signal<Out, Bit>,
    low: Register<Bit>,
    /// As in the receiver.
    position: Register<Bits<4>>,
    shifter: Register<Bits<8>>,
    bit_end: Timer,
    crc: Crc,
}

impl Transmitter {
    pub fn new(clocks_per_bit: u32) -> Self {
        Self {
            clk: Signal::default(),
            send: Signal::default(),
            data: Signal::default(),
            clear_crc: Signal::default(),
            ready: Signal::default(),
            crc_byte: Signal::default(),
            tx: Signal::default(),
            low: Register::default(),
            position: Register::default(),
            shifter: Register::default(),
            bit_end: Timer::new(clocks_per_bit),
            crc: Crc::default(),
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module transmitter: An 8N1 transmitter that keeps a CRC of what it sends.");
        self.tx.next = !self.low.q.val();
        self.ready.next = self.position.q.val() == 0;
        self.bit_end.advance.next = true;
        self.bit_end.restart.next = self.position.q.val() == 0;
        self.crc.clear.next = self.clear_crc.val();
        self.crc.data.next = self.shifter.q.val().get_bit(0);
        self.crc.shift.next = false;
        self.crc_byte.next = self.crc.value.val().get_bits::<8>(0);

        if self.position.q.val() == 0 {
            self.shifter.d.next = self.data.val();
            if self.send.val() {
                self.low.d.next = true;
                self.position.d.next = 1.into();
            }
        } else if self.bit_end.strobe.val() {
            self.position.d.next = self.position.q.val() + 1;
            if self.position.q.val() == 10 {
                self.position.d.next = 0.into();
            } else if self.position.q.val() == 9 {
                self.low.d.next = false;
            } else {
                self.crc.shift.next = true;
                self.low.d.next = !self.shifter.q.val().get_bit(0);
                self.shifter.d.next = self.shifter.q.val() >> 1;
            }
        }
    }
}
