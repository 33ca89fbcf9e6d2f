//! The election node.
