//! The flow layer.
