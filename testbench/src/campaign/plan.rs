//! What decides a campaign's result, and how it is divided.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use rand::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use ringsmith_sim::ring::Scheduler;
use ringsmith_sim::typed;
use serde::{Deserialize, Serialize};

use super::CampaignError;

/// The most scenarios in a campaign.
pub const MAX_SCENARIOS: u64 = 1_000_000_000_000;
/// Widened scenarios come in groups of this many, which share a machine word and a generator.
pub(super) const GROUP: u64 = 64;
/// The most shards that a campaign is divided into.
pub const MAX_SHARDS: u32 = 100_000;

/// Everything that a campaign's result depends on. Shards belong together if their plans are equal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The design and its size, in words.
    pub design: String,
    /// A digest of the Verilog, of what it is compared with, and of this program's version.
    pub hardware: String,
    /// The number of scenarios in all shards together.
    pub scenarios: u64,
    /// The seed of every random choice.
    pub seed: u64,
    /// What the scenarios are.
    #[serde(flatten)]
    pub kind: Kind,
}

/// What the scenarios of a campaign are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind {
    /// Runs of a ring.
    Ring {
        /// Who moves, or `None` for an arbiter, where random requests decide.
        scheduler: Option<Scheduler>,
        /// The length of a scenario.
        steps: u64,
        /// Where scenarios start.
        #[serde(flatten)]
        starts: Starts,
        /// The most steps that a recovery may take.
        #[serde(default)]
        recover_within: Option<u64>,
        /// The number of further scenarios, with random inputs, in all shards together.
        #[serde(default)]
        further: u64,
    },
    /// Elections with random IDs.
    Election,
    /// Upsets of any block, beside a twin.
    Twins {
        /// The upsets of each flip-flop.
        samples: u64,
        /// The number of clocks before which an upset may fall.
        window: u64,
        /// The most clocks for which each is followed.
        horizon: u64,
        /// Whether the inputs are those of a waveform, and not random.
        recorded: bool,
    },
}

/// Where the scenarios of a ring start, and how they are upset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "starts", rename_all = "snake_case")]
pub enum Starts {
    /// At random.
    Random {
        /// How often in each scenario a flip-flop is flipped, if the ring is legal at the time.
        upsets: u64,
    },
    /// All in one state, which [`Plan::design`] names.
    Given {
        /// As for a random start.
        upsets: u64,
    },
    /// At power-on, because the state is out of reach. Only the ports are compared.
    PowerOn,
    /// One or two flips away from a legal state. A scenario ends when it has recovered.
    EveryUpset {
        /// The number of legal states that power-on leads to.
        legal_states: u64,
    },
}

/// One of several equal shares of a campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The whole campaign.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Share number `index` of `count`, counted from 1.
    pub fn new(index: u32, count: u32) -> Result<Self, CampaignError> {
        if count > MAX_SHARDS || !(1..=count).contains(&index) {
            return Err(CampaignError::Shard(format!("{index}/{count}")));
        }
        Ok(Self { index, count })
    }

    /// Its number, from 1.
    pub fn index(self) -> u32 {
        self.index
    }

    /// The number of shards.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Its share of `scenarios` scenarios.
    pub fn share_of(self, scenarios: u64) -> Range<u64> {
        let border =
            |index| (u128::from(scenarios) * u128::from(index) / u128::from(self.count)) as u64;
        border(self.index - 1)..border(self.index)
    }
}

impl FromStr for Shard {
    type Err = CampaignError;

    fn from_str(text: &str) -> Result<Self, CampaignError> {
        let number = |text: &str| typed::number(text.trim()).ok();
        let parts =
            text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
        let (index, count) = parts.ok_or_else(|| CampaignError::Shard(text.to_owned()))?;
        Self::new(index, count)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = CampaignError;

    fn try_from(text: String) -> Result<Self, CampaignError> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// The seed of one part of a campaign, which no other part shares.
pub(super) fn seed_of_part(seed: u64, part: u64) -> u64 {
    SplitMix64::seed_from_u64(seed).next_u64() ^ part
}

/// The generator of the group that holds a scenario.
pub(super) fn generator_of_group(seed: u64, scenario: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed_of_part(seed, scenario / GROUP))
}

/// `value`, if it is from `least` to `most`.
pub(super) fn within(
    what: &'static str,
    value: u64,
    least: u64,
    most: u64,
) -> Result<u64, CampaignError> {
    (least..=most).contains(&value).then_some(value).ok_or(CampaignError::Limit {
        what,
        value,
        least,
        most,
    })
}
