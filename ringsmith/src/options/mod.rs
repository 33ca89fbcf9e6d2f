//! Groups of options that several verbs share.

mod additions;
pub mod board;
pub mod design;
pub mod election_run;
pub mod hardware;
pub mod init;
mod params;
pub mod proof;
pub mod question;
pub mod results;
pub mod ring_run;
pub mod rtl;
pub mod run;
pub mod sampling;
pub mod scheduler;
pub mod sharing;
pub mod values;
