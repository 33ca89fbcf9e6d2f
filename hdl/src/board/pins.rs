//! What a board offers the design.

/// The level at which an LED is lit or a button is pressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Polarity {
    /// At 1.
    ActiveHigh,
    /// At 0.
    ActiveLow,
}

/// What the board design uses a pin for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The oscillator.
    Clock,
    /// Serial data from the host.
    Rx,
    /// Serial data to the host.
    Tx,
    /// Corrupts a ring, or starts an election again.
    Button,
    /// One of the LEDs, counted from 0.
    Led(usize),
}

impl Role {
    /// The name of the top module's port.
    pub fn port(self, polarity: Polarity) -> String {
        let name = match self {
            Self::Clock => "clk".into(),
            Self::Rx => "rx".into(),
            Self::Tx => "tx".into(),
            Self::Button => "button".into(),
            Self::Led(index) => format!("led{index}"),
        };
        match polarity {
            Polarity::ActiveHigh => name,
            Polarity::ActiveLow => name + "_n",
        }
    }
}

/// The parts of a board that the design uses.
#[derive(Debug, Clone)]
pub struct Fittings {
    /// The frequency on `clk`.
    pub clock_hz: u32,
    /// At least one LED.
    pub leds: Vec<Polarity>,
    /// The button, if there is one.
    pub button: Option<Polarity>,
    /// The monitor on `rx` and `tx`, unless it is left out.
    pub monitor: Option<MonitorSettings>,
}

/// How the monitor talks, and what it says that the board holds.
#[derive(Debug, Clone)]
pub struct MonitorSettings {
    /// The baud divider, at least 8.
    pub clocks_per_bit: u32,
    /// The reply to [`super::protocol::IDENTIFY`].
    pub identity: Vec<u8>,
}
