//! The reference model of leader elections. It runs a protocol's source, never its machine code.
//!
//! A [`Scenario`] says what to run. A [`Network`] holds its nodes and links and moves only when
//! told to, so that anything can choose the order of deliveries: seeded delays in
//! [`Scenario::run`], or real hardware. [`check`] tries every order.
//!
//! ```
//! use ringsmith_sim::election::{Protocol, Scenario};
//!
//! let scenario = Scenario::new(Protocol::named("stages")?, vec![5, 2, 9, 7]);
//! let report = scenario.run(|_time, _event| {})?;
//! assert_eq!((report.leader.unwrap().id, report.messages), (2, 16));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bound;
mod check;
mod compare;
mod error;
mod event;
mod link_fault;
mod links;
mod machine;
mod network;
mod orders;
mod protocol;
mod random_program;
mod report;
mod run;
mod scenario;
pub mod view;

pub use bound::Bound;
pub use check::{Demands, Finding, Winner, check};
pub use compare::{Comparison, compare};
pub use error::ElectionError;
pub use event::{Event, Packet, Role};
pub use link_fault::{LinkFault, LinkFaultKind};
pub use machine::Waiting;
pub use network::Network;
pub use orders::shuffled_ids;
pub use protocol::Protocol;
pub use random_program::random_source;
pub use report::{Failure, Leader, Report, StageTally};
pub use ringsmith_protocol::Port;
pub use scenario::{Action, MAX_NODES, Scenario};
