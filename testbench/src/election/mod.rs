//! The election layer.
