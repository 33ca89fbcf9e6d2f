//! How a ring runs.

#[derive(clap::Args)]
pub struct RingRun {}
