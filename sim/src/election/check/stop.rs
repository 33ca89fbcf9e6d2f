//! Why the search of a ring ends early.

use ringsmith_protocol::Position;

use crate::election::{ElectionError, Failure};

/// The reason is boxed to keep the common results small.
pub(super) struct Stop(pub Box<Reason>);

pub(super) enum Reason {
    Fails(Failure),
    Computes(Misuse),
    Refused(ElectionError),
}

/// Marked words were used as numbers here.
pub(super) struct Misuse {
    pub marks: u32,
    pub position: Position,
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self(Box::new(Reason::Fails(failure)))
    }
}

impl From<Misuse> for Stop {
    fn from(misuse: Misuse) -> Self {
        Self(Box::new(Reason::Computes(misuse)))
    }
}

impl From<ElectionError> for Stop {
    fn from(error: ElectionError) -> Self {
        Self(Box::new(Reason::Refused(error)))
    }
}
