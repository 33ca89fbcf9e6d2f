//! Reference models, scenarios, exhaustive search and traces for ring algorithms.
