//! The rings that a check tries.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use ringsmith_protocol::{Operand, Program, Step};
use smallvec::SmallVec;

use super::conditions::{Conditions, near, near_constants};
use super::{Demands, MAX_CHECK_NODES, THOROUGH_NODES};
use crate::bits::ones;
use crate::election::machine::max_word;
use crate::election::{Protocol, Scenario};

/// Random sets of IDs that are searched at each width, for a program that computes with them.
const RANDOM_ID_SETS: usize = 300;

pub(super) type Ids = SmallVec<[u32; MAX_CHECK_NODES]>;

/// The IDs in ring order, and a bit for each node whose ports are swapped.
#[derive(Clone)]
pub(super) struct Ring {
    pub ids: Ids,
    pub swapped: u64,
}

/// All that decides a run but its schedule.
#[derive(Clone)]
pub(super) struct Case {
    pub ring: Ring,
    pub initiators: u64,
    pub conditions: Conditions,
}

impl Case {
    pub fn scenario(&self, protocol: &Protocol) -> Scenario {
        Scenario {
            initiators: ones(self.initiators).collect(),
            swapped: ones(self.ring.swapped).collect(),
            reorder: self.conditions.reorder,
            id_bits: Some(self.conditions.bits).filter(|&bits| bits != 8),
            ..Scenario::new(protocol.clone(), self.ring.ids.to_vec())
        }
    }
}

/// Whether IDs may repeat, and a node does more with its own than announce it.
pub(super) fn has_ties(program: &Program) -> bool {
    let reads_id =
        |step: &Step| !matches!(step, Step::Announce { .. }) && step.reads().contains(&Operand::Id);
    program.anonymous && program.steps.iter().any(reads_id)
}

/// The orders of the IDs 0 to `n - 1` that a check can tell apart, and how many there are.
pub(super) fn id_orders(
    program: &Program,
    demands: &Demands,
    n: usize,
) -> (Box<dyn Iterator<Item = Ids>>, usize) {
    let ascending = (0..n as u32).collect();
    if has_ties(program) {
        (Box::new(rankings(n)), rankings(n).count())
    } else if program.anonymous && demands.winner.is_none() {
        (Box::new(std::iter::once(ascending)), 1)
    } else {
        (Box::new(orders(ascending)), (1..n).product())
    }
}

/// Every order of these IDs. A node does not know its place, so one rotation of each will do.
pub(super) fn orders(ids: Ids) -> impl Iterator<Item = Ids> {
    let (first, others) = (ids[0], ids.len() - 1);
    let orders = ids.into_iter().skip(1).permutations(others);
    orders.map(move |others| std::iter::once(first).chain(others).collect())
}

/// Every way to rank `n` nodes, with ties. Node 0 has the lowest rank, since any node may be first.
fn rankings(n: usize) -> impl Iterator<Item = Ids> {
    let others = std::iter::repeat_n(0..n as u32, n - 1).multi_cartesian_product();
    let rankings = others.map(|others| std::iter::once(0).chain(others).collect::<Ids>());
    rankings.filter(|ids| ids.iter().all(|&id| id == 0 || ids.contains(&(id - 1))))
}

/// Everyone comes first.
pub(super) fn initiator_sets(n: usize) -> Vec<u64> {
    match n {
        ..=THOROUGH_NODES => node_sets(n).into_iter().skip(1).rev().collect(),
        _ => vec![(1 << n) - 1],
    }
}

pub(super) fn swaps(program: &Program, n: usize) -> Vec<u64> {
    if n <= THOROUGH_NODES && !program.oriented { node_sets(n) } else { vec![0] }
}

/// Every set of nodes, the smaller ones first.
fn node_sets(n: usize) -> Vec<u64> {
    (0..n).powerset().map(|nodes| nodes.iter().map(|node| 1 << node).sum()).collect()
}

/// The values of IDs that a program's arithmetic is likely to trip over.
pub(super) struct IdValues {
    pub bits: u32,
    notable: Vec<u32>,
}

impl IdValues {
    /// Those next to the program's own numbers, and to the ends and the middle of a word.
    pub fn new(program: &Program, bits: u32) -> Self {
        let max = max_word(bits);
        let landmarks = [0, 3, 7, 127, 128, 255, 256, max / 2, max / 2 + 1, max];
        let near = landmarks.into_iter().flat_map(|value| near(value, max));
        let notable: BTreeSet<_> = near.chain(near_constants(program, max)).collect();
        Self { bits, notable: notable.into_iter().collect() }
    }

    /// `n` distinct IDs in a random order: all notable, none, or some.
    pub fn sample(&self, n: usize, random: &mut impl Rng) -> Ids {
        let odds = *[0.0, 0.5, 0.95].choose(random).expect("there are three");
        let values = std::iter::repeat_with(|| match self.notable.choose(random) {
            Some(&notable) if random.random_bool(odds) => notable,
            _ => random.random_range(0..1 << self.bits),
        });
        let mut ids: Ids = values.unique().take(n).collect();
        ids.shuffle(random);
        ids
    }

    /// Sets of `n` IDs to search: every pair of bytes or every run of neighbours, and random ones.
    pub fn sets(&self, n: usize, random: &mut impl Rng) -> Vec<Ids> {
        let size = 1 << self.bits;
        let run_from = |first: u32| (0..n as u32).map(|step| (first + step) % size).collect();
        let mut sets: Vec<Ids> = match (self.bits, n) {
            (8, 2) => return (0..size).combinations(n).map(Ids::from_vec).collect(),
            (8, _) => (1..size).map(run_from).collect(),
            _ => self.notable.iter().copied().map(run_from).collect(),
        };
        sets.extend((0..RANDOM_ID_SETS).map(|_| self.sample(n, random)));
        sets
    }
}
