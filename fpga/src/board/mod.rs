//! Boards, built in or from a user's pin file, and the designs that go onto them.

mod assembly;
mod baud;
mod chip;
mod contents;
mod election;
mod identity;
mod oscillator;
mod pin_file;
mod pin_names;
mod pins;
mod portable;
mod wiring;

use std::path::Path;

pub use assembly::{Assembly, Serial};
use baud::MIN_CLOCKS_PER_BIT;
pub use baud::{DEFAULT_BAUD, clocks_per_bit};
pub use chip::Chip;
pub use contents::Contents;
pub use election::Election;
pub use identity::Identity;
pub(crate) use identity::UnknownIdentity;
use oscillator::OSCILLATOR_TOLERANCE;
pub use pin_file::Pin;
use pins::MAX_LEDS;
pub use pins::{PinChoice, PinError, Pins};
pub use portable::AnyBoard;
pub use ringsmith_constraints::Storage;
use ringsmith_constraints::{BOARDS, BoardData, Header};
pub use ringsmith_hdl::board::ClockSource;
use ringsmith_sim::files::{self, FileError};
use ringsmith_sim::typed::{self, TypedError};
use ringsmith_testbench::tools::ToolError;
pub use wiring::{Contact, Wire, wiring};

/// The slowest and the fastest clock that a board may have.
pub const CLOCK_HZ: std::ops::RangeInclusive<u32> = 1_000..=500_000_000;

const MAX_PIN_FILE_BYTES: u64 = 1 << 20;

/// A board or its design could not be described, or a tool refused it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum BoardError {
    #[error(transparent)]
    Name(#[from] TypedError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{file}: {cause}")]
    Pins { file: String, cause: PinError },
    #[error("`{}` is not a package; write one such as tq144 or sg48", .0.escape_debug())]
    Package(String),
    #[error("the clock must be from 0.001 to 500 MHz, not {} MHz", f64::from(*.0) / 1e6)]
    Clock(u32),
    #[error(
        "a clock of {} MHz cannot make {baud} baud to within 1% with at least \
         {MIN_CLOCKS_PER_BIT} clocks a bit; try --baud {nearest}",
        f64::from(*clock_hz) / 1e6
    )]
    Baud { clock_hz: u32, baud: u32, nearest: u32 },
    #[error("an FT2232H cannot make {baud} baud to within 1%; the nearest rate is {nearest}")]
    UsbBaud { baud: u32, nearest: u32 },
    #[error("the {0} has no oscillator that Ringsmith can use; the UP3K and the UP5K have")]
    NoOscillator(Chip),
    #[error("the oscillator gives 48, 24, 12 or 6 MHz, not {}", f64::from(*.0) / 1e6)]
    OscillatorRate(u32),
    #[error("a board has from 1 to {MAX_LEDS} LEDs, not {0}")]
    Leds(usize),
    #[error(
        "the cells of `{0}` share one clock, so they cannot be on boards of their own; those of \
         `multi-clock` can, and so can the nodes of any election"
    )]
    SharedClock(String),
    #[error("of the rings with a clock for each cell, only `multi-clock` has pins for its links")]
    NoCable,
    #[error("a ring of {n} has the nodes 0 to {}, and no node {index}", n - 1)]
    NoSuchNode { index: usize, n: usize },
    #[error("the {0} has no block RAM, so it holds only a ring, and that with --no-monitor")]
    NoRam(Chip),
    #[error("a board can hold this design only up to N = {most}, not {n}")]
    TooLarge { n: usize, most: usize },
    #[error(
        "a board has no link faults and a fixed deadline; use `cosim` at the rtl or gates level"
    )]
    SimulationOnly,
    #[error(transparent)]
    Election(#[from] ringsmith_sim::election::ElectionError),
    #[error(transparent)]
    Program(#[from] ringsmith_hdl::election::TooLarge),
    #[error(transparent)]
    Width(#[from] ringsmith_hdl::election::WidthError),
    #[error(transparent)]
    Hardware(#[from] ringsmith_hdl::Error),
    #[error(transparent)]
    Tool(#[from] ToolError),
}

/// An FPGA, its clock and what is wired to its pins.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Board {
    /// A built-in board's name, or one such as "board of mine.pcf".
    pub name: String,
    /// The FPGA.
    pub chip: Chip,
    /// The FPGA's package, as nextpnr names it.
    pub package: String,
    /// The clock's frequency.
    pub clock_hz: u32,
    /// Where the clock comes from.
    pub clock_source: ClockSource,
    /// What is wired where.
    pub pins: Pins,
    /// What messages call the file that the pins came from.
    pub pin_file: String,
    /// Whether the serial line is known to end at an FT2232H.
    pub has_ft2232h: bool,
    /// How to set the board's jumpers, if it has any.
    pub jumpers: Option<&'static str>,
    /// The connectors that carry its links, if they are known.
    pub headers: &'static [Header],
    /// Where the programmer puts a bitstream.
    pub storage: Storage,
}

impl Board {
    /// Every built-in board, smallest first.
    pub fn all() -> impl Iterator<Item = Board> {
        BOARDS.iter().map(Self::built_in)
    }

    /// The built-in board of this name, however it is typed.
    pub fn named(name: &str) -> Result<Self, BoardError> {
        Ok(Self::built_in(typed::choice("board", name, BOARDS, |board| board.name)?))
    }

    /// A user's own board, which is programmed through its flash.
    pub fn from_pin_file(
        path: &Path,
        choices: &[PinChoice],
        device: &str,
        package: &str,
        clock_hz: u32,
    ) -> Result<Self, BoardError> {
        let chip = Chip::named(device)?;
        let package = package.trim().to_lowercase();
        if package.is_empty() || !package.chars().all(|c| c.is_ascii_alphanumeric()) {
            return Err(BoardError::Package(package));
        }
        if !CLOCK_HZ.contains(&clock_hz) {
            return Err(BoardError::Clock(clock_hz));
        }
        let pin_file = path.display().to_string();
        let pins = Pins::parse(&files::read_text(path, MAX_PIN_FILE_BYTES)?, choices)
            .map_err(|cause| BoardError::Pins { file: pin_file.clone(), cause })?;
        Ok(Self {
            name: format!("board of {}", path.file_name().unwrap_or_default().display()),
            chip,
            package,
            clock_hz,
            clock_source: ClockSource::Pin,
            pins,
            pin_file,
            has_ft2232h: false,
            jumpers: None,
            headers: &[],
            storage: Storage::Flash,
        })
    }

    fn built_in(data: &BoardData) -> Self {
        Self {
            name: data.name.into(),
            chip: Chip::named(data.device).expect("built-in boards have known devices"),
            package: data.package.into(),
            clock_hz: data.clock_hz,
            clock_source: ClockSource::Pin,
            pins: Pins::parse(data.pins, &[]).expect("built-in pin files are valid"),
            pin_file: format!("the {}'s pin file", data.name),
            has_ft2232h: true,
            jumpers: data.jumpers,
            headers: data.headers,
            storage: data.storage,
        }
    }

    /// The clock in MHz.
    pub fn clock_mhz(&self) -> f64 {
        f64::from(self.clock_hz) / 1e6
    }

    /// The fastest that the clock may run, which the design's timing must allow.
    pub(crate) fn fastest_clock_mhz(&self) -> f64 {
        match self.clock_source {
            ClockSource::Pin => self.clock_mhz(),
            ClockSource::Internal => {
                (self.clock_mhz() * (1.0 + OSCILLATOR_TOLERANCE) * 10.0).round() / 10.0
            }
        }
    }
}
