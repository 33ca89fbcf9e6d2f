//! Co-simulation, campaigns and proofs of ring hardware against its reference model.
