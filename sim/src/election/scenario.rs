//! Everything that decides one election.

use rand::seq::index;
use rand::{Rng, RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use ringsmith_protocol::Port;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{ElectionError, LinkFault, Protocol};
use crate::assumptions::Assumptions;

/// The largest ring that the model runs.
pub const MAX_NODES: usize = 1 << 20;
/// A slow link makes an election many times as long, so few random scenarios have one.
const SLOW_LINK_ODDS: f64 = 1.0 / 16.0;

/// One election. Node `i` has `ids[i]`, and its right port faces node `i + 1` unless it is swapped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// What every node runs.
    #[serde(rename = "design")]
    pub protocol: Protocol,
    /// The nodes' IDs in ring order.
    pub ids: Vec<u32>,
    /// The nodes that wake by themselves.
    pub initiators: Vec<usize>,
    /// The seed of the delays, and of random words.
    pub seed: u64,
    /// The nodes whose ports are swapped.
    #[serde(default)]
    pub swapped: Vec<usize>,
    /// Whether messages may overtake each other on a link.
    #[serde(default)]
    pub reorder: bool,
    /// The link from this node to the next is far slower than the rest, both ways.
    #[serde(default)]
    pub slow_link: Option<usize>,
    /// The width of a word, in place of the narrowest that holds every ID.
    #[serde(default)]
    pub id_bits: Option<u32>,
    /// What the model does first, before seeded delays take over. Hardware keeps its own timing.
    #[serde(default)]
    pub schedule: Vec<Action>,
    /// For each node, its first random words, before seeded ones take over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub draws: Vec<Vec<u32>>,
    /// Hardware only: damage to the links.
    #[serde(default)]
    pub link_faults: Vec<LinkFault>,
    /// Hardware only: the deadline, in clocks.
    #[serde(default)]
    pub deadline: Option<u32>,
    /// Hardware only: each node has its own clock, the fastest this many times the slowest.
    #[serde(default)]
    pub clock_ratio: Option<f64>,
}

impl crate::scenario::Stored for Scenario {
    const KIND: &'static str = "election";
}

/// One thing that a [`Network`](super::Network) can be told to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Action {
    /// This node starts its program.
    Wake(usize),
    /// A node takes a packet from a link.
    Take {
        /// The node.
        node: usize,
        /// The port at which the packet waits.
        port: Port,
        /// How many older packets it overtakes, which only links that reorder allow.
        #[serde(default)]
        overtakes: usize,
    },
}

impl Action {
    /// The node that acts.
    pub fn node(self) -> usize {
        let (Self::Wake(node) | Self::Take { node, .. }) = self;
        node
    }
}

impl Scenario {
    /// An election in which every node initiates, on an oriented ring with ordinary links.
    pub fn new(protocol: Protocol, ids: Vec<u32>) -> Self {
        Self {
            protocol,
            initiators: (0..ids.len()).collect(),
            ids,
            seed: 1,
            swapped: Vec::new(),
            reorder: false,
            slow_link: None,
            id_bits: None,
            schedule: Vec::new(),
            draws: Vec::new(),
            link_faults: Vec::new(),
            deadline: None,
            clock_ratio: None,
        }
    }

    /// A random election among these IDs. Half have only some initiators, and an unoriented
    /// protocol gets swapped ports. Where IDs may repeat, half have some that do.
    pub fn random(protocol: Protocol, mut ids: Vec<u32>, bits: u32, random: &mut impl Rng) -> Self {
        let n = ids.len();
        if protocol.program().anonymous && random.random() {
            let kept = random.random_range(1..=n);
            ids = (0..n).map(|_| ids[random.random_range(0..kept)]).collect();
        }
        let initiators = if random.random() { n } else { random.random_range(1..=n) };
        let swapped = if protocol.program().oriented { 0 } else { random.random_range(0..=n) };
        let [initiators, swapped] = [initiators, swapped].map(|count| {
            let mut nodes = index::sample(random, n, count).into_vec();
            nodes.sort_unstable();
            nodes
        });
        Self {
            initiators,
            swapped,
            slow_link: random.random_bool(SLOW_LINK_ODDS).then(|| random.random_range(0..n)),
            seed: random.random::<u32>().into(),
            id_bits: Some(bits),
            ..Self::new(protocol, ids)
        }
    }

