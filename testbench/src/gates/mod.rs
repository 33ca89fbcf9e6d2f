//! The gates layer.
