//! Why a proof gave no verdict.

use super::{Findings, MAX_CELLS, MAX_FLIP_FLOPS, Property};
use crate::gates::GatesError;
use crate::limits::Stop;

/// Why a design was neither proved nor refuted.
#[derive(Debug, thiserror::Error)]
pub enum ProveError {
    /// The Verilog cannot be read as the gates of this ring.
    #[error(transparent)]
    Gates(#[from] GatesError),
    /// The ring has more than [`MAX_CELLS`] cells.
    #[error(
        "a proof covers at most {MAX_CELLS} cells, not {0}; a campaign can sample larger rings"
    )]
    TooManyCells(usize),
    /// The outputs depend on more than [`MAX_FLIP_FLOPS`] flip-flops.
    #[error("a proof covers at most {MAX_FLIP_FLOPS} flip-flops, and this design has {0}")]
    TooManyFlipFlops(usize),
    /// The ports do not show every token.
    #[error("the ports of a {0} do not show which states are legal: give its `--state-path`")]
    NeedsStatePath(String),
    /// Nothing says which flip-flops are copies of each other.
    #[error("`--protect` needs `--state-path`, to find the copies; `ringsmith upsets` needs none")]
    NeedsCopies,
    /// A limit was reached.
    #[error("{stop} before {property} was decided, so the design is neither proved nor refuted")]
    Undecided {
        /// The property that was being worked on.
        property: Property,
        /// The limit.
        stop: Stop,
        /// The properties before it, which are all proved.
        findings: Findings,
    },
}
