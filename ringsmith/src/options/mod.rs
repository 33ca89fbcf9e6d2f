//! Groups of options that several verbs share.

pub mod board;
pub mod design;
pub mod election_run;
pub mod ring_run;
pub mod rtl;
pub mod run;
