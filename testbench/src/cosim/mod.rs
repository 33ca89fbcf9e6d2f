//! The cosim layer.
