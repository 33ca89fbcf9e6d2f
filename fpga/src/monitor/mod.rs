//! The monitor layer.
