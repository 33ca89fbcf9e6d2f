//! Boards, built in or from a user's pin file, and the designs that go onto them.

mod assembly;
mod chip;
mod design;
mod identity;
mod pins;

use std::path::{Path, PathBuf};

pub use assembly::{Assembly, Serial};
pub use chip::Chip;
pub use design::{Design, Election};
pub use identity::Identity;
pub(crate) use identity::UnknownIdentity;
pub use pins::{MAX_LEDS, PinError, Pins};
pub use ringsmith_constraints::Storage;
use ringsmith_constraints::{BOARDS, BoardData};
use ringsmith_sim::files::{self, FileError};
use ringsmith_sim::typed::{self, TypedError};
use ringsmith_testbench::tools::ToolError;

/// The baud rate that a 12 MHz board and its USB chip both make exactly.
pub const DEFAULT_BAUD: u32 = 1_000_000;

/// The slowest and the fastest clock that a board may have.
pub const CLOCK_HZ: std::ops::RangeInclusive<u32> = 1_000..=500_000_000;

/// With fewer, sampling to the nearest clock leaves too little margin for the host's error.
const MIN_CLOCKS_PER_BIT: u32 = 8;
const MAX_BAUD_ERROR: f64 = 0.01;
const MAX_PIN_FILE_BYTES: u64 = 1 << 20;

/// A board or its design could not be described, or a tool refused it.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum BoardError {
    #[error(transparent)]
    Name(#[from] TypedError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{}: {cause}", path.display())]
    Pins { path: PathBuf, cause: PinError },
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
    #[error(
        "the monitor needs pins named rx and tx; add them to the pin file, or use --no-monitor"
    )]
    NoSerialPins,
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
    /// The frequency on the `clk` pin.
    pub clock_hz: u32,
    /// What is wired where.
    pub pins: Pins,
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
        let pins = Pins::parse(&files::read_text(path, MAX_PIN_FILE_BYTES)?)
            .map_err(|cause| BoardError::Pins { path: path.into(), cause })?;
        let name = format!("board of {}", path.file_name().unwrap_or_default().display());
        Ok(Self { name, chip, package, clock_hz, pins, storage: Storage::Flash })
    }

    fn built_in(data: &BoardData) -> Self {
        Self {
            name: data.name.into(),
            chip: Chip::named(data.device).expect("built-in boards have known devices"),
            package: data.package.into(),
            clock_hz: data.clock_hz,
            pins: Pins::parse(data.pins).expect("built-in pin files are valid"),
            storage: data.storage,
        }
    }

    /// The clock in MHz.
    pub fn clock_mhz(&self) -> f64 {
        f64::from(self.clock_hz) / 1e6
    }

    /// The divider that makes `baud` from this board's clock.
    pub fn clocks_per_bit(&self, baud: u32) -> Result<u32, BoardError> {
        if !self.pins.has_serial() {
            return Err(BoardError::NoSerialPins);
        }
        let divider = |baud: u32| {
            let exact = f64::from(self.clock_hz) / f64::from(baud.max(1));
            let whole = exact.round();
            let usable = baud > 0 && whole >= f64::from(MIN_CLOCKS_PER_BIT);
            (usable && (exact / whole - 1.0).abs() <= MAX_BAUD_ERROR).then_some(whole as u32)
        };
        divider(baud).ok_or_else(|| {
            let usual = [1_000_000, 500_000, 230_400, 115_200, 57_600, 9_600];
            let nearest = usual.into_iter().find(|&baud| divider(baud).is_some());
            let nearest = nearest.unwrap_or(self.clock_hz / 10);
            BoardError::Baud { clock_hz: self.clock_hz, baud, nearest }
        })
    }
}
