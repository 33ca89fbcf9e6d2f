//! The request and grant wrapper around a ring.
//!
//! A cell that grants is kept from moving, so it keeps the token. A new grant also needs the cell
//! to be enabled, which is why the spare tokens of one flipped bit are never granted together.

use super::rules::Reaction;
use super::{Field, Lanes};

/// The wrapper's own flip-flop, which holds the last clock's grant.
pub(super) const GRANTED: Field = Field::bit("granted");

#[inline(always)]
pub(super) fn grant<L: Lanes>(request: L, granted: L, ring: &Reaction<L>) -> L {
    request & ring.token & (ring.enabled | granted)
}
