//! The board design for an FPGA of any make.

use ringsmith_hdl::board::{ClockSource, Fittings, Polarity};

use super::{BoardError, Contents, MAX_LEDS, Serial};

/// All that the board design needs to know of a board that another flow will build for.
#[derive(Debug, Clone)]
pub struct AnyBoard {
    /// The frequency on `clk`.
    pub clock_hz: u32,
    /// The number of LEDs.
    pub leds: usize,
    /// Whether there is a button.
    pub has_button: bool,
    /// The polarity of the LEDs and the button.
    pub polarity: Polarity,
    /// Whether there is a monitor.
    pub serial: Serial,
}

impl AnyBoard {
    /// The whole board design, as Verilog with no vendor's cell.
    pub fn text(&self, contents: &Contents) -> Result<String, BoardError> {
        if !(1..=MAX_LEDS).contains(&self.leds) {
            return Err(BoardError::Leds(self.leds));
        }
        contents.text(&Fittings {
            clock_hz: self.clock_hz,
            clock_source: ClockSource::Pin,
            leds: vec![self.polarity; self.leds],
            button: self.has_button.then_some(self.polarity),
            monitor: contents.monitor(self.clock_hz, self.serial)?,
        })
    }
}
