//! Which board.

#[derive(clap::Args)]
pub struct BoardOptions {}
