//! The prove layer.
