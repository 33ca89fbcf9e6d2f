//! The tools layer.
