//! The ways in which running a tool can go wrong.

use std::time::Duration;

use indicatif::HumanBytes;
use ringsmith_sim::files::FileError;

use super::{Tool, Version};

/// Why a tool gave no result.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// The program is not on the search path.
    #[error("{tool} was not found: install it (`{}`), or set {} to its path", .tool.install_command(), .tool.variable())]
    Missing {
        /// The program.
        tool: Tool,
    },
    /// The tool's environment variable names no program.
    #[error("{tool} was not found: {} is `{value}`, which is not a program", .tool.variable())]
    BadOverride {
        /// The program.
        tool: Tool,
        /// What the variable holds.
        value: String,
    },
    /// The installed version lacks something that Ringsmith relies on.
    #[error("{tool} {found} is too old: install {needed} or later, or set {} to a newer one", .tool.variable())]
    TooOld {
        /// The program.
        tool: Tool,
        /// The installed version.
        found: Version,
        /// The oldest version that works.
        needed: Version,
    },
    /// The tool ran and reported an error.
    #[error("{tool} failed: {message}")]
    Failed {
        /// The program.
        tool: Tool,
        /// The lines of its output that give the cause.
        message: String,
    },
    /// The tool was stopped at its time limit.
    #[error("{tool} did not finish within {limit:.0?}")]
    TimedOut {
        /// The program.
        tool: Tool,
        /// The time it was given.
        limit: Duration,
    },
    /// The tool was stopped at its memory limit.
    #[error("{tool} outgrew its {} of memory; look for a loop in the Verilog that never ends", HumanBytes(*limit))]
    OutOfMemory {
        /// The program.
        tool: Tool,
        /// The bytes it was given.
        limit: u64,
    },
    /// Ctrl-C stopped the work.
    #[error("interrupted")]
    Interrupted,
    /// There is nowhere to keep builds.
    #[error("this user has no cache folder: set RINGSMITH_CACHE to a folder for builds")]
    NoCache,
    /// A compiled design could not be loaded or run.
    #[error(transparent)]
    Model(#[from] verilator_sys::Error),
    /// A file or folder could not be used.
    #[error(transparent)]
    File(#[from] FileError),
}
