//! What quick searches or a theorem show about a ring, which is all that a header may claim for it.

use itertools::Itertools;

use super::check::{Measure, chance, search};
use super::theorems::Theorem;
use super::{Goal, RingModel, Scheduler};

/// The most flip-flops in a ring that is searched for its own sake, and in one that stands in for it.
const OWN_BITS: usize = 18;
const STAND_IN_BITS: usize = 16;
/// The largest size that is tried as a stand-in.
const STAND_IN_CELLS: usize = 7;
/// Bounds each search to some milliseconds, alike on every machine.
const MEMORY: u64 = 4 << 20;

/// Exhaustive searches of a ring if it is small, and otherwise of the same file at small sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    /// Each size that was searched, with the schedulers under which it stabilizes.
    sizes: Vec<(usize, Vec<Scheduler>)>,
}

impl Shown {
    pub(super) fn of(ring: &RingModel) -> Self {
        let bits = |ring: &RingModel| ring.n() * ring.planes();
        let own = (bits(ring) <= OWN_BITS).then(|| stabilizing(ring)).flatten();
        let stand_ins = || {
            let smaller =
                (2..ring.n().min(STAND_IN_CELLS + 1)).filter_map(|n| ring.resized(n).ok());
            let smaller = smaller.filter(|it| it.algorithm().unmet_assumption.is_none());
            smaller
                .take_while(|it| bits(it) <= STAND_IN_BITS)
                .map_while(|it| stabilizing(&it))
                .collect()
        };
        Self { sizes: own.map_or_else(stand_ins, |own| vec![own]) }
    }

    /// A size at which it does not stabilize under `scheduler`.
    pub fn failure_under(&self, scheduler: Scheduler) -> Option<usize> {
        self.sizes.iter().find(|(_, passed)| !passed.contains(&scheduler)).map(|&(n, _)| n)
    }

    /// All that, in a few sentences about the hardware of `ring`.
    pub fn describe(&self, ring: &RingModel) -> String {
        let algorithm = ring.algorithm();
        if let Some(assumption) = &algorithm.unmet_assumption {
            return format!("Without `{assumption}` it need not stabilize.");
        }
        let Some(&(largest, _)) = self.sizes.last() else {
            return "Nothing is claimed about its recovery, which `ringsmith prove` can decide."
                .into();
        };
        let end = match algorithm.goal {
            Goal::Circulates if algorithm.legal.is_one_token => "one circulating token",
            Goal::Silent => "a legal state in which no cell moves",
            _ => "the legal states",
        };
        let surely = if algorithm.coins.is_empty() { "" } else { " with probability 1" };
        let recovers =
            format!("from any contents of its flip-flops the ring settles{surely} to {end}");
        let [synchronous, central, distributed] =
            [Scheduler::Synchronous, Scheduler::Central, Scheduler::Distributed]
                .map(|it| self.failure_under(it));
        let finding = match (synchronous, central, distributed) {
            (.., None) => format!("{recovers}, as long as `go` lets enabled cells move"),
            (None, None, _) => format!(
                "{recovers}, if all cells move together or one at a time, but not under any `go`"
            ),
            (None, ..) => format!("{recovers}, but only with every bit of `go` high"),
            (_, None, _) => format!("{recovers}, but only if `go` lets one cell move at a time"),
            (Some(n), Some(_), _) if largest != ring.n() => {
                return format!(
                    "An exhaustive search shows that with N = {n} it does not stabilize. Nothing is claimed for this N."
                );
            }
            _ => "it does not stabilize".into(),
        };
        if largest == ring.n() {
            return format!("An exhaustive search shows that {finding}.");
        }
        if let Some(Theorem { recovery, .. }) = Theorem::about(ring) {
            let [clocks, steps] = [recovery.go_high, recovery.any_go].map(|it| it.at(ring.n()));
            return format!(
                "A theorem for every N, checked by Coq, shows that {finding}. That takes at most \
                 {clocks} clocks if they all do, and otherwise at most {steps} in which any does."
            );
        }
        let sizes = self.sizes.iter().map(|(n, _)| n).join(", ");
        format!(
            "Exhaustive searches with N = {sizes} show that {finding}. That is not shown for this N, \
             which `ringsmith prove` can decide."
        )
    }
}

fn stabilizing(ring: &RingModel) -> Option<(usize, Vec<Scheduler>)> {
    let passes = |scheduler| {
        let verdict = match ring.algorithm().coins[..] {
            [] => search(ring, scheduler, Measure::Steps, MEMORY).map(|finding| finding.verdict),
            _ => chance::decide(ring, scheduler, MEMORY),
        };
        Some(verdict.ok()?.stabilizes())
    };
    // Every run of the others is a run of this one.
    if passes(Scheduler::Distributed)? {
        return Some((ring.n(), Scheduler::ALL.into()));
    }
    let mut passed = Vec::new();
    for scheduler in Scheduler::ALL.into_iter().filter(|&it| it != Scheduler::Distributed) {
        passed.extend(passes(scheduler)?.then_some(scheduler));
    }
    Some((ring.n(), passed))
}
