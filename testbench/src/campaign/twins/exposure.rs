//! What the upsets of one flip-flop did, and how sure that is.

use ringsmith_sim::statistics::{NORMAL_QUANTILE as Z, student_quantile};
use serde::{Deserialize, Serialize};

/// The counts of one flip-flop's upsets. They add up to the same total in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exposure {
    /// Upsets made.
    pub upsets: u64,
    /// Those after which an output differed from the twin's.
    pub reached: u64,
    /// Those after which the twins came to the same state again.
    pub rejoined: u64,
    /// The clocks that those took, summed.
    pub clocks: u64,
    /// The sum of their squares.
    pub squares: u64,
    /// The most that one took.
    pub worst: u64,
}

/// A sampled figure, with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The figure in the sample.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end, which one value alone does not give for a mean.
    pub high: Option<f64>,
}

impl Exposure {
    /// Counts `times` upsets from which the twins rejoined after `clocks`.
    #[inline]
    pub(super) fn rejoin(&mut self, clocks: u64, times: u64) {
        self.rejoined += times;
        self.clocks += clocks * times;
        self.squares += clocks * clocks * times;
        self.worst = self.worst.max(clocks);
    }

    /// Adds other counts. They saturate, because they may come from a damaged file.
    pub fn absorb(&mut self, other: &Self) {
        self.upsets = self.upsets.saturating_add(other.upsets);
        self.reached = self.reached.saturating_add(other.reached);
        self.rejoined = self.rejoined.saturating_add(other.rejoined);
        self.clocks = self.clocks.saturating_add(other.clocks);
        self.squares = self.squares.saturating_add(other.squares);
        self.worst = self.worst.max(other.worst);
    }

    /// The upsets after which the twins were still apart when they were last compared.
    pub fn apart(&self) -> u64 {
        self.upsets.saturating_sub(self.rejoined)
    }

    /// The share that `count` is of the upsets, with Wilson's interval.
    pub fn share(&self, count: u64) -> Option<Estimate> {
        let (n, share) = (self.upsets as f64, count as f64 / self.upsets as f64);
        let scale = 1.0 + Z * Z / n;
        let centre = (share + Z * Z / (2.0 * n)) / scale;
        let reach = Z * (share * (1.0 - share) / n + Z * Z / (4.0 * n * n)).sqrt() / scale;
        (self.upsets > 0).then(|| estimate(share, centre - reach, Some(centre + reach)))
    }

    /// The mean clocks until the twins rejoined, where they did, with Student's interval.
    pub fn mean_clocks(&self) -> Option<Estimate> {
        let (n, sum) = (self.rejoined as f64, self.clocks as f64);
        let reach = (self.rejoined > 1).then(|| {
            let variance = (self.squares as f64 - sum * sum / n).max(0.0) / (n - 1.0);
            student_quantile(self.rejoined - 1) * (variance / n).sqrt()
        });
        let mean = sum / n;
        let low = reach.map_or(1.0, |reach| (mean - reach).max(1.0));
        (self.rejoined > 0).then(|| estimate(mean, low, reach.map(|reach| mean + reach)))
    }
}

/// Six decimals survive being written as text and read again.
fn estimate(value: f64, low: f64, high: Option<f64>) -> Estimate {
    let round = |number: f64| (number.max(0.0) * 1e6).round() / 1e6;
    Estimate { value: round(value), low: round(low), high: high.map(round) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_have_their_textbook_values() {
        let mut exposure = Exposure { upsets: 10, ..Exposure::default() };
        [2, 4, 4, 4, 5, 5, 7, 9].into_iter().for_each(|clocks| exposure.rejoin(clocks, 1));
        let ends = |it: Option<Estimate>| {
            it.map(|it| format!("{:.3} {:.3} {:.3}", it.low, it.value, it.high.unwrap()))
        };
        assert_eq!(ends(exposure.share(0)).unwrap(), "0.000 0.000 0.278");
        assert_eq!(ends(exposure.share(8)).unwrap(), "0.490 0.800 0.943");
        assert_eq!(ends(exposure.mean_clocks()).unwrap(), "3.213 5.000 6.787");
    }
}
