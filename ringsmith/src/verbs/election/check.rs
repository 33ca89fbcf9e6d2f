//! One side of the `check` verb.

use crate::report::{Context, Outcome};
use crate::verbs::check::Args;

#[derive(clap::Args)]
#[group(id = "election_check")]
pub struct Options {}

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this is not built yet")
}
