//! The limits of a proof, and which form of a design it is about.

use std::num::NonZeroU32;
use std::time::Duration;

use ringsmith_testbench::gates::Level;
use ringsmith_testbench::limits::Limits;

use super::values::positive;

/// How long a proof may take.
#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
pub struct TimeLimit {
    /// Give up on proving after this many seconds [default: 600; for `export` 300, `upsets` 60]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    timeout: Option<NonZeroU32>,
}

impl TimeLimit {
    pub fn or(&self, default: Duration) -> Duration {
        self.timeout.map_or(default, |seconds| Duration::from_secs(seconds.get().into()))
    }

    pub fn or_usual(&self) -> Duration {
        self.or(Limits::default().time)
    }
}

/// What a proof may use.
#[derive(clap::Args)]
#[command(next_help_heading = "Proof")]
pub struct LimitOptions {
    #[command(flatten)]
    time: TimeLimit,
    /// Give up on a proof that needs more than about this many GiB [default: 4]
    #[arg(long, value_name = "GIB", value_parser = positive)]
    memory: Option<NonZeroU32>,
}

impl LimitOptions {
    pub fn limits(&self, default_time: Duration) -> Limits {
        Limits {
            time: self.time.or(default_time),
            memory: self.memory.map_or(Limits::default().memory, |gib| u64::from(gib.get()) << 30),
        }
    }
}

/// Before or after synthesis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProofLevel {
    /// The Verilog as written
    Rtl,
    /// Yosys's iCE40 netlist
    Gates,
}

impl ProofLevel {
    /// `options` go to `synth_ice40`.
    pub fn with_options(self, options: &str) -> Level<'_> {
        match self {
            Self::Rtl => Level::Rtl,
            Self::Gates => Level::Gates(options),
        }
    }
}
