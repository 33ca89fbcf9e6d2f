//! The tool layer, the Verilator binding and ring co-simulation.

mod binding;
mod tools;
