//! Co-simulation of very many scenarios, on one machine or on many.
//!
//! A [`RingCampaign`] widens a ring's Verilog, so that each bit of a vector register carries one
//! scenario, and runs it beside the reference model in the same form. What cannot be widened,
//! such as an [`ElectionCampaign`], runs one scenario at a time.
//!
//! A [`TwinCampaign`] upsets any block in the same kernel, beside a twin in place of a model.
//!
//! Any [`Campaign`] can be run in [`Shard`]s, here or through [`slurm`],
//! and [`Results::merge`] joins them into exactly what the whole would give.

mod assumptions;
mod distribution;
mod election;
mod error;
mod kernel;
mod plan;
mod report;
mod results;
mod ring;
pub mod slurm;
mod tally;
mod twins;
mod workers;

pub use distribution::Distribution;
pub use election::{ElectionCampaign, ElectionSettings};
pub use error::CampaignError;
pub use plan::{Kind, Plan, Shard, Starts};
pub use results::{ExactWorst, Failure, MergeError, Results};
pub use ring::{RingCampaign, RingSettings, Upsets, Width};
pub use tally::{Cause, Further, Recovery, Tally};
pub use twins::{Estimate, Exposure, RecordedInputs, TwinCampaign, TwinSettings};

/// A campaign that is ready to run.
pub trait Campaign {
    /// What decides its result.
    fn plan(&self) -> &Plan;

    /// Runs one share of it on rayon's threads. A failing scenario is no error, but a result.
    fn run(&self, shard: Shard) -> Result<Results, CampaignError>;
}
