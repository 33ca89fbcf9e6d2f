//! A chip that has been given a bitstream, and can be powered on any number of times.

use ringsmith_hdl::board::{ClockSource, Conductor, Role};
use ringsmith_testbench::tools::{ToolError, Verilog, ice40};
use ringsmith_testbench::verilator::{self, Effort, Library, Options};

use super::VirtualBoard;
use crate::board::{Assembly, Identity};
use crate::flow::{CHIP_MODULE, OSCILLATOR_PORT, unpack};

/// A bitstream, unpacked again and compiled, on the board that it is meant for.
pub struct Configured {
    library: Library,
    assembly: Assembly,
    /// Whether the ports are named after the package's pins, and not after their roles.
    is_unpacked: bool,
}

impl Configured {
    /// Takes only the board and its pins from `assembly`. The logic is that of `bitstream`.
    pub fn new(bitstream: &[u8], assembly: &Assembly) -> Result<Self, ToolError> {
        let chip = ice40::with_cell_models(CHIP_MODULE, &unpack(bitstream, assembly.board())?)?;
        let library = verilator::compile(&chip, &Options::default().effort(Effort::QuickBuild))?;
        Ok(Self { library, assembly: assembly.clone(), is_unpacked: true })
    }

    /// The same for Verilog that has the ports of the assembly's own.
    pub fn from_verilog(
        verilog: &Verilog,
        assembly: &Assembly,
        effort: Effort,
    ) -> Result<Self, ToolError> {
        let library = verilator::compile(verilog, &Options::default().effort(effort))?;
        Ok(Self { library, assembly: assembly.clone(), is_unpacked: false })
    }

    /// The board, just after the chip has configured itself.
    pub fn power_on(&self) -> Result<VirtualBoard, ToolError> {
        let board = self.assembly.board();
        VirtualBoard::new(&self.library, &self.assembly, |role| match (role, board.clock_source) {
            (Role::Clock, _) if !self.is_unpacked => Some(role.to_string()),
            _ if !self.is_unpacked => board.pins.port(role),
            (Role::Clock, ClockSource::Internal) => Some(OSCILLATOR_PORT.into()),
            _ => board.pins.location(role).map(|pin| format!("pin_{pin}")),
        })
    }

    /// What the board should say that it holds.
    pub(crate) fn identity(&self) -> Identity {
        self.assembly.contents().identity()
    }

    pub(crate) fn cable(&self) -> &'static [Conductor] {
        self.assembly.contents().cable()
    }
}
