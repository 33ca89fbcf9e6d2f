//! Numbers each state of a node as it is met, and remembers how it changes.
//!
//! A ring has very many states but its nodes have few, so the search runs the program rarely.

use std::hash::Hash;

use indexmap::IndexSet;
use ringsmith_protocol::{Operand, Port, Program, Test, Variable};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::alike::Comparisons;
use super::conditions::{Conditions, DRAW_MARK, ID_MARK};
use super::stop::{Misuse, Stop};
use crate::election::machine::{Control, Effects, Machine, max_word};
use crate::election::{Packet, Waiting};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct NodeState(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PacketId(pub u32);

/// What sets a node going.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Wake,
    Take(Port, PacketId),
    Draw(u32),
}

#[derive(Clone)]
pub(super) struct Reaction {
    pub next: NodeState,
    pub sends: SmallVec<[(Port, PacketId); 2]>,
    /// How many of the sends count as messages.
    pub messages: u32,
    pub compared: Comparisons,
}

/// Items in the order in which they were met.
pub(super) type Numbering<T> = IndexSet<T, FxBuildHasher>;

pub(super) fn number_in<T: Eq + Hash>(numbering: &mut Numbering<T>, item: T) -> u32 {
    numbering.insert_full(item).0 as u32
}

/// The states of nodes.
pub(super) struct Nodes<'a> {
    program: &'a Program,
    live: &'a [Vec<Variable>],
    conditions: Conditions,
    reads_initiator: bool,
    /// With the values of the live variables alone, since the others cannot matter.
    states: Numbering<(Control, Vec<u32>)>,
    packets: Numbering<Packet>,
    reactions: FxHashMap<(NodeState, Input), Reaction>,
}

impl<'a> Nodes<'a> {
    pub fn new(program: &'a Program, live: &'a [Vec<Variable>], conditions: Conditions) -> Self {
        let reads_initiator = program.steps.iter().any(|s| s.reads().contains(&Operand::Initiator));
        Self {
            program,
            live,
            conditions,
            reads_initiator,
            states: Numbering::default(),
            packets: Numbering::default(),
            reactions: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.reactions.len()
    }

    pub fn asleep(&mut self, id: u32, initiator: bool) -> NodeState {
        NodeState(number_in(&mut self.states, (Control::asleep(id, initiator), Vec::new())))
    }

    pub fn control(&self, state: NodeState) -> Control {
        self.states[state.0 as usize].0
    }

    pub fn packet(&self, id: PacketId) -> Packet {
        self.packets[id.0 as usize]
    }

    /// What a node does next. Its place in the ring, `node`, serves only to name it in an error.
    pub fn react(&mut self, state: NodeState, input: Input, node: usize) -> Result<Reaction, Stop> {
        if let Some(known) = self.reactions.get(&(state, input)) {
            return Ok(known.clone());
        }
        let reaction = self.run(state, input, node)?;
        self.reactions.insert((state, input), reaction.clone());
        Ok(reaction)
    }

    /// If taking this packet changes nothing and sends nothing, the comparisons that make it so.
    pub fn ignoring(
        &mut self,
        state: NodeState,
        port: Port,
        packet: PacketId,
    ) -> Option<Comparisons> {
        let reaction = self.react(state, Input::Take(port, packet), 0).ok()?;
        (reaction.next == state && reaction.sends.is_empty()).then_some(reaction.compared)
    }

    fn run(&mut self, state: NodeState, input: Input, node: usize) -> Result<Reaction, Stop> {
        let (mut control, ref values) = self.states[state.0 as usize];
        let mut variables = vec![0; self.program.variables];
        for (variable, &value) in self.live[usize::from(control.step)].iter().zip(values) {
            variables[variable.0] = value;
        }
        let (program, max) = (self.program, max_word(self.conditions.bits));
        let ring_size = self.conditions.n as u32;
        let machine =
            Machine { program, max, ring_size, control: &mut control, variables: &mut variables };
        let mut output = Output::default();
        let ran = match input {
            Input::Take(port, packet) => machine.take(port, self.packet(packet), &mut output),
            Input::Draw(word) => machine.draw(word, &mut output),
            Input::Wake => machine.wake(&mut output),
        };
        let Output { sent, compared, misused } = output;
        if let Some((step, marks)) = misused {
            let position = program.positions[step].clone();
            return Err(Misuse { marks, position }.into());
        }
        ran.map_err(|spins| spins.at(node, program))?;
        control.initiator &= self.reads_initiator;
        let mut values = Vec::new();
        match control.waiting {
            Waiting::Done(_) => control.step = 0,
            _ => values.extend(self.live[usize::from(control.step)].iter().map(|v| variables[v.0])),
        }
        let messages =
            sent.iter().filter(|(_, packet)| matches!(packet, Packet::Message(_))).count();
        let number = |(port, packet)| (port, PacketId(number_in(&mut self.packets, packet)));
        Ok(Reaction {
            sends: sent.into_iter().map(number).collect(),
            next: NodeState(number_in(&mut self.states, (control, values))),
            messages: messages as u32,
            compared,
        })
    }
}

#[derive(Default)]
struct Output {
    sent: Vec<(Port, Packet)>,
    compared: Comparisons,
    /// The first step that treats a marked word as a number, and the marks.
    misused: Option<(usize, u32)>,
}

impl Output {
    fn misuses(&mut self, step: usize, word: u32) {
        let marks = word & (ID_MARK | DRAW_MARK);
        self.misused = self.misused.or((marks != 0).then_some((step, marks)));
    }
}

impl Effects for Output {
    fn send(&mut self, port: Port, packet: Packet) {
        self.sent.push((port, packet));
    }

    fn compares(&mut self, step: usize, a: u32, test: Test, b: u32) {
        self.misuses(step, a ^ b);
        if a & b & ID_MARK != 0 && matches!(test, Test::Less | Test::NotLess) {
            self.compared.add(a - ID_MARK, b - ID_MARK);
        }
    }

    fn computes(&mut self, step: usize, a: u32, b: u32) {
        self.misuses(step, a | b);
    }

    fn draw(&mut self, _: u32) -> Option<u32> {
        None
    }
}
