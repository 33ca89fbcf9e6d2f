//! One side of the `sim` verb.

use crate::report::{Context, Outcome};
use crate::verbs::sim::Args;

#[derive(clap::Args)]
#[group(id = "election_sim")]
pub struct Options {}

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this is not built yet")
}
