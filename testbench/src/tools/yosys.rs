//! The one way in which Yosys reads a design, and the netlists that it writes as JSON.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::Deserialize;

use super::cache::{self, Key};
use super::{BitRange, Tool, ToolError, Verilog};

/// The name of Yosys's log in its folder.
pub const LOG: &str = "yosys.log";

/// Yosys unrolls a loop that never ends until the machine's memory is gone.
const MEMORY_LIMIT: u64 = 4 << 30;
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// Runs `script` on a design, and returns the cached folder that holds the files it wrote.
///
/// The script starts with the design read and the top module chosen, its parameters set and its
/// name unchanged. It should begin with `hierarchy -check`, or with a `synth` command.
pub fn run(design: &Verilog, script: &str) -> Result<PathBuf, ToolError> {
    let key = design.add_to(Key::new("yosys").with_tool(Tool::Yosys)?.with(script));
    key.folder(|folder| run_in(folder, design, script).map(drop))
}

fn run_in(folder: &Path, design: &Verilog, script: &str) -> Result<String, ToolError> {
    design.hand_to(folder, |files, parameters| {
        let (files, top) = (files.join(" "), design.top());
        let mut settings =
            parameters.iter().map(|(name, value)| format!(" -chparam {name} {value}"));
        let settings = settings.join("");
        let front = format!("read_verilog -sv -defer {files}\nhierarchy -top {top}{settings}");
        cache::write(folder, "script.ys", format!("{front}\nrename -top {top}\n{script}\n"))?;
        let job = Tool::Yosys.job()?.args(["-s", "script.ys"]).in_folder(folder);
        // Yosys hands ABC the path of its temporary folder unquoted, so keep that one plain.
        job.env("TMPDIR", ".")
            .log(folder.join(LOG))
            .timeout(TIME_LIMIT)
            .memory_limit(MEMORY_LIMIT)
            .run()
    })
}

/// Every module of a design, by name.
pub type Netlist = BTreeMap<String, Module>;

/// Reads the JSON file `name` in `folder`, which must have the module `top`.
pub fn read_netlist(folder: &Path, name: &str, top: &str) -> Result<Netlist, ToolError> {
    #[derive(Deserialize)]
    struct Json {
        modules: Netlist,
    }
    let failed = |message| ToolError::Failed { tool: Tool::Yosys, message };
    let Json { modules } = serde_json::from_str(&cache::read(folder, name)?)
        .map_err(|error| failed(format!("its netlist cannot be read: {error}")))?;
    if !modules.contains_key(top) {
        return Err(failed(format!("its netlist has no module `{top}`")));
    }
    Ok(modules)
}

/// One module of a netlist from `write_json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Module {
    /// The ports, by name.
    pub ports: BTreeMap<String, Port>,
    /// The gates and flip-flops, by name.
    pub cells: BTreeMap<String, Cell>,
    /// The named signals. After flattening, their names are hierarchical paths.
    #[serde(rename = "netnames")]
    pub nets: BTreeMap<String, Net>,
}

/// A port of a [`Module`].
#[derive(Clone, Debug, Deserialize)]
pub struct Port {
    /// `input`, `output` or `inout`.
    pub direction: String,
    /// Least significant first.
    pub bits: Vec<Bit>,
}

/// A gate or flip-flop.
#[derive(Clone, Debug, Deserialize)]
pub struct Cell {
    /// Its type, such as `$_AND_` or `SB_LUT4`.
    #[serde(rename = "type")]
    pub kind: String,
    /// What each of its pins is wired to.
    pub connections: BTreeMap<String, Vec<Bit>>,
}

/// A named signal.
#[derive(Clone, Debug, Deserialize)]
pub struct Net {
    /// Least significant first.
    pub bits: Vec<Bit>,
    /// Its attributes, such as `init`.
    #[serde(default)]
    pub attributes: BTreeMap<String, serde_json::Value>,
    #[serde(default)]
    offset: i64,
    #[serde(default)]
    upto: u8,
}

/// What drives one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum Bit {
    /// A wire, by Yosys's number for it.
    Wire(usize),
    /// `0`, `1`, `x` or `z`.
    Constant(char),
}

impl Module {
    /// Reads the module `top` from the JSON file `name` in `folder`.
    pub fn read(folder: &Path, name: &str, top: &str) -> Result<Self, ToolError> {
        Ok(read_netlist(folder, name, top)?.remove(top).expect("it has that module"))
    }

    /// A signal's bits and range, in the form that [`super::StatePath::locate`] asks for.
    pub fn look_up(&self, path: &str) -> Option<(&[Bit], BitRange)> {
        let net = self.nets.get(path)?;
        let (low, high) = (net.offset, net.offset + net.bits.len() as i64 - 1);
        let (left, right) = if net.upto == 0 { (high, low) } else { (low, high) };
        Some((&net.bits, BitRange { left, right }))
    }
}
