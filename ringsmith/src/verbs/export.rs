//! The `export` verb.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use ringsmith_fpga::board::Board;
use ringsmith_fpga::export::{Block, ExportError};
use ringsmith_sim::files::OutputFolder;
use ringsmith_sim::table::Table;

use serde_json::json;

use crate::context::{Context, Outcome};
use crate::options::design::{DesignOptions, Named};
use crate::options::hardware::HardwareOptions;
use crate::options::proof::LimitOptions;

/// For all the proofs of a block: one for an arbiter, and two for a bare ring.
const DEFAULT_TIME: Duration = Duration::from_secs(300);
const DATASHEET: &str = "datasheet.md";

/// Write a ring as a block with a testbench, formal properties, a FuseSoC core file and a datasheet
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringsmith export three-bit -n 11 --arbiter --name bus_arbiter -o bus_arbiter"
)]
pub struct Args {
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The board on whose device logic cells and Fmax are measured
    #[arg(long, value_name = "B", default_value = "hx8k-breakout", value_parser = Board::named)]
    board: Board,
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let Named::Ring(_) = args.design.required()? else {
        bail!("`export` works on token rings; `gen` writes the Verilog of an election");
    };
    Block::admit(args.design.size_or_default()?)?;
    let ring = args.design.ring()?;
    let form = args.hardware.for_ring()?;
    // Better to learn of a wrong folder now than after the proofs.
    OutputFolder::open(&args.output, [DATASHEET])?;

    let limits = args.limits.limits(DEFAULT_TIME);
    let block = match Block::new(&ring, form.style, form.name.as_deref(), &args.board, limits) {
        Err(refusal @ ExportError::Refuted { .. }) => {
            return refuse(&refusal, "refuted", "`ringsmith prove` saves that run", context);
        }
        Err(refusal @ ExportError::Differs { .. }) => {
            return refuse(&refusal, "differs", "`ringsmith equiv` saves that step", context);
        }
        block => block?,
    };
    block.write(&args.output)?;

    let mut table = Table::new(["figure", "value", "evidence"]);
    for figure in &block.figures {
        table.row([&figure.name, &figure.text, &figure.evidence.to_string()]);
    }
    let top = &block.top;
    let summary = json!({
        "verdict": "exported",
        "top": top,
        "files": block.files.iter().map(|(name, _)| args.output.join(name).display().to_string()).collect::<Vec<_>>(),
        "figures": block.figures,
    });
    let datasheet = args.output.join(DATASHEET);
    let text = format!("{table}\nexported the {ring} as {top}; start with {}", datasheet.display());
    context.conclude(summary, text, &block.assumptions)?;
    Ok(Outcome::Passed)
}

fn refuse(
    refusal: &ExportError,
    verdict: &str,
    advice: &str,
    context: &Context,
) -> Result<Outcome> {
    let json = json!({ "verdict": verdict, "reason": refusal.to_string() });
    context.print(&json, format!("{refusal}\nnothing was exported; {advice}"))?;
    Ok(Outcome::Failed)
}
