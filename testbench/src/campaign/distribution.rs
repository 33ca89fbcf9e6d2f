//! Exact counts of whole numbers, which can be added up in any order.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// How often each value occurred.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Distribution {
    counts: FxHashMap<u64, u64>,
}

impl Distribution {
    /// Counts `value` another `times` times.
    #[inline]
    pub fn record(&mut self, value: u64, times: u64) {
        let count = self.counts.entry(value).or_default();
        *count = count.saturating_add(times);
    }

    /// Adds all of another's counts.
    pub fn absorb(&mut self, other: &Self) {
        for (&value, &times) in &other.counts {
            self.record(value, times);
        }
    }

    /// Each value that occurred and how often, in rising order.
    pub fn histogram(&self) -> Vec<(u64, u64)> {
        self.counts.iter().map(|(&value, &times)| (value, times)).sorted().collect()
    }

    /// The number of values counted.
    pub fn count(&self) -> u64 {
        self.counts.values().fold(0, |sum, &times| sum.saturating_add(times))
    }

    /// The mean, unless nothing was counted.
    pub fn mean(&self) -> Option<f64> {
        let sum: f64 =
            self.histogram().iter().map(|&(value, times)| value as f64 * times as f64).sum();
        (self.count() > 0).then(|| sum / self.count() as f64)
    }

    /// The least value that at least `percent` of the values do not exceed.
    pub fn percentile(&self, percent: u8) -> Option<u64> {
        let rank = (u128::from(self.count()) * u128::from(percent)).div_ceil(100);
        let mut passed = 0;
        self.histogram().into_iter().find_map(|(value, times)| {
            passed += u128::from(times);
            (passed >= rank).then_some(value)
        })
    }

    /// The largest value.
    pub fn worst(&self) -> Option<u64> {
        self.counts.keys().copied().max()
    }
}

/// Only the histogram is read back; the rest is for scripts.
#[derive(Serialize, Deserialize)]
struct Stored {
    count: u64,
    mean: Option<f64>,
    median: Option<u64>,
    p90: Option<u64>,
    p99: Option<u64>,
    worst: Option<u64>,
    histogram: Vec<(u64, u64)>,
}

impl From<Distribution> for Stored {
    fn from(values: Distribution) -> Self {
        Self {
            count: values.count(),
            mean: values.mean(),
            median: values.percentile(50),
            p90: values.percentile(90),
            p99: values.percentile(99),
            worst: values.worst(),
            histogram: values.histogram(),
        }
    }
}

impl From<Stored> for Distribution {
    fn from(stored: Stored) -> Self {
        Self { counts: stored.histogram.into_iter().collect() }
    }
}