    /// What one passing run of it does not show.
    pub fn assumptions(&self) -> Assumptions {
        let untried = [
            (self.initiators.len() == self.ids.len()).then_some("every node initiated"),
            (!self.protocol.program().oriented && self.swapped.is_empty())
                .then_some("no ports were swapped"),
            (self.protocol.program().unordered && !self.reorder).then_some("no link reordered"),
        ];
        let one = match self.protocol.program().draws() {
            true => "this is one schedule with one sequence of draws; `check` searches the others",
            false => "this is one order of IDs under one schedule; `check` tries them all",
        };
        [one].into_iter().chain(untried.into_iter().flatten()).collect()
    }

    /// The width of IDs and of all arithmetic: 8, 16 or 32 bits.
    pub fn word_bits(&self) -> u32 {
        self.id_bits.unwrap_or_else(|| match self.largest_word() {
            0x1_0000.. => 32,
            0x100.. => 16,
            _ => 8,
        })
    }

    /// The most that a word has to hold: an ID, or the ring's size if the protocol asks for it.
    pub fn largest_word(&self) -> u32 {
        let size = self.protocol.program().reads_ring_size().then_some(self.ids.len() as u32);
        self.ids.iter().copied().chain(size).max().unwrap_or(0)
    }

    /// A node's random word of this number, before it is cut to width. It does not depend on the
    /// schedule, so that hardware can be given the same words.
    pub fn random_word(&self, node: usize, number: u32) -> u32 {
        let given = self.draws.get(node).and_then(|words| words.get(number as usize));
        given.copied().unwrap_or_else(|| {
            let mix = |word| SplitMix64::seed_from_u64(word).next_u64();
            mix(mix(self.seed) ^ ((node as u64) << 32 | u64::from(number))) as u32
        })
    }

    /// Refuses what the protocol or the model does not allow.
    pub fn validate(&self) -> Result<(), ElectionError> {
        let n = self.ids.len();
        ElectionError::check_size("an election", n, MAX_NODES)?;
        self.validate_ids()?;
        if self.initiators.is_empty() {
            return Err(ElectionError::NoInitiator);
        }
        distinct_nodes("initiator", &self.initiators, n)?;
        distinct_nodes("swapped node", &self.swapped, n)?;
        distinct_nodes("slow link", self.slow_link.as_slice(), n)?;
        for fault in &self.link_faults {
            distinct_nodes("the link fault's node", &[fault.node], n)?;
        }
        let (name, program) = (self.protocol.name(), self.protocol.program());
        if program.oriented && !self.swapped.is_empty() {
            return Err(ElectionError::Oriented(name.into()));
        }
        if self.reorder && !program.unordered {
            return Err(ElectionError::Ordered(name.into()));
        }
        Ok(())
    }

    fn validate_ids(&self) -> Result<(), ElectionError> {
        let bits = self.word_bits();
        if ![8, 16, 32].contains(&bits) {
            return Err(ElectionError::Width(bits));
        }
        let (n, fits) = (self.ids.len(), |word: u32| u64::from(word) >> bits == 0);
        if !fits(n as u32) && self.protocol.program().reads_ring_size() {
            return Err(ElectionError::SizeTooWide { n, bits });
        }
        if self.draws.len() > n || !self.draws.iter().flatten().copied().all(fits) {
            return Err(ElectionError::Draws { n, bits });
        }
        let mut holders = FxHashMap::with_capacity_and_hasher(self.ids.len(), Default::default());
        for (second, &id) in self.ids.iter().enumerate() {
            if !fits(id) {
                return Err(ElectionError::IdTooWide { id, bits });
            }
            if let Some(first) = holders.insert(id, second as u32)
                && !self.protocol.program().anonymous
            {
                return Err(ElectionError::RepeatedId { id, first: first as usize, second });
            }
        }
        Ok(())
    }
}

fn distinct_nodes(what: &'static str, nodes: &[usize], n: usize) -> Result<(), ElectionError> {
    let mut seen = vec![false; n];
    for &index in nodes {
        let seen = seen.get_mut(index).ok_or(ElectionError::OutOfRange { what, index, n })?;
        if std::mem::replace(seen, true) {
            return Err(ElectionError::ListedTwice { what, index });
        }
    }
    Ok(())
}
