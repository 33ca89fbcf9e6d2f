//! What a campaign counts. Tallies add up to the same total in any order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Distribution, Exposure};

/// What a ring had to recover from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The state that the scenario started in.
    Start,
    /// One flipped flip-flop in a legal state.
    SingleUpset,
    /// Two at once.
    DoubleUpset,
}

impl Cause {
    pub(super) const ALL: [Self; 3] = [Self::Start, Self::SingleUpset, Self::DoubleUpset];
}

/// The recoveries from one [`Cause`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recovery {
    /// The steps to a legal state, less those in which an arbiter held a grant.
    #[serde(flatten)]
    pub times: Distribution,
    /// Those that were still under way when their scenario ended. They are not in `times`.
    pub unrecovered: u64,
    /// Those during which an arbiter granted two requests at once.
    pub double_grants: u64,
}

/// Runs beyond the campaign's own scenarios, for what those do not try. They are in no other count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Further {
    /// Runs made.
    pub scenarios: u64,
    /// Steps compared.
    pub steps: u64,
    /// Runs in which hardware and model differed.
    pub mismatches: u64,
}

impl Further {
    pub(super) fn absorb(&mut self, other: Self) {
        add(&mut self.scenarios, other.scenarios);
        add(&mut self.steps, other.steps);
        add(&mut self.mismatches, other.mismatches);
    }
}

/// The counts of some scenarios.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Scenarios run.
    pub scenarios: u64,
    /// Steps compared, summed over the scenarios. For an election, clocks.
    pub steps: u64,
    /// Scenarios in which hardware and model differed. A scenario ends there.
    pub mismatches: u64,
    /// Scenarios in which both broke a safety property: a ring left its legal states by itself,
    /// or an election did not end with one leader known to all.
    pub violations: u64,
    /// Scenarios that ended early because no cell could move.
    pub stuck: u64,
    /// Scenarios that ended because a recovery took longer than it may.
    #[serde(default)]
    pub too_slow: u64,
    /// Random upsets that fell on a flip-flop off the state path, and so need no recovery.
    #[serde(default)]
    pub hidden_upsets: u64,
    /// The further runs.
    #[serde(default)]
    pub further: Further,
    /// A ring's recoveries.
    pub recovery: BTreeMap<Cause, Recovery>,
    /// For each rule of a ring's model, the scenarios in which some cell moved by it.
    pub rules: BTreeMap<String, u64>,
    /// An election's messages and clocks, by name.
    pub costs: BTreeMap<String, Distribution>,
    /// The names of a block's flip-flops.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// What the upsets of each of them did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exposures: Vec<Exposure>,
    /// The failing scenario with the lowest number, and the step at which it failed.
    #[serde(skip)]
    pub(super) first_failure: Option<(u64, u64)>,
    /// The same among those that are `too_slow`.
    #[serde(skip)]
    pub(super) first_slow: Option<(u64, u64)>,
}

impl Tally {
    /// Adds the counts of other scenarios.
    pub fn absorb(&mut self, other: &Self) {
        add(&mut self.scenarios, other.scenarios);
        add(&mut self.steps, other.steps);
        add(&mut self.mismatches, other.mismatches);
        add(&mut self.violations, other.violations);
        add(&mut self.stuck, other.stuck);
        add(&mut self.too_slow, other.too_slow);
        add(&mut self.hidden_upsets, other.hidden_upsets);
        self.further.absorb(other.further);
        self.first_slow = self.first_slow.into_iter().chain(other.first_slow).min();
        for (&cause, theirs) in &other.recovery {
            let ours = self.recovery.entry(cause).or_default();
            ours.times.absorb(&theirs.times);
            add(&mut ours.unrecovered, theirs.unrecovered);
            add(&mut ours.double_grants, theirs.double_grants);
        }
        for (rule, &scenarios) in &other.rules {
            add(self.rules.entry(rule.clone()).or_default(), scenarios);
        }
        for (name, values) in &other.costs {
            self.costs.entry(name.clone()).or_default().absorb(values);
        }
        self.exposures.resize(self.exposures.len().max(other.exposures.len()), Exposure::default());
        self.exposures
            .iter_mut()
            .zip(&other.exposures)
            .for_each(|(ours, theirs)| ours.absorb(theirs));
        if let Some((scenario, step)) = other.first_failure {
            self.note_failure(scenario, step);
        }
    }

    /// The rules by which no cell ever moved.
    pub(super) fn unused_rules(&self) -> Vec<&String> {
        self.rules.iter().filter(|(_, scenarios)| **scenarios == 0).map(|(rule, _)| rule).collect()
    }

    pub(super) fn note_failure(&mut self, scenario: u64, step: u64) {
        if self.first_failure.is_none_or(|(first, _)| scenario < first) {
            self.first_failure = Some((scenario, step));
        }
    }
}

/// Saturates, because the counts may come from a damaged file.
fn add(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}
