//! One row of the marks.

use ringsmith_sim::assumptions::Assumptions;
use serde::Serialize;

/// What one design's searches came to.
#[derive(Default, Serialize)]
pub struct Mark {
    pub verdict: String,
    pub passed: bool,
    /// The size at which it fails, or else the largest.
    pub n: Option<usize>,
    pub worst_messages: Option<u64>,
    pub worst_steps: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_steps: Option<f64>,
    /// Why it fails, or could not be checked.
    pub reason: Option<String>,
    pub assumptions: Assumptions,
}
