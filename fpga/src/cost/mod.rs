//! The cost layer.
