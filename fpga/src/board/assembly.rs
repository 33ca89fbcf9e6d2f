//! A design together with the board that is to hold it.

use ringsmith_hdl::board::{ClockSource, Fittings, Polarity, Role, TOP, link_roles};
use ringsmith_testbench::tools::Verilog;

use super::{Board, BoardError, Chip, Contents, PinError, baud, oscillator};

/// The pins of the UltraPlus's LED driver in its SG48 package. They can only sink current.
const SINKING_PINS: [&str; 3] = ["39", "40", "41"];

/// Whether a board gets the monitor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Serial {
    /// With the monitor, at this baud rate.
    Monitor(u32),
    /// With the demonstration alone.
    Unused,
}

/// All that decides a board's Verilog.
#[derive(Debug, Clone)]
pub struct Assembly {
    contents: Contents,
    board: Board,
    serial: Serial,
}

impl Assembly {
    /// Puts `contents` on `board`. Whether it fits is for [`crate::flow::build`] to say.
    pub fn new(contents: Contents, mut board: Board, serial: Serial) -> Result<Self, BoardError> {
        let chip = board.chip;
        if chip.brams == 0
            && (serial != Serial::Unused
                || matches!(contents, Contents::Election(_) | Contents::Node(..)))
        {
            return Err(BoardError::NoRam(chip));
        }
        let mut needed = Vec::new();
        match board.clock_source {
            ClockSource::Pin => needed.push(Role::Clock),
            ClockSource::Internal => _ = oscillator::module(chip, board.clock_hz)?,
        }
        needed.push(Role::Led(0));
        if serial != Serial::Unused {
            needed.extend([Role::Rx, Role::Tx]);
        }
        needed.extend(link_roles(contents.cable()));
        let welcome: &[Role] =
            if let Contents::Cell(..) = contents { &[] } else { &[Role::Button] };
        let without = |role| match role {
            Role::Clock if chip.is_ultra_plus() => Some("With `--oscillator` it needs no clk"),
            Role::Rx | Role::Tx => {
                Some("rx is the FPGA's input; with `--no-monitor` it needs neither rx nor tx")
            }
            _ => None,
        };
        let blame = |cause| BoardError::Pins { file: board.pin_file.clone(), cause };
        board.pins = board.pins.narrowed(&needed, welcome, without).map_err(blame)?;
        let with_resistor = board.pins.used().find(|(_, pin)| pin.resistor.is_some());
        if let Some((_, pin)) = with_resistor.filter(|_| !chip.is_ultra_plus()) {
            return Err(blame(PinError::NoResistors(pin.line)));
        }
        if let Serial::Monitor(baud) = serial {
            baud::clocks_per_bit(board.clock_hz, baud)?;
            if board.has_ft2232h {
                baud::check_ft2232h(baud)?;
            }
        }
        Ok(Self { contents, board, serial })
    }

    /// The ring or election.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// The board, with only the pins that the design uses.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The monitor's baud rate, if there is a monitor.
    pub fn baud(&self) -> Option<u32> {
        match self.serial {
            Serial::Monitor(baud) => Some(baud),
            Serial::Unused => None,
        }
    }

    /// What may not work as the user expects.
    pub fn warnings(&self) -> Vec<String> {
        let Board { pins, pin_file, chip, package, .. } = &self.board;
        let mut warnings: Vec<_> =
            pins.warnings().iter().map(|warning| format!("{pin_file}: {warning}")).collect();
        let leds = pins.used().filter(|(role, _)| matches!(role, Role::Led(_)));
        for ((role, pin), polarity) in leds.zip(pins.leds()) {
            let sinks = chip.is_ultra_plus() && package == "sg48";
            if sinks && SINKING_PINS.contains(&&*pin.location) && polarity == Polarity::ActiveHigh {
                warnings.push(format!(
                    "pin {} can only sink current, so its LED is lit at 0; try `--pin {role}_n={}`",
                    pin.location,
                    pin.name.escape_debug()
                ));
            }
        }
        if let Some(baud) = self.baud() {
            warnings.extend(baud::check_ft2232h(baud).err().map(|cause| cause.to_string()));
            if self.board.clock_source == ClockSource::Internal {
                let rates = [96, 104, 92, 108].map(|share| u64::from(baud) * share / 100);
                warnings.push(format!(
                    "the oscillator may be 10% off, and the monitor's line bears 3%; if it does \
                     not answer, give `monitor --baud` each of {rates:?}"
                ));
            }
        }
        warnings
    }

    /// The most cells or nodes that the board design can address, whatever the iCE40.
    pub(crate) fn size_limit(&self) -> usize {
        let by_logic = match &self.contents {
            Contents::Ring(ring) => Chip::MOST_LOGIC_CELLS / ring.planes(),
            _ => usize::MAX,
        };
        by_logic.min(self.contents.size_limit(self.serial != Serial::Unused))
    }

    /// The same board with only the first `n` cells or nodes.
    pub(crate) fn shortened(&self, n: usize) -> Self {
        Self { contents: self.contents.shortened(n), ..self.clone() }
    }

    /// The text of the whole board design.
    pub fn text(&self) -> Result<String, BoardError> {
        let Board { chip, clock_hz, clock_source, .. } = self.board;
        let text = self.text_with(clock_source)?;
        Ok(match clock_source {
            ClockSource::Pin => text,
            ClockSource::Internal => text + &oscillator::module(chip, clock_hz)?,
        })
    }

    /// The board design in the form that tools take.
    pub fn verilog(&self) -> Result<Verilog, BoardError> {
        Ok(Verilog::generated(TOP, self.text()?))
    }

    /// The same with its clock on the port `clk`, since no simulator has an oscillator's model.
    pub(crate) fn simulated(&self) -> Result<Verilog, BoardError> {
        Ok(Verilog::generated(TOP, self.text_with(ClockSource::Pin)?))
    }

    fn text_with(&self, clock_source: ClockSource) -> Result<String, BoardError> {
        if self.contents.n() > self.size_limit() {
            return Err(BoardError::TooLarge { n: self.contents.n(), most: self.size_limit() });
        }
        self.contents.text(&Fittings {
            clock_hz: self.board.clock_hz,
            clock_source,
            leds: self.board.pins.leds(),
            button: self.board.pins.button(),
            monitor: self.contents.monitor(self.board.clock_hz, self.serial)?,
        })
    }
}
