//! How an election runs.

#[derive(clap::Args)]
pub struct ElectionRun {}
