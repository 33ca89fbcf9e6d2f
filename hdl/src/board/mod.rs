//! Board designs.
