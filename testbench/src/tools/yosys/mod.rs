//! The one way in which Yosys reads a design.

mod checks;
mod netlist;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use self::netlist::{Attributes, Bit, Cell, Module, Net, Netlist, Port, read_netlist};
use super::cache::{self, Key};
use super::{Tool, ToolError, Verilog};
use crate::pattern::pattern;

/// The name of Yosys's log in its folder.
pub const LOG: &str = "yosys.log";

/// Yosys unrolls a loop that never ends until the machine's memory is gone.
const MEMORY_LIMIT: u64 = 4 << 30;
const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

const PRIMITIVES: &str = "+/ice40/cells_sim.v";
const WRAPPER: &str = "ringsmith_parameters";
/// A line in the log that parts reading the design from the script.
const READ: &str = "The design is read.";
const UNRESOLVED: &str = "Identifier .*[.].* is implicitly declared";

static THIS_RUN: LazyLock<String> =
    LazyLock::new(|| format!("{} {:?}", std::process::id(), SystemTime::now()));

/// Runs `script` on a design, and returns the cached folder that holds the files it wrote.
///
/// The script starts with the design read and the top module chosen, its parameters set and its
/// name unchanged. It should begin with `hierarchy -check`, or with a `synth` command.
pub fn run(design: &Verilog, script: &str) -> Result<PathBuf, ToolError> {
    let mut key = design.add_to(Key::new("yosys").with_tool(Tool::Yosys)?.with(script));
    // slang does not say which file fills a memory, so one with a computed name cannot be watched.
    if design.is_users() && design.mentions(r"\$readmem[bh]\s*\(\s*[\w`{]") && has_slang()? {
        key = key.with(&*THIS_RUN);
    }
    key.folder(|folder| run_in(folder, design, script).map(drop))
}

fn run_in(folder: &Path, design: &Verilog, script: &str) -> Result<String, ToolError> {
    let run = |front: &str| {
        cache::write(folder, "script.ys", format!("{front}\n{script}\n"))?;
        let job = Tool::Yosys.job()?.args(["-s", "script.ys", "-E", "reads.d"]).in_folder(folder);
        // Yosys hands ABC the path of its temporary folder unquoted, so keep that one plain.
        job.env("TMPDIR", ".")
            .log(folder.join(LOG))
            .timeout(TIME_LIMIT)
            .memory_limit(MEMORY_LIMIT)
            .run()
    };
    let run_on = |files: &[&str], front: &str| match run(front) {
        Err(ToolError::Failed { message, .. }) if checks::is_complaint(&message) => {
            for file in files {
                cache::write(folder, file, checks::as_assertions(&cache::read(folder, file)?))?;
            }
            run(front)
        }
        result => result,
    };
    let has_slang = design.is_users() && has_slang()?;
    let own = design.hand_to(folder, |files, parameters| {
        // With another reader to turn to, do not take a hierarchical name for a new wire.
        let strict =
            if has_slang { format!("logger -werror \"{UNRESOLVED}\"\n") } else { String::new() };
        run_on(files, &(strict + &own_reader(design, files, parameters)))
            .map_err(name_missing_parameter)
    });
    match own {
        Err(ToolError::Failed { tool, message }) if design.is_users() && !was_read(folder) => {
            if has_slang {
                design.hand_to(folder, |files, parameters| {
                    let log = run_on(files, &slang(design, files, parameters)?)?;
                    cache::write(folder, "slang.d", files_parsed(&log)).map(|()| log)
                })
            } else {
                Err(ToolError::Failed { tool, message: with_remedy(design, message) })
            }
        }
        result => result,
    }
}

/// The commands with which Yosys's own reader elaborates the design.
///
/// `hierarchy -chparam` crashes on arrays of wires and drops a parameter's sign. So a module around
/// the top sets the parameters, as any Verilog would, and is then taken away.
fn own_reader(design: &Verilog, files: &[&str], parameters: &BTreeMap<String, String>) -> String {
    let top = design.top();
    let mut lines = vec![format!("read_verilog -sv -defer -noblackbox {}", files.join(" "))];
    lines.extend(declare_primitives(design));
    if parameters.is_empty() {
        lines.push(format!("hierarchy -check -top {top}"));
    } else {
        let settings =
            parameters.iter().map(|(name, value)| format!(".{name}({value})")).join(", ");
        lines.extend([
            format!(
                "read_verilog <<END\nmodule {WRAPPER}; {top} #({settings}) dut (); endmodule\nEND"
            ),
            format!("hierarchy -check -top {WRAPPER}"),
            format!("setattr -mod -set top 1 {WRAPPER}/dut %M"),
            format!("delete {WRAPPER}"),
        ]);
    }
    lines.extend([format!("rename -top {top}"), format!("log {READ}")]);
    lines.join("\n")
}

