//! The `campaign` verb.

use crate::report::{Context, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("`campaign` is not built yet")
}
