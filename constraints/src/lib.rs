//! Pin files for the boards that Ringsmith supports.
