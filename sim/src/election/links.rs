//! The links of a ring: which port faces which, and the packets on their way.

use ringsmith_protocol::Port;

use super::Packet;

/// Which port faces which.
#[derive(Clone, Debug)]
pub(super) struct Wiring {
    swapped: Vec<bool>,
}

impl Wiring {
    pub fn new(n: usize, swapped_nodes: &[usize]) -> Self {
        let mut swapped = vec![false; n];
        swapped_nodes.iter().for_each(|&node| swapped[node] = true);
        Self { swapped }
    }

    /// The port of a node that faces the next node.
    #[inline]
    pub fn forward(&self, node: usize) -> Port {
        Port::from_word((!self.swapped[node]).into())
    }

    /// The node and port at the other end of a link.
    #[inline]
    pub fn facing(&self, node: usize, port: Port) -> (usize, Port) {
        let last = self.swapped.len() - 1;
        let forward = port == self.forward(node);
        let after = if node == last { 0 } else { node + 1 };
        let before = if node == 0 { last } else { node - 1 };
        let neighbour = std::hint::select_unpredictable(forward, after, before);
        (neighbour, Port::from_word((forward == self.swapped[neighbour]).into()))
    }
}

/// A packet, and what the model knows about it that no node does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parcel {
    pub packet: Packet,
    pub number: u32,
    pub stage: u32,
}

/// The parcels that wait at one port, as a list in a [`Pool`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Queue {
    oldest: u32,
    newest: u32,
}

const NONE: u32 = u32::MAX;

impl Queue {
    pub const EMPTY: Self = Self { oldest: NONE, newest: NONE };
}

/// Storage for all queues. Most are empty at any time, so they share it and stay in the cache.
#[derive(Clone, Debug)]
pub(super) struct Pool {
    /// Each parcel, and the slot of the next in its queue or in the list of free slots.
    slots: Vec<(Parcel, u32)>,
    free: u32,
}

impl Pool {
    pub fn new() -> Self {
        Self { slots: Vec::new(), free: NONE }
    }

    /// The most parcels that it has held at once.
    #[inline]
    pub fn peak(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn push(&mut self, queue: &mut Queue, parcel: Parcel) {
        let mut slot = self.free;
        match self.slots.get_mut(slot as usize) {
            Some(free) => self.free = std::mem::replace(free, (parcel, NONE)).1,
            None => {
                slot = self.slots.len() as u32;
                self.slots.push((parcel, NONE));
            }
        }
        match std::mem::replace(&mut queue.newest, slot) {
            NONE => queue.oldest = slot,
            before => self.slots[before as usize].1 = slot,
        }
    }

    /// Removes the parcel that has `older` parcels before it.
    #[inline]
    pub fn remove(&mut self, queue: &mut Queue, older: usize) -> Option<Parcel> {
        let (mut before, mut slot) = (NONE, queue.oldest);
        for _ in 0..older {
            (before, slot) = (slot, self.slots.get(slot as usize)?.1);
        }
        let (parcel, next) = self.slots.get_mut(slot as usize)?;
        let (parcel, next) = (*parcel, std::mem::replace(next, self.free));
        self.free = slot;
        match before {
            NONE => queue.oldest = next,
            _ => self.slots[before as usize].1 = next,
        }
        if next == NONE {
            queue.newest = before;
        }
        Some(parcel)
    }

    /// The parcels in a queue, oldest first.
    pub fn iter(&self, queue: Queue) -> impl Iterator<Item = &Parcel> {
        let first = self.slots.get(queue.oldest as usize);
        std::iter::successors(first, |(_, next)| self.slots.get(*next as usize)).map(|slot| &slot.0)
    }
}
