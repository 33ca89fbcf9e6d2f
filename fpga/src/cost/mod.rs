//! What a bare ring costs on an iCE40, and how fast it runs there.

use rayon::prelude::*;
use ringsmith_sim::progress::Progress;
use ringsmith_testbench::cosim::Hardware;
use ringsmith_testbench::tools::{ToolError, ice40};

use crate::board::Board;
use crate::export::template::fill;
use crate::flow::{Pinout, Usage, pack, place};

/// The number of placements whose median gives Fmax.
pub const PLACEMENTS: u16 = 5;

/// Beyond this share of a device, in percent, nextpnr may never find a placement.
const MOST_FILLED: usize = 90;

/// The size and speed of a ring.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The ring alone, as nextpnr packs it.
    pub usage: Usage,
    /// With a flip-flop behind each port, so that the paths through the ports count too, and with
    /// all clocks tied together. `None` if that does not fit the device.
    pub fmax_mhz: Option<f64>,
}

/// Measures `hardware` on the board's device. `options` are those for `synth_ice40`, normally
/// [`ice40::OPTIONS`].
pub fn measure(hardware: &Hardware, board: &Board, options: &str) -> Result<Cost, ToolError> {
    let _progress = Progress::new("placing and routing", None);
    let verilog = hardware.verilog();
    let usage = pack(&ice40::synthesize_with(verilog, options)?, board)?;

    let harness = fill(include_str!("harness.v"), hardware, &[]);
    let harnessed = verilog.clone().wrapped(&format!("{}_timing_harness", verilog.top()), harness);
    let netlist = ice40::synthesize_with(&harnessed, options)?;
    if 100 * pack(&netlist, board)?.logic_cells > MOST_FILLED * board.chip.logic_cells {
        return Ok(Cost { usage, fmax_mhz: None });
    }
    let placements =
        (1..=PLACEMENTS).into_par_iter().map(|seed| place(&netlist, board, Pinout::Free, seed));
    let placements = placements.collect::<Result<Vec<_>, _>>()?;
    let mut speeds: Vec<_> = placements.iter().filter_map(|placement| placement.fmax_mhz).collect();
    speeds.sort_by(f64::total_cmp);
    Ok(Cost { usage, fmax_mhz: speeds.get(speeds.len() / 2).copied() })
}
