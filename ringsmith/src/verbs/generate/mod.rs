//! The `gen` verb.

mod election;

use std::path::PathBuf;

use anyhow::Result;

use super::ELECTIONS_ONLY;
use crate::options::design::{DesignOptions, HardwareOptions, Named};
use crate::report::{Context, Outcome};

/// Write a design as Verilog
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringsmith gen three-bit -n 11 --arbiter --name bus_arbiter -o bus_arbiter.v"
)]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    #[command(flatten)]
    pub hardware: HardwareOptions,
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub election: election::Options,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let Named::Ring(name) = args.design.required()? else {
        return election::run(args, context);
    };
    context.refuse::<election::Options>(ELECTIONS_ONLY)?;
    let ring = args.design.ring(name)?;
    ring.ensure_enough_states()?;
    let options = args.hardware.for_ring(args.design.arbiter)?;
    deliver(args, context, &ring.top_name(&options), &ring.verilog(&options)?)
}

/// Hands `text`, which holds the module `top`, to wherever the user asked for it.
pub fn deliver(args: &Args, context: &Context, top: &str, text: &str) -> Result<Outcome> {
    match &args.output {
        Some(path) => {
            ringsmith_sim::files::write(path, text)?;
            let summary = format!("wrote module {top} to {}", path.display());
            context.print(&serde_json::json!({ "top": top, "file": path }), summary)?;
        }
        None => context.print(&serde_json::json!({ "top": top, "verilog": text }), text)?,
    }
    Ok(Outcome::Passed)
}
