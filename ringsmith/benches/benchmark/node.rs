//! Benchmarks.

use crate::harness::Bench;

pub fn run(_bench: &mut Bench) {}
