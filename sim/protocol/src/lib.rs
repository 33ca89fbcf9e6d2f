//! The language in which election protocols are written.

mod program;

pub use program::*;
