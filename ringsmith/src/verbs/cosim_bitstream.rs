//! One side of the `cosim` verb.

use crate::report::{Context, Outcome};
use crate::verbs::cosim::Args;

pub fn run(_args: &Args, _context: &Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this is not built yet")
}
