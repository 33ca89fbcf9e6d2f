//! Packing, placing and routing with nextpnr.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ringsmith_sim::files::IoContext;
use ringsmith_testbench::tools::cache::{self, Key};
use ringsmith_testbench::tools::ice40::Netlist;
use ringsmith_testbench::tools::{Tool, ToolError};
use serde::{Deserialize, Serialize};

use crate::board::Board;

/// The placement seed of a build that names none.
pub const DEFAULT_SEED: u16 = 1;

/// On a device that is all but full, the placer or the router may never settle.
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

const PINS: &str = "pins.pcf";
const REPORT: &str = "report.json";
const LOG: &str = "nextpnr.log";
const ROUTED: &str = "routed.asc";

/// What a design takes of an iCE40.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    /// Logic cells, each with one LUT and one flip-flop.
    pub logic_cells: usize,
    /// The flip-flops in use among them.
    pub flip_flops: usize,
    /// Block RAMs.
    pub brams: usize,
}

/// A design that has been placed and routed.
#[derive(Debug, Clone)]
pub struct Placement {
    /// The resources that it takes.
    pub usage: Usage,
    /// nextpnr's figure for the slowest clock, or `None` if no path runs between flip-flops.
    pub fmax_mhz: Option<f64>,
    folder: PathBuf,
}

/// Whether a design's ports are those of the board.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pinout {
    /// Every port is named in the board's pin file.
    Board,
    /// nextpnr puts the ports where it likes, as for measuring a block.
    Free,
}

impl Placement {
    /// The configuration as IceStorm's text.
    pub fn asc_path(&self) -> PathBuf {
        self.folder.join(ROUTED)
    }
}

/// Counts what a netlist needs, without placing it. It may be more than the device has.
pub(crate) fn pack(netlist: &Netlist, board: &Board) -> Result<Usage, ToolError> {
    let folder = nextpnr(netlist, board, Pinout::Free, &["--pack-only"])?;
    Report::read(&folder)?.usage(netlist)
}

/// Places and routes a netlist on the board's device. The same seed gives the same result.
///
/// It is no error here to miss the board's clock.
pub(crate) fn place(
    netlist: &Netlist,
    board: &Board,
    pinout: Pinout,
    seed: u16,
) -> Result<Placement, ToolError> {
    let seed = seed.to_string();
    let frequency = board.fastest_clock_mhz().to_string();
    let options = ["--seed", &seed, "--freq", &frequency, "--timing-allow-fail", "--asc", ROUTED];
    let folder = nextpnr(netlist, board, pinout, &options)?;
    let report = Report::read(&folder)?;
    let fmax_mhz = report.fmax.values().map(|clock| clock.achieved).reduce(f64::min);
    Ok(Placement { usage: report.usage(netlist)?, fmax_mhz, folder })
}

fn nextpnr(
    netlist: &Netlist,
    board: &Board,
    pinout: Pinout,
    options: &[&str],
) -> Result<PathBuf, ToolError> {
    let device = format!("--{}", board.chip.name);
    let mut arguments = vec![&device, "--package", &board.package, "--report", REPORT];
    arguments.extend(options);
    let mut pins = String::new();
    if pinout == Pinout::Board {
        pins = board.pins.to_pcf();
        arguments.extend(["--pcf", PINS]);
    }
    let json = netlist.json_path();
    let key = Key::new("nextpnr").with_tool(Tool::Nextpnr)?.with_all(&arguments).with(&pins);
    key.with(fs::read(&json).cannot("read", &json)?).folder(|folder| {
        cache::write(folder, PINS, pins)?;
        let job = Tool::Nextpnr.job()?.args(arguments).arg("--json").arg(json);
        job.in_folder(folder).log(folder.join(LOG)).timeout(TIME_LIMIT).run().map(drop)
    })
}

/// The parts of `--report` that matter here.
#[derive(Deserialize)]
struct Report {
    fmax: BTreeMap<String, ClockReport>,
    utilization: BTreeMap<String, ResourceReport>,
}

#[derive(Deserialize)]
struct ClockReport {
    achieved: f64,
}

#[derive(Deserialize)]
struct ResourceReport {
    used: usize,
}

impl Report {
    fn read(folder: &Path) -> Result<Self, ToolError> {
        serde_json::from_str(&cache::read(folder, REPORT)?).map_err(|error| ToolError::Failed {
            tool: Tool::Nextpnr,
            message: format!("its report cannot be read: {error}"),
        })
    }

    fn usage(&self, netlist: &Netlist) -> Result<Usage, ToolError> {
        let cells = netlist.module()?.cells;
        let count = |kind| cells.values().filter(|cell| cell.kind.starts_with(kind)).count();
        Ok(Usage {
            logic_cells: self.utilization.get("ICESTORM_LC").map_or(0, |cells| cells.used),
            flip_flops: count("SB_DFF"),
            brams: count("SB_RAM"),
        })
    }
}
