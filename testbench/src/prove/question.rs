//! Which properties a ring is proved to have, and on what terms.

use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_sim::ring::{Algorithm, Goal, RingModel, Scheduler};

use super::Property;
use super::subject::ports_show_legality;

/// What to prove.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question {
    /// Who moves in a bare ring. An arbiter is always proved for any requests.
    pub scheduler: Scheduler,
    /// Whether to find a bare ring's longest wait for the token, which is slow for a large one.
    /// An arbiter's is always found.
    pub with_wait: bool,
}

impl Question {
    /// The properties of `ring`, cheapest first. Each may rely on those before it.
    pub fn properties(self, ring: &RingModel) -> Vec<Property> {
        let (arbiter, Algorithm { legal, goal, coins, .. }) = (ring.is_arbiter(), ring.algorithm());
        let paced_by_go = !arbiter && self.scheduler.lets_cells_wait();
        let by_flip_flops = !ports_show_legality(ring);
        // Other arbiters promise only to recover.
        let promises_upset_safety = Theorem::about(ring).is_some_and(|it| it.survives_an_upset);
        let candidates = [
            (Property::Control, paced_by_go),
            (Property::Response, paced_by_go),
            (Property::Exclusion, by_flip_flops && legal.is_one_token),
            (Property::Outputs, by_flip_flops && !arbiter && ring.output_bits() > 0),
            // `legal always` is closed by its definition.
            (Property::Closure, !legal.always),
            (Property::Tenure, arbiter),
            (Property::Circulation, !arbiter && *goal == Goal::Circulates),
            (Property::Liveness, *goal == Goal::Live),
            (Property::Silence, *goal == Goal::Silent),
            (Property::UpsetSafety, arbiter && promises_upset_safety),
            (
                Property::Wait,
                arbiter || self.with_wait && *goal == Goal::Circulates && coins.is_empty(),
            ),
            (Property::Overtaking, arbiter && coins.is_empty()),
            (Property::Convergence, true),
        ];
        candidates.into_iter().filter_map(|(property, asked)| asked.then_some(property)).collect()
    }

    /// What a verdict on it takes for granted about any Verilog of `ring`.
    pub(super) fn assumptions(self, ring: &RingModel) -> Assumptions {
        let mut notes = Assumptions::default();
        notes.add(self.about_the_inputs(ring));
        if !ring.algorithm().coins.is_empty() {
            notes.add("each coin falls both ways with some probability, and the scheduler picks before it does");
        }
        if ring.has_own_clocks() {
            notes.add("flip-flops are ideal: there is no metastability and no skew");
        }
        notes.add("this is the Verilog before synthesis, and says nothing of another N");
        notes.add("whether the Verilog follows the rule is left to `equiv`");
        notes
    }

    /// What it takes for granted about `go` or `req`.
    fn about_the_inputs(self, ring: &RingModel) -> String {
        let driver = ring.driver(self.scheduler);
        let together = if ring.has_own_clocks() { ", and all clocks ticked together" } else { "" };
        match driver.scheduler() {
            None => driver.fairness().unwrap_or_default().into(),
            Some(Scheduler::Synchronous) => {
                format!("`go` was tied high{together}, as the synchronous scheduler has it")
            }
            Some(Scheduler::Central) => {
                "under the central scheduler, only one cell moves at a time".into()
            }
            Some(Scheduler::Distributed) => {
                "clocks in which no enabled cell gets `go` do not count".into()
            }
        }
    }
}
