//! A thin binding that loads and drives models compiled by Verilator.
