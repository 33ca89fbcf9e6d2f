//! Lets one search stand for many orders of IDs.
//!
//! A program learns about marked IDs only by comparing them. Two orders are *alike* if every
//! comparison in the search of one comes out the same in the other. Their nodes then make the same
//! moves under every schedule, so the verdict and the count carry over. Tests for equality do not
//! count, since the IDs differ in every order.

use std::ops::BitOrAssign;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::MAX_CHECK_NODES;
use super::cases::Ids;
use crate::bits::ones;

/// Pairs of the IDs from 0 up, on whose order something depends.
#[derive(Clone, Copy, Default)]
pub(super) struct Comparisons(u128);

const _: () = assert!(MAX_CHECK_NODES * MAX_CHECK_NODES <= u128::BITS as usize);

impl Comparisons {
    pub fn add(&mut self, a: u32, b: u32) {
        self.0 |= u128::from(a != b) << (a.max(b) as usize * MAX_CHECK_NODES + a.min(b) as usize);
    }

    /// The IDs that `id` was found to be above.
    fn below(self, id: usize) -> u64 {
        (self.0 >> (id * MAX_CHECK_NODES)) as u64 % (1 << MAX_CHECK_NODES)
    }

    /// Visits each order in which they come out as in `ids`, turned so that ID 0 is first.
    pub fn for_each_alike(self, ids: &[u32], mut visit: impl FnMut(&[u32])) {
        let mut alike = Ids::from_slice(ids);
        self.rename((1 << ids.len()) - 1, 0, &mut [0; MAX_CHECK_NODES], &mut |names| {
            alike.iter_mut().zip(ids).for_each(|(new, &old)| *new = names[old as usize]);
            let first = alike.iter().position(|&id| id == 0).expect("every name is given");
            alike.rotate_left(first);
            visit(&alike);
        });
    }

    /// Gives the IDs in `unnamed` the names from `name` up, in every way that keeps each pair's order.
    fn rename(self, unnamed: u64, name: u32, names: &mut [u32], visit: &mut impl FnMut(&[u32])) {
        if unnamed == 0 {
            visit(names);
        }
        for id in ones(unnamed).filter(|&id| self.below(id) & unnamed == 0) {
            names[id] = name;
            self.rename(unnamed & !(1 << id), name + 1, names, visit);
        }
    }
}

impl BitOrAssign for Comparisons {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The orders of the IDs 0 to N-1 that need no search, with a bit for each.
pub(super) struct Settled(Vec<AtomicU64>);

impl Settled {
    pub fn none_of(orders: usize) -> Self {
        Self((0..orders.div_ceil(64)).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn contains(&self, ids: &[u32]) -> bool {
        let place = place_of(ids);
        self.0[place / 64].load(Relaxed) >> (place % 64) & 1 == 1
    }

    /// Adds an order that has passed and those like it, and returns how many are new. Earlier ones
    /// are left to their own search, so that the first of the costliest is found on any number of
    /// cores.
    pub fn add(&self, ids: &[u32], compared: Comparisons) -> u64 {
        let (searched, mut added) = (place_of(ids), 0);
        compared.for_each_alike(ids, |alike| {
            let place = place_of(alike);
            if place >= searched {
                let bit = 1 << (place % 64);
                added += u64::from(self.0[place / 64].fetch_or(bit, Relaxed) & bit == 0);
            }
        });
        added
    }
}

/// Where an order comes among [`orders`](super::cases::orders), which are lexicographic.
fn place_of(ids: &[u32]) -> usize {
    let mut unseen: u32 = (1 << ids.len()) - 1;
    ids.iter().fold(0, |place, &id| {
        let (choices, smaller) = (unseen.count_ones(), (unseen % (1 << id)).count_ones());
        unseen &= !(1 << id);
        place * choices as usize + smaller as usize
    })
}

#[cfg(test)]
mod tests {
    use super::super::cases::orders;
    use super::*;

    #[test]
    fn orders_are_numbered_as_they_come() {
        assert!(orders((0..6).collect()).map(|ids| place_of(&ids)).eq(0..120));
    }
}
