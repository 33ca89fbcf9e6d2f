//! The `check` verb.

mod args;
mod chance;
mod election;
mod entries;
mod mark;
mod marks;
mod ring;

use anyhow::Result;

pub use self::args::Args;
use self::args::{ElectionOptions, RingOptions};
use crate::context::{Context, Outcome};
use crate::options::design::Named;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if let Some(entries) = entries::entries(context)? {
        marks::run(&entries, args, context)
    } else if let Named::Ring(_) = args.design.required()? {
        context.refuse_election_options::<ElectionOptions>()?;
        ring::run(args, context)
    } else {
        context.refuse_ring_options::<RingOptions>()?;
        election::run(args, context)
    }
}
