//! The host's end of the serial line, as levels on the board's pins, one clock at a time.
//!
//! The host keeps its own time, so its bits need not be a whole number of the board's clocks.

use std::collections::VecDeque;

const BITS_PER_BYTE: u32 = 10;

/// What a USB serial chip does: eight data bits, no parity, one stop bit.
#[derive(Debug)]
pub(super) struct HostUart {
    /// The length of one of the board's clocks, in the host's bits.
    bits_per_clock: f64,
    pub outgoing: VecDeque<u8>,
    pub incoming: Vec<u8>,
    /// How far the first of `outgoing` has gone, in bits.
    sent: f64,
    arrival: Option<Arrival>,
    line_was_high: bool,
}

#[derive(Debug, Default)]
struct Arrival {
    elapsed: f64,
    sampled: u32,
    levels: u16,
}

impl HostUart {
    pub fn new(clock_hz: u32, baud: u32) -> Self {
        Self {
            bits_per_clock: f64::from(baud) / f64::from(clock_hz),
            outgoing: VecDeque::new(),
            incoming: Vec::new(),
            sent: 0.0,
            arrival: None,
            line_was_high: true,
        }
    }

    pub fn set_baud(&mut self, clock_hz: u32, baud: u32) {
        self.bits_per_clock = f64::from(baud) / f64::from(clock_hz);
    }

    /// The board's clocks that one byte takes.
    pub fn clocks_per_byte(&self) -> usize {
        (f64::from(BITS_PER_BYTE) / self.bits_per_clock).ceil() as usize
    }

    /// The level on the board's `rx` pin for the next clock.
    pub fn drive(&mut self) -> bool {
        let Some(&byte) = self.outgoing.front() else {
            self.sent = 0.0;
            return true;
        };
        let framed = 1 << 9 | u16::from(byte) << 1;
        let level = framed >> (self.sent as u32) & 1 == 1;
        self.sent += self.bits_per_clock;
        if self.sent >= f64::from(BITS_PER_BYTE) {
            self.sent %= f64::from(BITS_PER_BYTE);
            self.outgoing.pop_front();
        }
        level
    }

    /// Takes the level on the board's `tx` pin after one clock.
    pub fn listen(&mut self, high: bool) {
        let fell = self.line_was_high && !high;
        self.line_was_high = high;
        if self.arrival.is_none() && fell {
            self.arrival = Some(Arrival::default());
        }
        let Some(arrival) = &mut self.arrival else { return };
        arrival.elapsed += self.bits_per_clock;
        while arrival.sampled < BITS_PER_BYTE && arrival.elapsed > f64::from(arrival.sampled) + 0.5
        {
            arrival.levels |= u16::from(high) << arrival.sampled;
            arrival.sampled += 1;
        }
        if arrival.levels & 1 == 1 {
            self.arrival = None;
        } else if arrival.sampled == BITS_PER_BYTE {
            // A terminal in raw mode reads a byte without its stop bit as zero.
            let stopped = arrival.levels >> 9 == 1;
            self.incoming.push(if stopped { (arrival.levels >> 1) as u8 } else { 0 });
            self.arrival = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_goes_out_lowest_bit_first_between_start_and_stop() {
        let mut uart = HostUart::new(4, 1);
        uart.outgoing.push_back(0b1100_0101);
        let levels: Vec<bool> = (0..44).map(|_| uart.drive()).collect();
        let bits: Vec<u8> = levels.iter().step_by(4).map(|&level| level.into()).collect();
        assert_eq!(bits, [0, 1, 0, 1, 0, 0, 0, 1, 1, 1, 1]);
        levels.into_iter().for_each(|level| uart.listen(level));
        assert_eq!(uart.incoming, [0b1100_0101]);
    }
}
