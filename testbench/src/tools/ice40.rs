//! Synthesis for the iCE40. Bitstreams, cost figures and gate-level runs all start from here.

use std::path::PathBuf;

use super::cache::{self, Key};
use super::yosys::{self, Module};
use super::{Tool, ToolError, Verilog};

const JSON: &str = "netlist.json";
const REGISTERS: &str = "registers.json";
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
    // A new Yosys leaves `$scopeinfo` cells, which an old nextpnr cannot place.
    // Plain cell names let a simulation reach the flip-flops and RAMs that the JSON describes.
    // Flip-flops get theirs early, while they still drive the registers of the source.
    let script = format!(
        "chformal -remove
         synth_ice40 -top {top} {options} -run :map_ffs
         rename -hide {top}/t:$_*DFF*
         rename -enumerate -pattern gate_ff_% {top}/t:$_*DFF*
         json -o {REGISTERS} {top}
         synth_ice40 -top {top} {options} -run map_ffs:
         delete t:$scopeinfo
         rename -hide {top}/t:SB_* {top}/gate_ff_* %d
         rename -enumerate -pattern gate_% {top}/t:SB_*
         write_json {JSON}
         splitnets
         opt_clean -purge
         write_verilog -noattr {GATES}"
    );
    Ok(Netlist { folder: yosys::run(design, &script)?, top: top.to_owned() })
}

/// Verilog that instantiates iCE40 cells, such as [`Netlist::gates`], together with Yosys's models
/// of those cells. A flip-flop's state is its `Q`, and a block RAM's is its `memory`.
pub fn with_cell_models(top: &str, gates: &str) -> Result<Verilog, ToolError> {
    let copy = format!("write_file {CELL_MODELS} +/ice40/cells_sim.v");
    let key = Key::new("cell-models").with_tool(Tool::Yosys)?.with(&copy);
    let entry = key.folder(|folder| {
        Tool::Yosys.job()?.args(["-p", &copy]).in_folder(folder).run().map(drop)
    })?;
    // Verilator 5.006 does not accept default values on ports.
    let models =
        format!("`define NO_ICE40_DEFAULT_ASSIGNMENTS\n{}", cache::read(&entry, CELL_MODELS)?);
    Ok(Verilog::generated("cells_sim", models).wrapped(top, gates))
}

impl Netlist {
    /// The netlist as a JSON file, for nextpnr.
    pub fn json_path(&self) -> PathBuf {
        self.folder.join(JSON)
    }

    /// Yosys's log.
    pub fn log(&self) -> Result<String, ToolError> {
        cache::read(&self.folder, yosys::LOG)
    }

    /// The cells and nets. A cell has the same name here as in [`Self::gates`].
    pub fn module(&self) -> Result<Module, ToolError> {
        Module::read(&self.folder, JSON, &self.top)
    }

    /// The design before its flip-flops were mapped to iCE40 cells, which keep the names that they
    /// have here. Each still drives its register, and has that register's initial value.
    pub fn registers(&self) -> Result<Module, ToolError> {
        Module::read(&self.folder, REGISTERS, &self.top)
    }

    /// The netlist as Verilog that instantiates iCE40 cells.
    pub fn gates(&self) -> Result<String, ToolError> {
        cache::read(&self.folder, GATES)
    }

    /// The netlist in a form that Verilator can compile.
    pub fn simulation(&self) -> Result<Verilog, ToolError> {
        with_cell_models(&self.top, &self.gates()?)
    }
}
