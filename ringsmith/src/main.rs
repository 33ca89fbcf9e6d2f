//! The `ringsmith` command.

fn main() {}
