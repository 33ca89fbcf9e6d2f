//! The campaign layer.
