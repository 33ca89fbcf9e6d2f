//! The `completions` verb.

use anyhow::Result;

use clap_complete::Shell;
use serde_json::json;

use crate::context::{Context, Outcome};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringsmith completions bash")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut context.command.clone(), "ringsmith", &mut script);
    let script = String::from_utf8(script)?;
    context.print_verbatim(&json!({ "script": script }), &script)?;
    Ok(Outcome::Passed)
}
