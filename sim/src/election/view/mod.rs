//! Ways to look at an election.
