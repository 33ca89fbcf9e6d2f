//! What a [`Theorem`] says about each of `prove`'s properties.

use ringsmith_sim::ring::theorems::{Polynomial, Theorem};
use ringsmith_sim::ring::{RingModel, Scheduler};

use crate::prove::Property;

/// A property that holds for every N, of any Verilog that follows the rule.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// For a property that has a bound, one that holds. A smaller one may hold too.
    pub bound: Option<Polynomial>,
}

impl Claim {
    /// What the theorem about the rules of `ring` says of `property`, if there is one and it does.
    pub fn about(ring: &RingModel, scheduler: Scheduler, property: Property) -> Option<Self> {
        let theorem = Theorem::about(ring)?;
        let bound = match property {
            // That is how a run is defined, so equivalence alone shows them.
            Property::Control | Property::Response => None,
            // Not by the theorem, but by `check_masking`, which must have passed.
            Property::Masking => None,
            Property::Exclusion | Property::Closure | Property::Tenure | Property::Circulation => {
                None
            }
            Property::UpsetSafety if theorem.survives_an_upset => None,
            Property::Wait => Some(theorem.wait.of(ring, scheduler)),
            Property::Overtaking => Some(theorem.overtaking),
            Property::Convergence => Some(theorem.recovery.of(ring, scheduler)),
            Property::UpsetSafety | Property::Reset => return None,
            Property::Outputs | Property::Liveness | Property::Silence => return None,
        };
        Some(Self { bound })
    }
}
