//! The outside programs that Ringsmith drives, and what all of their users share.
//!
//! [`Tool`] finds a program and [`Job`] runs it. [`cache`] keeps what it made. [`Verilog`] is the
//! one form in which a design, ours or a user's, reaches a tool. [`PortMap`] names that design's
//! ports, and [`StatePath`] its state. [`yosys`] and [`ice40`] hold the Yosys scripts.

pub mod cache;
mod error;
pub mod ice40;
mod job;
pub(crate) mod native;
mod ports;
mod state_path;
mod tool;
mod verilog;
pub mod yosys;

pub use error::ToolError;
pub use job::{Finished, Job};
pub use ports::{Direction, Port, PortError, PortMap, Reset};
pub(crate) use state_path::split_index;
pub use state_path::{BitRange, Members, StatePath, StatePathError};
pub use tool::{Tool, Version};
pub use verilog::{FileList, Verilog, VerilogError};
