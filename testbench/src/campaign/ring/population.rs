//! The scenarios of a ring's campaign: where each starts, and when it is upset.

use ringsmith_sim::ring::{RingModel, StateBit};

use super::every_upset::EveryUpset;
use crate::campaign::Starts;

/// Scenarios come in groups of this many, which share a machine word and a random generator.
pub(super) const GROUP: u64 = 64;

pub(super) enum Origin {
    Random { upsets: u64 },
    PowerOn,
    EveryUpset(EveryUpset),
}

pub(super) struct Population {
    pub ring: RingModel,
    pub flip_flops: Vec<StateBit>,
    pub origin: Origin,
    pub steps: u64,
    pub seed: u64,
}

impl Population {
    pub fn starts(&self) -> Starts {
        match &self.origin {
            &Origin::Random { upsets } => Starts::Random { upsets },
            Origin::PowerOn => Starts::PowerOn,
            Origin::EveryUpset(all) => Starts::EveryUpset { legal_states: all.legal_states() },
        }
    }

    /// The step before which a group's upset number `index` falls, if it has so many.
    ///
    /// They are spread over the middle half of the run, which leaves a quarter for the recovery
    /// from the start and a quarter for that from the last upset.
    pub fn upset_step(&self, index: u64) -> Option<u64> {
        let Origin::Random { upsets } = self.origin else { return None };
        (index < upsets * GROUP)
            .then(|| self.steps / 4 + index * (self.steps / 2) / (upsets * GROUP))
    }
}
