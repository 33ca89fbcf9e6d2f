//! `sim` and `check` of token rings, through the binary.

mod check;
mod live;
mod sim;
#[path = "../support/mod.rs"]
mod support;
