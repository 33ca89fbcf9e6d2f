//! Readers for the kinds of value that several options take.

use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use ringsmith_sim::typed;

/// Several values typed as one argument.
#[derive(Clone)]
pub struct List<T>(pub Vec<T>);

/// Reads a list of numbers.
pub fn list<T: TryFrom<u64>>(text: &str) -> Result<List<T>> {
    Ok(List(typed::numbers(text)?))
}

/// Reads a number that is not zero.
pub fn positive(text: &str) -> Result<NonZeroU32> {
    NonZeroU32::new(typed::number(text)?).context("it must be at least 1")
}

/// Reads a time in seconds.
pub fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or(anyhow!("write from 0.001 to 1e6 seconds, such as 2.5"))
}

/// The two sides of a value of `option` that should have the `form` `NAME=VALUE`.
pub fn setting<'a>(option: &str, form: &str, text: &'a str) -> Result<(&'a str, &'a str)> {
    let sides = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    let sides = sides.filter(|(name, value)| !name.is_empty() && !value.is_empty());
    sides.with_context(|| format!("`{option}` takes {form}, not `{text}`"))
}

/// Reads a baud rate.
pub fn baud(text: &str) -> Result<u32> {
    let baud = typed::number(text)?;
    ensure!((50..=12_000_000).contains(&baud), "a baud rate is from 50 to 12000000");
    Ok(baud)
}
