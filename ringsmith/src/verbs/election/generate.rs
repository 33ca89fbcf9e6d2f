//! One side of the `generate` verb.

use crate::report::{Context, Outcome};
use crate::verbs::generate::Args;

#[derive(clap::Args)]
#[group(id = "election_generate")]
pub struct Options {}

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this is not built yet")
}
