//! How Ringsmith meets its user: typed text, files, tables, plots, waveforms and the terminal.
//!
//! Nothing here knows of rings or elections. What writes a file or drives a terminal is left out of
//! a build for WebAssembly.

pub mod assumptions;
pub mod files;
pub mod plot;
pub mod progress;
#[cfg(not(target_family = "wasm"))]
pub mod screen;
pub mod table;
pub mod terminal;
pub mod typed;
#[cfg(not(target_family = "wasm"))]
pub mod waveform;
