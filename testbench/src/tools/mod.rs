//! The outside programs that Ringsmith drives, and what all of their users share.
//!
//! [`Tool`] finds a program and [`Job`] runs it. [`cache`] keeps what it made. [`Verilog`] is the
//! one form in which a design, ours or a user's, reaches a tool, and [`StatePath`] says where that
//! design keeps its state. [`yosys`] and [`ice40`] hold the Yosys scripts.

pub mod cache;
mod error;
pub mod ice40;
mod job;
mod state_path;
mod tool;
mod verilog;
pub mod yosys;

pub use error::ToolError;
pub use job::{Finished, Job};
pub use state_path::{BitRange, StatePath, StatePathError};
pub use tool::{Tool, Version};
pub use verilog::{Verilog, VerilogError};
