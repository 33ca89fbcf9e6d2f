//! The result of a campaign or of one shard, its stored form, and the joining of shards.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::{self, FileError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cause, Exposure, Kind, Plan, Shard, Tally};

const FORMAT: &str = "ringsmith-campaign";
const VERSION: u64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 30;
const MISSING_SHARDS_NAMED: usize = 10;

/// What a campaign, or one shard of it, found. It holds no timings, so equal plans give equal results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The campaign.
    pub plan: Plan,
    /// The share of it that was run.
    pub shard: Shard,
    /// Why scenarios ran one at a time under Verilator, if they did.
    pub one_at_a_time: Option<String>,
    /// The counts.
    #[serde(flatten)]
    pub tally: Tally,
    /// The model's exact worst recovery from any start, where that is cheap to search for.
    pub exact_worst: Option<ExactWorst>,
    /// The failing scenario with the lowest number.
    pub failure: Option<Failure>,
    /// Those of the [assumptions](Self::assumptions) that the counts do not show.
    #[serde(default)]
    pub premises: Assumptions,
}

/// The outcome of an exhaustive search of the model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExactWorst {
    /// Some start and schedule never lead to a working ring.
    Never,
    /// The expected steps of a ring with coins, where they are known.
    Expected {
        /// From the worst start, under the worst scheduler.
        worst: Option<f64>,
        /// From the campaign's own starts, under the worst scheduler.
        same_start: Option<f64>,
    },
    /// The most steps to a legal state.
    #[serde(untagged)]
    Steps(u64),
}

/// A scenario that failed, and a way to see it fail again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// Its number in the campaign, from 0. Further runs are numbered after the others.
    pub scenario: u64,
    /// The step at which it failed there.
    pub step: u64,
    /// Whether `replay` was seen to fail under Verilator.
    pub confirmed: bool,
    /// What goes wrong in `replay`.
    pub description: String,
    /// The contents of a scenario file, shrunk as far as it would go.
    pub replay: Value,
    /// The upsets off the state path that `replay` also needs, each as `STEP:NAME`.
    #[serde(default)]
    pub flips: Vec<String>,
}

/// Why some files are not the shards of one whole campaign.
#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    /// A file cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A file is not a campaign's result.
    #[error("{} is not a campaign's result: {reason}", .path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// Two files come from different campaigns.
    #[error("{} and {} are from different campaigns: {difference}", .paths[0].display(), .paths[1].display())]
    Mismatched {
        /// The files.
        paths: [PathBuf; 2],
        /// The first setting in which they differ.
        difference: String,
    },
    /// Two files hold the same shard.
    #[error("shard {shard} is repeated: it is in {} and in {}", .paths[0].display(), .paths[1].display())]
    Repeated {
        /// The files.
        paths: [PathBuf; 2],
        /// The shard.
        shard: Shard,
    },
    /// Some shards are in none of the files.
    #[error("{} of {count} shards missing: {}{}", .missing.len(), .missing.iter().take(MISSING_SHARDS_NAMED).join(", "),
        if .missing.len() > MISSING_SHARDS_NAMED { ", ..." } else { "" })]
    Missing {
        /// Their numbers.
        missing: Vec<u32>,
        /// The number of shards in the campaign.
        count: u32,
    },
}

impl Results {
    /// Whether every scenario passed.
    pub fn passed(&self) -> bool {
        let Tally { mismatches, violations, too_slow, further, .. } = self.tally;
        [mismatches, violations, too_slow, further.mismatches] == [0; 4]
            && self.tally.exposures.iter().all(|counts| counts.apart() == 0)
    }

    /// The stored form, which is also what `--json` prints.
    pub fn to_json(&self) -> Value {
        let mut json = serde_json::to_value(self).expect("results have only string keys");
        json["format"] = FORMAT.into();
        json["version"] = VERSION.into();
        json["verdict"] = if self.passed() { "pass" } else { "fail" }.into();
        json["assumptions"] = Vec::from_iter(self.assumptions()).into();
        json["seed"] = self.plan.seed.into();
        if let Kind::Twins { .. } = self.plan.kind {
            self.add_exposures(&mut json);
        }
        json
    }

    /// Reads the stored form.
    pub fn read(path: &Path) -> Result<Self, MergeError> {
        let text = files::read_text(path, MAX_FILE_BYTES)?;
        Self::parse(&text).map_err(|reason| MergeError::Damaged { path: path.to_owned(), reason })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let json: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if json["format"] != FORMAT {
            return Err(format!("its `format` is not \"{FORMAT}\""));
        }
        if json["version"] != VERSION {
            return Err(format!("it has format version {}, not {VERSION}", json["version"]));
        }
        let results = Self::deserialize(&json).map_err(|error| error.to_string())?;
        results.check_counts()?;
        let mut derived = results.to_json();
        // Another version may word these otherwise.
        derived["assumptions"] = json["assumptions"].clone();
        match first_difference(&json, &derived) {
            Some(field) => Err(format!("its `{field}` contradicts the rest of it")),
            None => Ok(results),
        }
    }

