//! The language in which Ringsmith's election protocols are written.
