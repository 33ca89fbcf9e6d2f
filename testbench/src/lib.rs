//! Co-simulation, campaigns and proofs of ring hardware against its reference model.

mod bdd;
pub mod campaign;
pub mod cosim;
pub mod election;
pub mod equiv;
pub mod gates;
pub mod hardware;
pub mod invent;
pub mod limits;
mod pattern;
pub mod prove;
pub mod sat;
pub mod tools;
pub mod upsets;
pub mod verilator;
