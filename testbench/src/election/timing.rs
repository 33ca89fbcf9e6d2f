//! When each node has a clock edge, and when it leaves reset.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_sim::election::Scenario;

/// The largest ratio of the fastest clock to the slowest that a run may have.
pub const MAX_CLOCK_RATIO: f64 = 100.0;

/// Nodes on unrelated clocks leave reset within this many clocks, the time of a few messages.
const RESET_SPREAD: u64 = 2000;

/// Periods are counted in this fraction of a clock.
const UNIT: u64 = 1 << 16;

/// One node's clock and reset, against the fastest clock in the ring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Oscillator {
    period: u64,
    next_edge: u64,
    /// The first clock in which the node is out of reset.
    pub release: u64,
}

impl Oscillator {
    /// One for each node: all alike, or else seeded, with a fastest and a slowest side by side.
    pub fn for_nodes(scenario: &Scenario) -> Vec<Self> {
        let nodes = scenario.ids.len();
        let Some(ratio) = scenario.clock_ratio else {
            return vec![Self { period: UNIT, next_edge: 0, release: 0 }; nodes];
        };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(scenario.seed);
        let mut below = |limit: u64| random.next_u64() % limit;
        let longest = (ratio * UNIT as f64) as u64;
        let fastest = below(nodes as u64) as usize;
        let oscillator = |node: usize| {
            let period = match (node + nodes - fastest) % nodes {
                0 => UNIT,
                1 => longest,
                _ => UNIT + below(longest - UNIT + 1),
            };
            Self { period, next_edge: below(period), release: below(RESET_SPREAD) }
        };
        (0..nodes).map(oscillator).collect()
    }

    /// Whether the node has an edge in `clock`. Ask once for each clock, in order.
    #[inline]
    pub fn ticks(&mut self, clock: u64) -> bool {
        let due = self.next_edge / UNIT <= clock;
        if due {
            self.next_edge += self.period;
        }
        due
    }
}
