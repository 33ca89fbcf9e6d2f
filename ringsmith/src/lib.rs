//! A hardware generator and RTL co-simulator for ring algorithms.
