//! The user's own Verilog.

#[derive(clap::Args)]
pub struct RtlOptions {}
