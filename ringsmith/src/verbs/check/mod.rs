//! The `check` verb.

mod election;
mod ring;

use std::path::PathBuf;

use anyhow::Result;

use super::{ELECTIONS_ONLY, RINGS_ONLY};
use crate::options::design::{DesignOptions, Named};
use crate::report::{Context, Outcome};

/// Search every start and every schedule of the model, for the exact worst case
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith check three-bit -n 2..6 --scheduler central
  ringsmith check stages -n 4")]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    pub csv: bool,
    /// Save the worst run, or the one that fails, as a scenario
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub save_scenario: Option<PathBuf>,
    #[command(flatten)]
    pub ring: ring::Options,
    #[command(flatten)]
    pub election: election::Options,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Named::Ring(_) = args.design.required()? {
        context.refuse::<election::Options>(ELECTIONS_ONLY)?;
        ring::run(args, context)
    } else {
        context.refuse::<ring::Options>(RINGS_ONLY)?;
        election::run(args, context)
    }
}
