//! What a bare ring costs on an iCE40, and how fast it runs there.

pub mod load;

use rayon::prelude::*;
use ringsmith_sim::progress::Progress;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::ice40::{self, Netlist};
use ringsmith_testbench::tools::{ToolError, Verilog};

use crate::board::Board;
use crate::flow::{Pinout, Usage, pack, place};
use crate::template::fill;

/// The number of placements whose median gives Fmax.
pub(crate) const PLACEMENTS: u16 = 5;

/// Beyond this share of a device, in percent, nextpnr may never find a placement.
const MOST_FILLED: usize = 90;

/// The size and speed of a ring.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The ring with its ports on pins, as nextpnr packs it.
    pub alone: Usage,
    /// The logic cells that it adds to a design that has a flip-flop behind each of its ports. The
    /// LUT that drives an output then shares a logic cell with that flip-flop.
    pub added_logic_cells: usize,
    /// In that design, so that paths through the ports count, and with all clocks tied together.
    /// `None` if it does not fit the device.
    pub fmax_mhz: Option<f64>,
}

/// Measures `hardware` on the board's device. `options` are those for `synth_ice40`, normally
/// [`ice40::OPTIONS`].
pub fn measure(hardware: &Hardware, board: &Board, options: &str) -> Result<Cost, ToolError> {
    let _progress = Progress::new("placing and routing", None);
    let verilog = hardware.verilog();
    let harnessed = verilog.clone().wrapped(
        &format!("{}_timing_harness", verilog.top()),
        fill(include_str!("harness.v"), hardware, &[]),
    );
    let synthesize = |verilog: &Verilog| ice40::synthesize_with(verilog, options);
    let empty = harnessed.clone().with_parameter("EMPTY", "1").expect("a plain number");
    let netlist = synthesize(&harnessed)?;
    let logic_cells = pack(&netlist, board)?.logic_cells;
    let fits = 100 * logic_cells <= MOST_FILLED * board.chip.logic_cells;
    Ok(Cost {
        alone: pack(&synthesize(verilog)?, board)?,
        added_logic_cells: logic_cells
            .saturating_sub(pack(&synthesize(&empty)?, board)?.logic_cells),
        fmax_mhz: if fits { median_fmax(&netlist, board)? } else { None },
    })
}

fn median_fmax(netlist: &Netlist, board: &Board) -> Result<Option<f64>, ToolError> {
    let seeds = (1..=PLACEMENTS).into_par_iter();
    let speeds = seeds.map(|seed| Ok(place(netlist, board, Pinout::Free, seed)?.fmax_mhz));
    let speeds: Option<Vec<f64>> = speeds.collect::<Result<_, ToolError>>()?;
    Ok(speeds.map(|mut speeds| {
        speeds.sort_by(f64::total_cmp);
        speeds[speeds.len() / 2]
    }))
}
