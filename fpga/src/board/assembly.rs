//! A design together with the board that is to hold it.

use ringsmith_hdl::board::protocol::{MAX_CONTROL_BITS, MAX_STATE_BITS};
use ringsmith_hdl::board::{Fittings, MonitorSettings, TOP};
use ringsmith_testbench::tools::Verilog;

use super::{Board, BoardError, Chip, Design};

/// No iCE40 has block RAMs for more, and the identity has one bit for each.
const MAX_NODES: usize = 32;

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
    design: Design,
    board: Board,
    serial: Serial,
}

impl Assembly {
    /// Puts `design` on `board`. Whether it fits is for [`crate::flow::build`] to say.
    pub fn new(design: Design, mut board: Board, serial: Serial) -> Result<Self, BoardError> {
        if board.chip.brams == 0
            && (serial != Serial::Unused || matches!(design, Design::Election(_)))
        {
            return Err(BoardError::NoRam(board.chip));
        }
        match serial {
            Serial::Monitor(baud) => _ = board.clocks_per_bit(baud)?,
            Serial::Unused => board.pins = board.pins.without_serial(),
        }
        Ok(Self { design, board, serial })
    }

    /// The ring or election.
    pub fn design(&self) -> &Design {
        &self.design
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

    /// The most cells or nodes that the board design can address, whatever the device.
    pub(crate) fn size_limit(&self) -> usize {
        match (&self.design, self.serial) {
            (Design::Election(_), _) => MAX_NODES,
            (Design::Ring(ring), Serial::Monitor(_)) => {
                MAX_CONTROL_BITS.min(MAX_STATE_BITS / ring.planes())
            }
            (Design::Ring(ring), Serial::Unused) => Chip::MOST_LOGIC_CELLS / ring.planes(),
        }
    }

    /// The same board with only the first `n` cells or nodes.
    pub(crate) fn shortened(&self, n: usize) -> Self {
        Self { design: self.design.shortened(n), ..self.clone() }
    }

    /// The text of the whole board design.
    pub fn text(&self) -> Result<String, BoardError> {
        if self.design.n() > self.size_limit() {
            return Err(BoardError::TooLarge { n: self.design.n(), most: self.size_limit() });
        }
        let monitor = self.baud().map(|baud| {
            let identity = self.design.identity().to_bytes();
            self.board
                .clocks_per_bit(baud)
                .map(|clocks_per_bit| MonitorSettings { clocks_per_bit, identity })
        });
        let fittings = Fittings {
            clock_hz: self.board.clock_hz,
            leds: self.board.pins.leds(),
            button: self.board.pins.button(),
            monitor: monitor.transpose()?,
        };
        Ok(self.design.on_board(&fittings)?.verilog())
    }

    /// The board design in the form that tools take.
    pub fn verilog(&self) -> Result<Verilog, BoardError> {
        Ok(Verilog::generated(TOP, self.text()?))
    }
}
