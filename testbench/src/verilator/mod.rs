//! The verilator layer.
