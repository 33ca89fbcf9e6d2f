//! One side of the `cosim` verb.

use crate::report::{Context, Outcome};
use crate::verbs::cosim::Args;

#[derive(clap::Args)]
#[group(id = "election_cosim")]
pub struct Options {}

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this is not built yet")
}
