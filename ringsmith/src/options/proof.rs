//! The limits of a proof.

use std::num::NonZeroU32;
use std::time::Duration;

use ringsmith_testbench::prove::Limits;

use super::values::positive;

/// What a proof may use.
#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
pub struct LimitOptions {
    /// Give up on proving after this many seconds [default: 600 for `prove`, 300 for `export`]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    timeout: Option<NonZeroU32>,
    /// Give up on a proof that needs more than about this many GiB [default: 4]
    #[arg(long, value_name = "GIB", value_parser = positive)]
    memory: Option<NonZeroU32>,
}

impl LimitOptions {
    pub fn limits(&self, default_time: Duration) -> Limits {
        Limits {
            time: self
                .timeout
                .map_or(default_time, |seconds| Duration::from_secs(seconds.get().into())),
            memory: self.memory.map_or(Limits::default().memory, |gib| u64::from(gib.get()) << 30),
        }
    }
}
