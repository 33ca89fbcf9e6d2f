//! Synthesis for the iCE40. Bitstreams, cost figures and gate-level runs all start from here.

use std::path::PathBuf;

use super::yosys::{self, Module};
use super::{ToolError, Verilog, cache};

const JSON: &str = "netlist.json";
const GATES: &str = "netlist.v";
const CELL_MODELS: &str = "cells_sim.v";

/// The options that Ringsmith gives `synth_ice40`.
///
/// Eight logic cells share one clock enable, so a ring whose cells each had their own would pack
/// badly and run at half the speed.
pub const OPTIONS: &str = "-nodffe";

/// A design mapped to iCE40 cells.
#[derive(Clone, Debug)]
pub struct Netlist {
    folder: PathBuf,
    top: String,
}

/// Synthesizes a design in the way that Ringsmith builds it.
pub fn synthesize(design: &Verilog) -> Result<Netlist, ToolError> {
    synthesize_with(design, OPTIONS)
}

/// Synthesizes a design with other options for `synth_ice40`.
pub fn synthesize_with(design: &Verilog, options: &str) -> Result<Netlist, ToolError> {
    let top = design.top();
    // Plain cell names let a simulation reach the flip-flops and RAMs that the JSON describes.
    let script = format!(
        "synth_ice40 -top {top} {options}
         rename -hide {top}/t:SB_*
         rename -enumerate -pattern gate_% {top}/t:SB_*
         write_json {JSON}
         splitnets
         opt_clean -purge
         write_verilog -noattr {GATES}
         write_file {CELL_MODELS} +/ice40/cells_sim.v"
    );
    Ok(Netlist { folder: yosys::run(design, &script, None)?, top: top.to_owned() })
}

impl Netlist {
    /// The netlist as a JSON file, for nextpnr.
    pub fn json_path(&self) -> PathBuf {
        self.folder.join(JSON)
    }

    /// The path of Yosys's log.
    pub fn log_path(&self) -> PathBuf {
        self.folder.join(yosys::LOG)
    }

    /// The cells and nets. A cell has the same name here as in [`Self::gates`].
    pub fn module(&self) -> Result<Module, ToolError> {
        Module::read(&self.folder, JSON, &self.top)
    }

    /// The netlist as Verilog that instantiates iCE40 cells.
    pub fn gates(&self) -> Result<String, ToolError> {
        cache::read(&self.folder, GATES)
    }

    /// Verilog that instantiates iCE40 cells, such as [`Self::gates`], together with Yosys's
    /// models of those cells. A flip-flop's state is its `Q`, and a block RAM's is its `memory`.
    pub fn with_cell_models(&self, top: &str, gates: &str) -> Result<Verilog, ToolError> {
        // Verilator 5.006 does not accept default values on ports.
        let models = cache::read(&self.folder, CELL_MODELS)?;
        let models = format!("`define NO_ICE40_DEFAULT_ASSIGNMENTS\n{models}");
        Ok(Verilog::generated("cells_sim", models).wrapped(top, gates))
    }

    /// The netlist in a form that Verilator can compile.
    pub fn simulation(&self) -> Result<Verilog, ToolError> {
        self.with_cell_models(&self.top, &self.gates()?)
    }
}
