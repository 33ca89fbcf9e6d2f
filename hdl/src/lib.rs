//! Hardware.

pub mod board;
pub mod election;
