//! Reference models of the token rings.
