//! Numbers each sequence of packets that waits at a port, and remembers how it changes.

use rustc_hash::FxHashMap;

use super::automaton::{Numbering, PacketId, number_in};

/// The packets at one port. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Inbox(u32);

pub(super) struct Inboxes {
    reorder: bool,
    longest: usize,
    /// Oldest first, or sorted if links reorder, since age then means nothing.
    states: Numbering<Vec<PacketId>>,
    pushes: FxHashMap<(Inbox, PacketId), Inbox>,
    /// For each state once asked: the packets that can be taken, and what each leaves.
    takes: Vec<Vec<(PacketId, Inbox)>>,
}

impl Inboxes {
    pub fn new(reorder: bool) -> Self {
        let states = Numbering::from_iter([Vec::new()]);
        Self { reorder, longest: 0, states, pushes: FxHashMap::default(), takes: Vec::new() }
    }

    /// At most about how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.states.len() * (200 + 8 * self.longest)
    }

    pub fn push(&mut self, inbox: Inbox, packet: PacketId) -> Inbox {
        *self.pushes.entry((inbox, packet)).or_insert_with(|| {
            let mut packets = [&self.states[inbox.0 as usize][..], &[packet]].concat();
            self.longest = self.longest.max(packets.len());
            if self.reorder {
                packets.sort_unstable();
            }
            Inbox(number_in(&mut self.states, packets))
        })
    }

    pub fn takes(&mut self, inbox: Inbox) -> &[(PacketId, Inbox)] {
        let index = inbox.0 as usize;
        if self.takes.len() <= index {
            self.takes.resize(index + 1, Vec::new());
        }
        if self.takes[index].is_empty() && index != 0 {
            let packets = self.states[index].clone();
            for at in 0..if self.reorder { packets.len() } else { 1 } {
                if at == 0 || packets[at] != packets[at - 1] {
                    let rest =
                        number_in(&mut self.states, [&packets[..at], &packets[at + 1..]].concat());
                    self.takes[index].push((packets[at], Inbox(rest)));
                }
            }
        }
        &self.takes[index]
    }
}
