//! Where a campaign's results go.

use std::path::PathBuf;

/// Where results go, besides standard output.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ResultOptions {
    /// Also write the results as JSON, which `merge` reads
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Where to save the first failing scenario [default: mismatch-DIGEST.json]
    #[arg(long, value_name = "FILE")]
    pub save_scenario: Option<PathBuf>,
}
