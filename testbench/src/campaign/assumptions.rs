//! What a campaign's verdict assumed and left out.

use ringsmith_sim::assumptions::{Assumptions, some_of};

use super::{Cause, ExactWorst, Kind, Results, Shard, Starts};

impl Results {
    /// The premises, and what follows from the counts.
    pub fn assumptions(&self) -> Assumptions {
        let mut all = self.premises.clone();
        match self.plan.kind {
            Kind::Twins { .. } if !self.passed() => all.add(
                "twins that stay apart may both be in normal states, as two counters are; only an \
                 exact answer tells that from a lock-up",
            ),
            _ if !self.passed() => return all,
            Kind::Ring { starts, recover_within, .. } => {
                all.extend(self.missed_upsets(starts));
                all.extend(self.unjudged_recoveries(recover_within));
                all.extend(self.worse_than_seen(recover_within));
                let unused = self.tally.unused_rules();
                if !unused.is_empty() {
                    all.add(format!("no cell ever moved by {}", some_of(&unused)));
                }
            }
            Kind::Twins { .. } | Kind::Election => {}
        }
        if self.shard != Shard::WHOLE {
            all.add("this is one shard; `ringsmith merge` gives the verdict of the campaign");
        }
        all.add("the result is sampled: other scenarios were not tried");
        all
    }

    fn missed_upsets(&self, starts: Starts) -> Option<String> {
        let (Starts::Random { upsets } | Starts::Given { upsets }) = starts else { return None };
        let on_path = self.tally.recovery.get(&Cause::SingleUpset);
        let on_path = on_path.map_or(0, |it| it.times.count().saturating_add(it.unrecovered));
        let due = upsets.saturating_mul(self.tally.scenarios);
        let missed = due.saturating_sub(on_path).saturating_sub(self.tally.hidden_upsets);
        (missed > 0).then(|| {
            format!(
                "{missed} of {due} upsets never fired, as the ring was not legal when they fell due"
            )
        })
    }

    fn unjudged_recoveries(&self, recover_within: Option<u64>) -> Option<String> {
        if self.exact_worst == Some(ExactWorst::Never) {
            let sentence =
                "this ring does not stabilize; a pass means only that it matches its model";
            return Some(sentence.to_owned());
        }
        let unrecovered = self.tally.recovery.values().map(|it| it.unrecovered);
        let unrecovered = unrecovered.fold(0, u64::saturating_add);
        let meaning = match recover_within {
            Some(_) => "was too soon to judge them",
            None => "only `--recover-within` makes a failure",
        };
        (unrecovered > 0).then(|| {
            format!(
                "{unrecovered} recoveries had not ended when their scenarios did, which {meaning}"
            )
        })
    }

    fn worse_than_seen(&self, recover_within: Option<u64>) -> Option<String> {
        let (limit, ExactWorst::Steps(worst)) = (recover_within?, self.exact_worst?) else {
            return None;
        };
        (worst > limit).then(|| {
            format!(
                "no recovery that was tried took more than {limit} steps, but the worst takes {worst}"
            )
        })
    }
}
