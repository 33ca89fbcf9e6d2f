//! Packing a bitstream, loading it onto a board, and turning it back into Verilog.

use std::fs;
use std::path::Path;
use std::time::Duration;

use itertools::Itertools;
use ringsmith_sim::files::IoContext;
use ringsmith_testbench::tools::cache::{self, Key};
use ringsmith_testbench::tools::{Tool, ToolError};

use super::Placement;
use crate::board::{Board, Storage};

/// Erasing, writing and verifying the largest bitstream takes a few seconds.
const PROGRAMMER_TIME_LIMIT: Duration = Duration::from_secs(120);

/// The name of the module that [`unpack`] gives.
pub(crate) const CHIP_MODULE: &str = "chip";

/// The bitstream of a routed design.
pub(super) fn bitstream(placement: &Placement) -> Result<Vec<u8>, ToolError> {
    let asc = placement.asc_path();
    let key = Key::new("icepack").with_tool(Tool::Icepack)?;
    let folder = key.with(fs::read(&asc).cannot("read", &asc)?).folder(|folder| {
        Tool::Icepack.job()?.arg(&asc).arg("chip.bin").in_folder(folder).run().map(drop)
    })?;
    Ok(fs::read(folder.join("chip.bin")).cannot("read", folder.join("chip.bin"))?)
}

/// Loads the bitstream in the file `path` onto the board.
pub fn flash(path: &Path, board: &Board) -> Result<(), ToolError> {
    let mode: &[&str] = match board.storage {
        Storage::Flash => &[],
        Storage::Sram => &["-S"],
    };
    let path = std::path::absolute(path).cannot("find", path)?;
    Tool::Iceprog.job()?.args(mode).arg(path).timeout(PROGRAMMER_TIME_LIMIT).run().map(drop)
}

/// The Verilog of a configured chip. Its ports are the package pins in use, named `pin_21`.
pub(crate) fn unpack(bitstream: &[u8], board: &Board) -> Result<String, ToolError> {
    let package = board.chip.icestorm_package(&board.package);
    let key = Key::new("unpacked").with_tool(Tool::Iceunpack)?.with_tool(Tool::IceboxVlog)?;
    let folder = key.with(board.chip.die).with(&package).with(bitstream).folder(|folder| {
        cache::write(folder, "chip.bin", bitstream)?;
        Tool::Iceunpack.job()?.args(["chip.bin", "chip.asc"]).in_folder(folder).run()?;
        if !cache::read(folder, "chip.asc")?.contains(&format!("\n.device {}\n", board.chip.die)) {
            let message = format!("the bitstream is for another device than the {}", board.chip);
            return Err(ToolError::Failed { tool: Tool::Iceunpack, message });
        }
        let options = ["-s", "-l", "-n", CHIP_MODULE, "-d", &package, "chip.asc"];
        // Its warnings would land in the middle of the Verilog.
        let job = Tool::IceboxVlog.job()?.env("PYTHONWARNINGS", "ignore");
        cache::write(folder, "chip.v", job.args(options).in_folder(folder).run()?)
    })?;
    Ok(declare_ports_once(&cache::read(&folder, "chip.v")?))
}

/// `icebox_vlog` declares each port in the header and again as a wire or a register. That is
/// legal only if the header holds just the names.
fn declare_ports_once(verilog: &str) -> String {
    let header = format!("module {CHIP_MODULE} (");
    let rewrite = |line: &str| match line.strip_prefix(&header) {
        Some(ports) => {
            let ports = ports.trim_end_matches(");").split(", ").collect_vec();
            let names = ports.iter().filter_map(|port| port.split(' ').next_back()).join(", ");
            format!("{header}{names});\n{};", ports.join(";\n"))
        }
        None => line.to_owned(),
    };
    verilog.lines().map(rewrite).join("\n")
}
