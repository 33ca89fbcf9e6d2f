//! The tool layer, the Verilator binding and ring co-simulation.

mod binding;
mod faults;
mod gates;
mod rings;
mod tools;

use ringsmith_sim::ring::RingModel;

fn ring(design: &str, n: usize) -> RingModel {
    RingModel::new(design, n, None).unwrap()
}

/// Replaces the one place in `text` that reads `from`.
#[track_caller]
fn edit(text: &str, from: &str, to: &str) -> String {
    assert_eq!(text.matches(from).count(), 1, "`{from}` in\n{text}");
    text.replace(from, to)
}
