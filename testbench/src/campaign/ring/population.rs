//! The scenarios of a ring's campaign: where each starts, and when it is upset.

use ringsmith_sim::ring::{RingModel, Scheduler, State, StateBit};

use super::every_upset::EveryUpset;
use crate::campaign::Starts;
use crate::campaign::plan::GROUP;

pub(super) enum Origin {
    Random { upsets: u64 },
    PowerOn,
    EveryUpset(EveryUpset),
}

/// A flip-flop that can be upset.
#[derive(Clone, Copy)]
pub(super) enum Place {
    State(StateBit),
    /// One of the circuit's flip-flops off the state path.
    Hidden(usize),
}

pub(super) struct Population {
    pub ring: RingModel,
    /// `None` makes every input and clock random. The ring then need not stay legal.
    pub scheduler: Option<Scheduler>,
    /// Those on the state path come first.
    pub flip_flops: Vec<Place>,
    /// The names of those off it.
    pub hidden: Vec<String>,
    pub origin: Origin,
    /// Takes the place of random starts.
    pub start: Option<State>,
    pub steps: u64,
    pub seed: u64,
    pub recover_within: Option<u64>,
}

impl Population {
    /// Whether every `go` is high, and every clock ticks, in every step.
    pub fn has_fixed_inputs(&self) -> bool {
        self.scheduler.is_some_and(|scheduler| self.ring.driver(scheduler).ties_go_high())
    }

    /// Whether the start decides the whole run, but for upsets.
    pub fn is_deterministic(&self) -> bool {
        self.has_fixed_inputs() && self.ring.algorithm().coins.is_empty()
    }

    /// Other scenarios of the same hardware, which no scheduler constrains.
    pub fn with_free_inputs(&self) -> Self {
        let origin = match self.origin {
            Origin::PowerOn => Origin::PowerOn,
            Origin::Random { upsets } => Origin::Random { upsets: upsets.min(1) },
            Origin::EveryUpset(_) => Origin::Random { upsets: 1 },
        };
        Self {
            ring: self.ring.clone(),
            scheduler: None,
            flip_flops: self.flip_flops.clone(),
            hidden: self.hidden.clone(),
            origin,
            start: None,
            steps: self.steps,
            seed: !self.seed,
            recover_within: None,
        }
    }

    pub fn starts(&self) -> Starts {
        match &self.origin {
            &Origin::Random { upsets } if self.start.is_some() => Starts::Given { upsets },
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
