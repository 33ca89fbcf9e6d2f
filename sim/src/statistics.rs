//! The quantiles behind every 95% confidence interval.

/// The 97.5% quantile of the normal distribution.
pub const NORMAL_QUANTILE: f64 = 1.959_964;

/// The 97.5% quantile of Student's t, to three decimals, for one degree of freedom or more.
pub fn student_quantile(freedom: u64) -> f64 {
    const FIRST: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    /// Fisher's series in the inverse of the degrees of freedom, highest power first.
    const SERIES: [f64; 5] = [1.5895, 2.5558, 2.8225, 2.3723, NORMAL_QUANTILE];
    let series = || SERIES.iter().fold(0.0, |sum, term| sum / freedom as f64 + term);
    FIRST.get(freedom as usize - 1).copied().unwrap_or_else(series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_meets_the_tables() {
        for (freedom, tabled) in [(5, 2.571), (10, 2.228), (30, 2.042), (120, 1.980)] {
            assert!((student_quantile(freedom) - tabled).abs() < 0.001, "{freedom}");
        }
    }
}
