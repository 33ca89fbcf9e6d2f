//! A node that ignores a packet now will usually go on ignoring it, whatever it takes from its
//! other port first. The search acts on that *hunch* and drops the packet at once. Afterwards the
//! hunch is tested in every state that such takes led to. If it holds there, the moment of dropping
//! the packet cannot matter.

use ringsmith_protocol::Port;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::alike::Comparisons;
use super::automaton::{NodeState, Nodes, PacketId};

/// The takes of one ring's search.
#[derive(Default)]
pub(super) struct Hunches {
    drops: FxHashSet<(NodeState, Port, PacketId)>,
    /// The states that follow a state by a take from a port.
    successors: FxHashMap<(NodeState, Port), SmallVec<[NodeState; 4]>>,
}

impl Hunches {
    pub fn note_drop(&mut self, state: NodeState, port: Port, packet: PacketId) {
        self.drops.insert((state, port, packet));
    }

    pub fn note_take(&mut self, from: NodeState, port: Port, to: NodeState) {
        let known = self.successors.entry((from, port)).or_default();
        if !known.contains(&to) {
            known.push(to);
        }
    }

    /// The comparisons that show every hunch to hold, or `None` if one does not.
    pub fn test(mut self, nodes: &mut Nodes) -> Option<Comparisons> {
        let mut untested: Vec<_> = self.drops.iter().copied().collect();
        let mut compared = Comparisons::default();
        while let Some((state, port, packet)) = untested.pop() {
            if nodes.control(state).waiting.accepts(port) {
                compared |= nodes.ignoring(state, port, packet)?;
            }
            let later = self.successors.get(&(state, port.other())).into_iter().flatten();
            let hunches = later.map(|&next| (next, port, packet));
            untested.extend(hunches.filter(|&hunch| self.drops.insert(hunch)));
        }
        Some(compared)
    }
}