    /// Refuses counts that no campaign can have made.
    fn check_counts(&self) -> Result<(), String> {
        let (tally, share) = (&self.tally, self.shard.share_of(self.plan.scenarios));
        let (found, due) = (tally.scenarios, share.end - share.start);
        if found != due {
            return Err(format!("it has {found} scenarios, but shard {} has {due}", self.shard));
        }
        if let Kind::Twins { samples, .. } = self.plan.kind {
            let is_possible =
                |it: &Exposure| it.reached.max(it.rejoined) <= it.upsets && it.upsets <= samples;
            let is_whole = !tally.names.is_empty() && tally.names.len() == tally.exposures.len();
            let is_sound = is_whole && tally.exposures.iter().all(is_possible);
            return is_sound
                .then_some(())
                .ok_or("its `exposures` are not those of its upsets".to_owned());
        }
        if self.passed() != self.failure.is_none() {
            return Err("its counts and its failure contradict each other".to_owned());
        }
        let is_further = |number| number >= self.plan.scenarios && tally.further.mismatches > 0;
        if self
            .failure
            .as_ref()
            .is_some_and(|it| !share.contains(&it.scenario) && !is_further(it.scenario))
        {
            return Err(format!("its failing scenario is not one of shard {}", self.shard));
        }
        let ends = [
            ("mismatches", tally.mismatches),
            ("violations", tally.violations),
            ("stuck", tally.stuck),
            ("too_slow", tally.too_slow),
        ];
        let rules = tally.rules.values().map(|&scenarios| ("rules", scenarios));
        let starts = tally.recovery.get(&Cause::Start).map(|recovery| {
            ("recovery", recovery.times.count().saturating_add(recovery.unrecovered))
        });
        let mut counts = ends.into_iter().chain(rules).chain(starts);
        if let Some((name, count)) = counts.find(|&(_, count)| count > found) {
            return Err(format!("its `{name}` counts {count} of only {found} scenarios"));
        }
        let passes = found.saturating_sub(tally.mismatches).saturating_sub(tally.violations);
        if let Some((name, _)) = tally.costs.iter().find(|(_, costs)| costs.count() != passes) {
            return Err(format!("its `{name}` are not those of {passes} passing scenarios"));
        }
        match self.plan.kind {
            Kind::Ring { steps, .. } if tally.steps > steps.saturating_mul(found) => {
                Err(format!("it has more `steps` than {found} scenarios of {steps}"))
            }
            Kind::Ring { further, .. }
                if tally.further.scenarios < self.shard.share_of(further).count() as u64 =>
            {
                Err("it lacks some of its `further` scenarios".to_owned())
            }
            _ => Ok(()),
        }
    }

    /// Joins every shard of one campaign into exactly what the undivided campaign gives.
    pub fn merge(paths: &[impl AsRef<Path>]) -> Result<Self, MergeError> {
        let Some((first, others)) = paths.split_first() else {
            return Err(MergeError::Missing { missing: vec![1], count: 1 });
        };
        let first = first.as_ref();
        let mut whole = Self::read(first)?;
        let count = whole.shard.count();
        let mut sources = vec![None; count as usize];
        sources[whole.shard.index() as usize - 1] = Some(first);
        for path in others.iter().map(AsRef::as_ref) {
            let part = Self::read(path)?;
            if let Some(difference) = whole.difference_from(&part) {
                return Err(MergeError::Mismatched {
                    paths: [first, path].map(Into::into),
                    difference,
                });
            }
            if let Some(earlier) = sources[part.shard.index() as usize - 1].replace(path) {
                let paths = [earlier, path].map(Into::into);
                return Err(MergeError::Repeated { paths, shard: part.shard });
            }
            whole.tally.absorb(&part.tally);
            whole.premises.extend(part.premises);
            whole.one_at_a_time = whole.one_at_a_time.max(part.one_at_a_time);
            let failures = whole.failure.into_iter().chain(part.failure);
            whole.failure = failures.min_by_key(|failure| failure.scenario);
        }
        let missing: Vec<_> =
            (1..=count).filter(|&index| sources[index as usize - 1].is_none()).collect();
        if !missing.is_empty() {
            return Err(MergeError::Missing { missing, count });
        }
        Ok(Self { shard: Shard::WHOLE, ..whole })
    }

    fn difference_from(&self, other: &Self) -> Option<String> {
        let [ours, theirs] = [self, other].map(|results| {
            let mut settings = serde_json::to_value(&results.plan).expect("a plan is an object");
            settings["shards"] = results.shard.count().into();
            settings
        });
        let (name, value) =
            ours.as_object()?.iter().find(|(name, value)| theirs[name] != **value)?;
        Some(format!("`{name}` is {value} in one and {} in the other", theirs[name]))
    }
}

/// The first field that is `stored` otherwise than it is `derived` from the counts.
fn first_difference(stored: &Value, derived: &Value) -> Option<String> {
    stored.as_object()?.iter().find_map(|(name, stored)| {
        let derived = derived.get(name)?;
        let agrees = match (stored.as_f64(), derived.as_f64()) {
            // A mean is rounded on its way through text.
            (Some(one), Some(other)) if derived.is_f64() => (one - other).abs() <= 1e-9 * other,
            _ if stored.is_object() => {
                return first_difference(stored, derived).map(|inner| format!("{name}.{inner}"));
            }
            _ => stored == derived,
        };
        (!agrees).then(|| name.clone())
    })
}
