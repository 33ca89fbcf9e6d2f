//! The `doctor` verb.

use std::path::PathBuf;

use anyhow::Result;
use ringsmith_sim::table::Table;
use ringsmith_testbench::tools::{Tool, ToolError, Version, cache};
use serde::Serialize;

use crate::context::{Context, Outcome};

/// List the tools found, their versions, and how to install the rest
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith doctor
  RINGSMITH_VERILATOR=/opt/verilator/bin/verilator ringsmith doctor")]
pub struct Args {}

#[derive(Serialize)]
struct Diagnosis {
    tools: Vec<Finding>,
    cache: Option<String>,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    status: &'static str,
    version: Option<String>,
    path: Option<String>,
    needed_for: &'static str,
    variable: String,
    install: String,
    problem: Option<String>,
}

/// Listing the tools has succeeded whatever it finds, since no verb needs them all.
pub fn run(_args: &Args, context: &Context) -> Result<Outcome> {
    let diagnosis = Diagnosis { tools: Tool::ALL.map(examine).into(), cache: shown(cache::root()) };
    let mut table = Table::new(["tool", "status", "version", "path", "needed for"]);
    for tool in &diagnosis.tools {
        let [version, path] =
            [&tool.version, &tool.path].map(|text| text.as_deref().unwrap_or("-"));
        table.row([&tool.name, tool.status, version, path, tool.needed_for]);
    }
    let mut notes: Vec<String> =
        diagnosis.tools.iter().filter_map(|tool| tool.problem.clone()).collect();
    notes.push(format!(
        "A variable overrides each tool's path: {}.",
        Tool::ALL.map(Tool::variable).join(", ")
    ));
    notes.push(match &diagnosis.cache {
        Some(folder) => format!("Builds are cached in {folder}; RINGSMITH_CACHE moves them."),
        None => ToolError::NoCache.to_string(),
    });
    context
        .print(&diagnosis, format!("{}\n\n{}", table.to_string().trim_end(), notes.join("\n")))?;
    Ok(Outcome::Passed)
}

fn examine(tool: Tool) -> Finding {
    let banner = tool.banner();
    let (status, version) = match &banner {
        Ok(banner) => ("ok", banner.as_deref().and_then(Version::find)),
        Err(ToolError::TooOld { found, .. }) => ("too old", Some(found.clone())),
        Err(ToolError::Missing { .. } | ToolError::BadOverride { .. }) => ("missing", None),
        Err(_) => ("broken", None),
    };
    Finding {
        name: tool.to_string(),
        status,
        version: version.map(|version| version.to_string()),
        path: shown(tool.path()),
        needed_for: tool.needed_for(),
        variable: tool.variable(),
        install: tool.install_command(),
        problem: banner.err().map(|error| error.to_string()),
    }
}

fn shown(path: Result<PathBuf, ToolError>) -> Option<String> {
    Some(path.ok()?.display().to_string())
}
