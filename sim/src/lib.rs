//! Reference models, scenarios, exhaustive search and traces for ring algorithms.
//!
//! This crate cannot see the hardware, so the two can agree only by both being right.

#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "some is for the terminal alone"))]

pub mod bits;
pub mod election;
pub mod ring;
pub mod scenario;
pub mod statistics;

pub use ringsmith_gates as gates;
#[cfg(not(target_family = "wasm"))]
use ringsmith_io::screen;
#[cfg(not(target_family = "wasm"))]
pub use ringsmith_io::waveform;
pub use ringsmith_io::{assumptions, files, plot, progress, table, terminal, typed};
pub use ringsmith_rules as rules;
