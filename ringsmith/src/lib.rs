//! A hardware generator and RTL co-simulator for ring algorithms.
//!
//! Everything that the `ringsmith` command does is in the crates below, with typed errors.
//!
//! Generate an arbiter:
//!
//! ```
//! use ringsmith::hdl::ring::{Options, Ring};
//!
//! let options = Options { arbiter: true, ..Options::default() };
//! let verilog = Ring::new("three-bit", 11, None)?.verilog(&options)?;
//! assert!(verilog.contains("module three_bit_arbiter ("));
//! # Ok::<(), ringsmith::hdl::Error>(())
//! ```
//!
//! Find an exact worst case:
//!
//! ```
//! use ringsmith::sim::ring::{RingModel, Scheduler, check::check};
//!
//! let finding = check(&RingModel::new("three-bit", 6, None)?, Scheduler::Central)?;
//! assert_eq!(finding.verdict.worst_steps(), Some(46));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Check your own Verilog in a `#[test]`, over 100 runs of 1,000 steps with random faults:
//!
//! ```
//! use ringsmith::sim::ring::RingModel;
//! use ringsmith::testbench::cosim::Simulator;
//! use ringsmith::testbench::hardware::Hardware;
//! use ringsmith::testbench::tools::Verilog;
//!
//! let ring = RingModel::new("three-bit", 11, None)?.with_arbiter()?;
//! let verilog = Verilog::read("hand_arbiter", &["examples/verilog/hand_arbiter.v"], &[], &[])?;
//! let hardware = Hardware::new(&ring, verilog, Some("{field}[{i}]".parse()?));
//! Simulator::rtl(&hardware)?.exercise(100, 1000)?;
//! # Ok::<(), ringsmith::testbench::cosim::CosimError>(())
//! ```

pub use ringsmith_fpga as fpga;
pub use ringsmith_hdl as hdl;
pub use ringsmith_protocol as protocol;
pub use ringsmith_sim as sim;
pub use ringsmith_testbench as testbench;