/// The same for slang, which knows all of SystemVerilog.
fn slang(
    design: &Verilog,
    files: &[&str],
    parameters: &BTreeMap<String, String>,
) -> Result<String, ToolError> {
    // slang passes over a parameter that does not exist.
    if let Some(name) = parameters.keys().find(|name| !design.mentions(&format!(r"\b{name}\s*="))) {
        return Err(missing_parameter(&format!("`{name}`")));
    }
    let mut settings = parameters.iter().map(|(name, value)| format!(" -G {name}={value}"));
    let mut lines = Vec::from_iter(declare_primitives(design));
    lines.push(format!(
        "read_slang --single-unit --show-parsed-files --allow-use-before-declare --ignore-timing --timescale 1ns/1ps \
         --unroll-limit 70000 --top {}{} {}",
        design.top(),
        settings.join(""),
        files.join(" ")
    ));
    Ok(lines.join("\n"))
}

/// Declares the iCE40 cells, if the design instantiates some and leaves it to the tools to know them.
fn declare_primitives(design: &Verilog) -> Option<String> {
    let uses = design.mentions(r"\bSB_[A-Z]");
    (uses && !design.mentions(r"\bmodule\s+SB_(DFF|LUT4)"))
        .then(|| format!("read_verilog -lib -nowb {PRIMITIVES}"))
}

/// Commands for a script that needs the logic inside any iCE40 cells.
pub fn open_primitives(design: &Verilog) -> String {
    let top = design.top();
    declare_primitives(design).map_or(String::new(), |_| {
        format!(
            "delete =SB_* =A:blackbox %i\nread_verilog -defer {PRIMITIVES}\nhierarchy -top {top}"
        )
    })
}

/// The files that slang read, one to a line. Yosys leaves them out of its own list.
fn files_parsed(log: &str) -> String {
    let quoted = log.lines().filter_map(|line| line.strip_prefix("Parsing include file '"));
    quoted.filter_map(|name| name.strip_suffix("'.")).join("\n")
}

fn has_slang() -> Result<bool, ToolError> {
    let entry = Key::new("yosys-commands").with_tool(Tool::Yosys)?.folder(|folder| {
        Tool::Yosys.job()?.args(["-p", "help"]).log(folder.join(LOG)).run().map(drop)
    })?;
    Ok(cache::read(&entry, LOG)?.contains("read_slang"))
}

/// Whether the run that failed got past reading the design.
fn was_read(folder: &Path) -> bool {
    cache::read(folder, LOG).is_ok_and(|log| log.lines().any(|line| line == READ))
}

fn missing_parameter(which: &str) -> ToolError {
    let message = format!("the top module does not have a parameter named {which}");
    ToolError::Failed { tool: Tool::Yosys, message }
}

/// This is what Yosys says when the parameter is a `localparam`.
fn name_missing_parameter(error: ToolError) -> ToolError {
    match error {
        ToolError::Failed { message, .. } if message.contains("Module name in defparam") => {
            missing_parameter("as in `--param`; a `localparam` cannot be set")
        }
        error => error,
    }
}

/// Adds what to do about SystemVerilog that an old Yosys cannot read.
fn with_remedy(design: &Verilog, message: String) -> String {
    let constructs = [
        ("imported packages", r"\bimport\s+\w+\s*::"),
        ("interfaces", r"\bendinterface\b"),
        ("structs", r"\b(struct|union)\b"),
        ("assignment patterns", r"'\{"),
        ("assertions with a block or a property", r"\bassert\b[^;]*\b(begin|property)\b"),
        ("`inside`", r"\binside\b"),
        ("`return`", r"\breturn\b"),
    ];
    let used = constructs.iter().filter(|(_, sign)| design.mentions(sign));
    match used.map(|(name, _)| name).join(", ") {
        used if used.is_empty() => message,
        used => format!(
            "{message}\n  this Yosys knows only part of SystemVerilog, and the design has {used}: \
             use a Yosys that has `read_slang`, such as conda-forge's, or convert it with sv2v"
        ),
    }
}

/// The hierarchical names that the run in `folder` could not follow, and took for new wires.
pub fn unresolved_names(folder: &Path) -> Result<FxHashSet<String>, ToolError> {
    let warning = pattern(r"Identifier `\\(\S+\.\S+)' is implicitly declared");
    let log = cache::read(folder, LOG)?;
    Ok(warning.captures_iter(&log).map(|found| found[1].to_owned()).collect())
}
