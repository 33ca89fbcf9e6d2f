//! Reference model of the leader elections.
