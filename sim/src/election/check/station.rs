//! A *station* is a node with the packets that wait at its ports. Each is numbered as it is met.

use ringsmith_protocol::{Port, Program, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::alike::Comparisons;
use super::automaton::{Input, NodeState, Nodes, Numbering, PacketId, number_in};
use super::conditions::Conditions;
use super::hunches::Hunches;
use super::inboxes::{Inbox, Inboxes};
use super::stop::Stop;
use crate::election::machine::Control;
use crate::election::{Packet, Waiting};

/// A station's number, above the flags that the search asks about at every step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Station(u32);

impl Station {
    pub const FLAGS: usize = 5;
    /// Its one move is its own affair: nothing that arrives can change it.
    pub const ALONE: u32 = 1;
    pub const MOVES: u32 = 2;
    pub const SEVERAL_MOVES: u32 = 4;
    /// For each port: a packet that arrives there could add to its moves.
    pub const LISTENS: [u32; 2] = [8, 16];

    #[inline]
    pub fn flags(self) -> usize {
        self.0 as usize % (1 << Self::FLAGS)
    }

    #[inline]
    fn number(self) -> usize {
        self.0 as usize >> Self::FLAGS
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Parts {
    node: NodeState,
    inboxes: [Inbox; 2],
}

/// Inputs, each with what it leaves at the ports.
type Offers = SmallVec<[(Input, [Inbox; 2]); 2]>;

/// One thing that a station can do.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub input: Input,
    pub next: Station,
    pub panics: bool,
    /// How many of its sends count as messages.
    pub messages: u32,
    /// Where its sends lie among those of all moves.
    pub sends: (u32, u32),
    is_made: bool,
}

/// What only the review of a search needs to know of a move.
struct Grounds {
    from: NodeState,
    to: NodeState,
    compared: Comparisons,
    /// It drops a packet on a hunch.
    drops: bool,
}

pub(super) struct Stations<'a> {
    nodes: Nodes<'a>,
    inboxes: Inboxes,
    reorder: bool,
    follows_hunches: bool,
    draws: Vec<u32>,
    parts: Numbering<Parts>,
    flagged: Vec<Station>,
    /// For each station once asked, where its moves lie in `moves`.
    spans: Vec<(u32, u32)>,
    moves: Vec<Move>,
    grounds: Vec<Grounds>,
    /// The moves that were made since the last review, once each.
    made: Vec<u32>,
    sends: Vec<(Port, PacketId)>,
    deliveries: FxHashMap<(Station, u32), Station>,
}

impl<'a> Stations<'a> {
    pub fn new(program: &'a Program, live: &'a [Vec<Variable>], conditions: Conditions) -> Self {
        Self {
            nodes: Nodes::new(program, live, conditions),
            inboxes: Inboxes::new(conditions.reorder),
            reorder: conditions.reorder,
            follows_hunches: conditions.follows_hunches,
            draws: conditions.random_words(program),
            parts: Numbering::default(),
            flagged: Vec::new(),
            spans: Vec::new(),
            moves: Vec::new(),
            grounds: Vec::new(),
            made: Vec::new(),
            sends: Vec::new(),
            deliveries: FxHashMap::default(),
        }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        400 * self.nodes.len()
            + self.inboxes.bytes()
            + 64 * (self.spans.len() + self.moves.len() + self.deliveries.len())
    }

    pub fn asleep(&mut self, id: u32, initiator: bool) -> Station {
        let node = self.nodes.asleep(id, initiator);
        self.station(Parts { node, inboxes: Default::default() })
    }

    /// The comparisons behind all moves since the last review, or `None` if a hunch was wrong.
    pub fn review(&mut self) -> Option<Comparisons> {
        let (mut compared, mut hunches) = (Comparisons::default(), Hunches::default());
        let has_hunches = self.made.iter().any(|&number| self.grounds[number as usize].drops);
        for number in self.made.drain(..) {
            let (made, grounds) =
                (&mut self.moves[number as usize], &self.grounds[number as usize]);
            made.is_made = false;
            compared |= grounds.compared;
            match made.input {
                Input::Take(port, packet) if grounds.drops => {
                    hunches.note_drop(grounds.from, port, packet)
                }
                Input::Take(port, _) if has_hunches => {
                    hunches.note_take(grounds.from, port, grounds.to)
                }
                _ => {}
            }
        }
        compared |= hunches.test(&mut self.nodes)?;
        Some(compared)
    }

    pub fn control(&self, station: Station) -> Control {
        self.nodes.control(self.parts[station.number()].node)
    }

    pub fn packet(&self, id: PacketId) -> Packet {
        self.nodes.packet(id)
    }

    /// The numbers of the moves of a station that has some.
    #[inline]
    pub fn moves(&mut self, station: Station, node: usize) -> Result<std::ops::Range<u32>, Stop> {
        let (start, end) = match self.spans[station.number()] {
            (_, 0) => self.find_moves(station, node)?,
            known => known,
        };
        Ok(start..end)
    }

    #[inline]
    pub fn numbered_move(&self, number: u32) -> Move {
        self.moves[number as usize]
    }

    /// The same, noted for the review.
    #[inline]
    pub fn make_move(&mut self, number: u32) -> Move {
        let chosen = &mut self.moves[number as usize];
        if !chosen.is_made {
            chosen.is_made = true;
            self.made.push(number);
        }
        *chosen
    }

    #[inline]
    pub fn numbered_send(&self, number: u32) -> (Port, PacketId) {
        self.sends[number as usize]
    }

    /// The station after a packet has arrived.
    #[inline]
    pub fn deliver(&mut self, station: Station, port: Port, packet: PacketId) -> Station {
        let key = (station, packet.0 << 1 | port as u32);
        match self.deliveries.get(&key) {
            Some(&known) => known,
            None => {
                let next = self.with_packet(station, port, packet);
                *self.deliveries.entry(key).or_insert(next)
            }
        }
    }

    #[cold]
    fn with_packet(&mut self, station: Station, port: Port, packet: PacketId) -> Station {
        let mut parts = self.parts[station.number()];
        let inbox = &mut parts.inboxes[port as usize];
        *inbox = self.inboxes.push(*inbox, packet);
        self.station(parts)
    }

    #[cold]
    fn find_moves(&mut self, station: Station, node: usize) -> Result<(u32, u32), Stop> {
        let (parts, start) = (self.parts[station.number()], self.moves.len() as u32);
        for (input, inboxes) in self.inputs(parts) {
            let reaction = self.nodes.react(parts.node, input, node)?;
            let first_send = self.sends.len() as u32;
            self.sends.extend(reaction.sends);
            let next = self.station(Parts { node: reaction.next, inboxes });
            self.moves.push(Move {
                input,
                next,
                panics: self.control(next).waiting == Waiting::Failed,
                messages: reaction.messages,
                sends: (first_send, self.sends.len() as u32),
                is_made: false,
            });
            let drops = self.is_ignored(parts.node, input);
            let (from, to, compared) = (parts.node, reaction.next, reaction.compared);
            self.grounds.push(Grounds { from, to, compared, drops });
        }
        self.spans[station.number()] = (start, self.moves.len() as u32);
        Ok(self.spans[station.number()])
    }

    /// What the node can take, and what each leaves at its ports.
    fn inputs(&mut self, Parts { node, inboxes }: Parts) -> Offers {
        let (control, mut inputs) = (self.nodes.control(node), Offers::new());
        let roused = control.initiator || inboxes != <[Inbox; 2]>::default();
        if control.waiting == Waiting::Asleep && roused {
            inputs.push((Input::Wake, inboxes));
        }
        if control.waiting == Waiting::Draw {
            inputs.extend(self.draws.iter().map(|&word| (Input::Draw(word), inboxes)));
        }
        for port in Port::BOTH.into_iter().filter(|&port| control.waiting.accepts(port)) {
            for &(packet, rest) in self.inboxes.takes(inboxes[port as usize]) {
                let mut left_over = inboxes;
                left_over[port as usize] = rest;
                inputs.push((Input::Take(port, packet), left_over));
            }
        }
        let ignored = inputs.iter().position(|&(input, _)| self.is_ignored(node, input));
        ignored.map_or_else(|| inputs.clone(), |at| SmallVec::from_elem(inputs[at], 1))
    }

    fn is_ignored(&mut self, node: NodeState, input: Input) -> bool {
        let chooses = self.follows_hunches && self.nodes.control(node).waiting == Waiting::Either;
        matches!(input, Input::Take(port, packet) if chooses && self.nodes.ignoring(node, port, packet).is_some())
    }

    fn station(&mut self, mut parts: Parts) -> Station {
        // A node that is done would drop its packets one by one, to no effect.
        if let Waiting::Done(_) = self.nodes.control(parts.node).waiting {
            parts.inboxes = Default::default();
        }
        if let Some(number) = self.parts.get_index_of(&parts) {
            return self.flagged[number];
        }
        let (flags, number) = (self.flags(parts), number_in(&mut self.parts, parts));
        self.spans.push((0, 0));
        *self.flagged.push_mut(Station(number << Station::FLAGS | flags))
    }

    fn flags(&mut self, parts: Parts) -> u32 {
        let (waiting, inputs) = (self.nodes.control(parts.node).waiting, self.inputs(parts));
        let drops = inputs.first().is_some_and(|&(input, _)| self.is_ignored(parts.node, input));
        let mut flags = match inputs.len() {
            0 => 0,
            1 => Station::MOVES,
            _ => Station::MOVES | Station::SEVERAL_MOVES,
        };
        for port in Port::BOTH {
            let is_open = self.reorder || parts.inboxes[port as usize] == Inbox::default();
            let listens = match waiting {
                Waiting::Asleep => inputs.is_empty(),
                Waiting::Done(_) => false,
                _ => !drops && waiting.accepts(port) && is_open,
            };
            flags |= if listens { Station::LISTENS[port as usize] } else { 0 };
        }
        if flags == Station::MOVES { flags | Station::ALONE } else { flags }
    }
}
