//! A hardware generator and RTL co-simulator for ring algorithms.

pub use ringsmith_fpga as fpga;
pub use ringsmith_hdl as hdl;
pub use ringsmith_protocol as protocol;
pub use ringsmith_sim as sim;
pub use ringsmith_testbench as testbench;
