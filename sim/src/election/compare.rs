//! The cost of protocols over a range of sizes, on random and on adversarial orders of IDs.

use rayon::prelude::*;

use super::{Bound, ElectionError, Failure, Protocol, Scenario, orders, shuffled_ids};
use crate::progress::Progress;
use crate::statistics::student_quantile;

/// The quadratic protocols take minutes at this size.
const MAX_COMPARED_NODES: usize = 16_384;

/// One protocol at one size, with every node initiating. All but the bound is sampled.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Comparison {
    /// The protocol's name.
    pub design: String,
    /// The number of nodes.
    pub n: usize,
    /// The mean of the messages over the random orders.
    pub random_mean: f64,
    /// Half the width of that mean's 95% confidence interval, given two samples or more.
    pub random_mean_error: Option<f64>,
    /// The mean of the bits over the random orders.
    pub random_mean_bits: f64,
    /// The most messages on any order: those built to be hard, or the random ones.
    pub adversarial: u64,
    /// The textbook's bound, where one is known.
    pub bound: Option<Bound>,
    /// What went wrong, if any of these elections failed.
    pub failure: Option<Failure>,
}

/// Runs each protocol at each size, on the same `samples` random orders.
pub fn compare(
    protocols: &[Protocol],
    sizes: &[usize],
    samples: u32,
    seed: u64,
) -> Result<Vec<Comparison>, ElectionError> {
    for &n in sizes {
        ElectionError::check_size("a comparison", n, MAX_COMPARED_NODES)?;
    }
    let jobs: Vec<_> = itertools::iproduct!(protocols, sizes).collect();
    let progress = Progress::new("comparing", Some(jobs.iter().map(|job| *job.1 as u64).sum()));
    let measure = |&(protocol, &n): &(&Protocol, &usize)| {
        measure(protocol, n, samples, seed).inspect(|_| progress.advance(n as u64))
    };
    jobs.par_iter().with_max_len(1).map(measure).collect()
}

fn measure(
    protocol: &Protocol,
    n: usize,
    samples: u32,
    seed: u64,
) -> Result<Comparison, ElectionError> {
    let mut failure = None;
    let mut cost = |ids, seed| -> Result<_, ElectionError> {
        let report = Scenario { seed, ..Scenario::new(protocol.clone(), ids) }.run(|_, _| {})?;
        failure = failure.take().or(report.leader.err());
        Ok((report.messages, report.bits))
    };
    let (mut total_messages, mut total_bits, mut adversarial) = (0, 0, 0);
    let mut counts = Vec::new();
    for sample in 0..samples {
        let seed = seed.wrapping_add(sample.into());
        let (messages, bits) = cost(shuffled_ids(n, seed)?, seed)?;
        total_messages += messages;
        total_bits += bits;
        counts.push(messages as f64);
        adversarial = adversarial.max(messages);
    }
    for ids in orders::adversarial(n) {
        adversarial = adversarial.max(cost(ids, seed)?.0);
    }
    Ok(Comparison {
        design: protocol.name().into(),
        n,
        random_mean: total_messages as f64 / f64::from(samples),
        random_mean_error: error_of_mean(&counts),
        random_mean_bits: total_bits as f64 / f64::from(samples),
        adversarial,
        bound: Bound::of(protocol, n, n),
        failure,
    })
}

/// Half the width of the 95% confidence interval of the samples' mean, by Student's t.
fn error_of_mean(samples: &[f64]) -> Option<f64> {
    let freedom = samples.len().checked_sub(1).filter(|&freedom| freedom > 0)?;
    let count = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let variance =
        samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / (count - 1.0);
    Some(student_quantile(freedom as u64) * (variance / count).sqrt())
}
