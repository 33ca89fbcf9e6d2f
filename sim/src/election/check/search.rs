//! A depth-first search of one ring's schedules, for the longest run or one that fails.
//!
//! In each state it follows only a *persistent set* of actions: those of a group of nodes whose
//! choices nothing outside the group can change before one of them acts. Every complete run is then
//! a reordering of one that is followed, with the same messages and the same end, and an endless
//! run exists among those followed if any exists.

use ringsmith_protocol::{Port, Program, Variable};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::MAX_CHECK_NODES;
use super::automaton::{Input, LinkState, Links, NodeState, Nodes};
use crate::bits::ones;
use crate::election::links::Wiring;
use crate::election::report::judge;
use crate::election::{ElectionError, Failure, Packet, Scenario, Waiting};
use crate::progress;

/// A run with more messages than this is taken to be endless. It bounds the recursion too.
const MAX_MESSAGES: u32 = 1000;
/// With what is remembered of nodes and links, this is about 1 GB.
const MAX_REMEMBERED: usize = 7_000_000;
/// A remembered reaction or link costs about as much memory as this many states of the ring.
const PART_WEIGHT: usize = 8;

/// Why a search ended early.
pub(super) enum Stop {
    Fails(Failure),
    Refused(ElectionError),
}

/// An action, with the packet taken, if it is not a node's waking.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub node: usize,
    pub takes: Option<(Port, Packet)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Station {
    node: NodeState,
    inboxes: [LinkState; 2],
}

type State = [Station; MAX_CHECK_NODES];

#[derive(Clone, Copy)]
struct Choice {
    node: usize,
    input: Input,
    /// What a take leaves in the link.
    rest: LinkState,
}

type Choices = SmallVec<[Choice; 8]>;

pub(super) struct Search<'a> {
    program: &'a Program,
    scenario: &'a Scenario,
    n: usize,
    wiring: Wiring,
    nodes: Nodes<'a>,
    links: Links,
    /// The most messages still to come, from each finished state that offers a choice.
    remaining: FxHashMap<Box<[Station]>, u32>,
    path: Vec<Choice>,
}

impl<'a> Search<'a> {
    pub fn new(scenario: &'a Scenario, live: &'a [Vec<Variable>]) -> Self {
        let (program, n) = (scenario.protocol.program(), scenario.ids.len());
        Self {
            program,
            scenario,
            n,
            wiring: Wiring::new(n, &scenario.swapped),
            nodes: Nodes::new(program, live),
            links: Links::new(scenario.reorder),
            remaining: FxHashMap::default(),
            path: Vec::new(),
        }
    }

    /// The run that the last search ended with.
    pub fn path(&self) -> Vec<Move> {
        let packet = |(port, id)| (port, self.nodes.packet(id));
        self.path
            .iter()
            .map(|step| Move { node: step.node, takes: step.input.map(packet) })
            .collect()
    }

    /// The most messages of any run in which these nodes initiate.
    pub fn costliest_run(&mut self, initiators: &[usize]) -> Result<u64, Stop> {
        let mut state = State::default();
        for (node, &id) in self.scenario.ids.iter().enumerate() {
            state[node].node = self.nodes.asleep(id, initiators.contains(&node));
        }
        self.path.clear();
        let worst = self.longest(state, 0)?;
        self.retrace(state)?;
        Ok(worst.into())
    }

    /// The most messages to come. On a failure, `path` is left leading to it.
    fn longest(&mut self, mut state: State, sent_before: u32) -> Result<u32, Stop> {
        let (depth, mut sent) = (self.path.len(), 0);
        let mut choices = self.choices(&state);
        while let [only] = choices[..] {
            sent += self.apply(&mut state, only, sent_before + sent)?;
            choices = self.choices(&state);
        }
        let mut most = 0;
        if choices.is_empty() {
            self.verdict(&state)?;
        } else if let Some(&known) = self.remaining.get(&state[..self.n]) {
            most = known;
        } else {
            for &choice in &choices {
                most = most.max(self.longest_after(state, choice, sent_before + sent)?);
            }
            self.remember(&state, most).map_err(Stop::Refused)?;
        }
        self.path.truncate(depth);
        Ok(sent + most)
    }

    fn longest_after(&mut self, mut state: State, choice: Choice, sent: u32) -> Result<u32, Stop> {
        let first = self.apply(&mut state, choice, sent)?;
        let rest = self.longest(state, sent + first)?;
        self.path.pop();
        Ok(first + rest)
    }

    /// Leaves a longest run in `path`.
    fn retrace(&mut self, mut state: State) -> Result<(), Stop> {
        loop {
            let choices = self.choices(&state);
            let Some(mut best) = choices.first().map(|&first| (0, first)) else { return Ok(()) };
            for &choice in choices.iter().filter(|_| choices.len() > 1) {
                let messages = self.longest_after(state, choice, 0)?;
                if messages > best.0 {
                    best = (messages, choice);
                }
            }
            self.apply(&mut state, best.1, 0)?;
        }
    }

    fn remember(&mut self, state: &State, most: u32) -> Result<(), ElectionError> {
        self.remaining.insert(state[..self.n].into(), most);
        if self.remaining.len() + PART_WEIGHT * (self.nodes.len() + self.links.len())
            > MAX_REMEMBERED
        {
            let n = self.n;
            return Err(ElectionError::TooLarge(format!(
                "one ring of {n} nodes has more than 1 GB of states to search; try a smaller ring"
            )));
        }
        if progress::interrupted() { Err(ElectionError::Interrupted) } else { Ok(()) }
    }

    fn verdict(&self, state: &State) -> Result<(), Stop> {
        let controls = state[..self.n].iter().map(|station| self.nodes.control(station.node));
        judge(self.program, controls).map(drop).map_err(Stop::Fails)
    }

    fn waiting(&self, station: &Station) -> Waiting {
        self.nodes.control(station.node).waiting
    }

    /// Takes an action, and returns how many messages it sent.
    fn apply(&mut self, state: &mut State, choice: Choice, sent_before: u32) -> Result<u32, Stop> {
        let Choice { node, input, rest } = choice;
        self.path.push(choice);
        let reaction = (self.nodes.react(state[node].node, input))
            .map_err(|spins| Stop::Refused(spins.at(node, self.program)))?;
        let messages = sent_before + reaction.messages;
        if messages > MAX_MESSAGES {
            return Err(Stop::Fails(Failure::Endless { messages: messages.into() }));
        }
        state[node].node = reaction.next;
        if let Some((port, _)) = input {
            state[node].inboxes[port as usize] = rest;
        }
        // A node that is done would drop its packets one by one, to no effect.
        match self.waiting(&state[node]) {
            Waiting::Done(_) => state[node].inboxes = Default::default(),
            Waiting::Failed => self.verdict(state)?,
            _ => {}
        }
        for (port, packet) in reaction.sends {
            let (to, port) = self.wiring.facing(node, port);
            if !matches!(self.waiting(&state[to]), Waiting::Done(_)) {
                let inbox = &mut state[to].inboxes[port as usize];
                *inbox = self.links.push(*inbox, packet);
            }
        }
        Ok(reaction.messages)
    }

    /// The smallest persistent set. It is empty only if no node can act.
    fn choices(&mut self, state: &State) -> Choices {
        // For each node: its actions, and the neighbours whose packets could add to them.
        let (mut actions, mut depends_on) = ([0; MAX_CHECK_NODES], [0u64; MAX_CHECK_NODES]);
        for (node, station) in state[..self.n].iter().enumerate() {
            let control = self.nodes.control(station.node);
            let asleep = control.waiting == Waiting::Asleep;
            if asleep && (control.initiator || station.inboxes != <[LinkState; 2]>::default()) {
                return Choices::from_elem(
                    Choice { node, input: None, rest: LinkState::default() },
                    1,
                );
            }
            if matches!(control.waiting, Waiting::Done(_)) {
                continue;
            }
            for port in Port::BOTH.into_iter().filter(|&p| asleep || control.waiting.accepts(p)) {
                let takes = self.links.takes(station.inboxes[port as usize]).len();
                actions[node] += takes;
                if takes == 0 || self.scenario.reorder {
                    depends_on[node] |= 1 << self.wiring.facing(node, port).0;
                }
            }
        }
        let groups =
            (0..self.n).filter(|&node| actions[node] > 0).map(|node| closure(node, &depends_on));
        let group =
            groups.min_by_key(|&group| ones(group).map(|node| actions[node]).sum::<usize>());
        let mut choices = Choices::new();
        for node in ones(group.unwrap_or(0)) {
            let waiting = self.waiting(&state[node]);
            for port in Port::BOTH.into_iter().filter(|&port| waiting.accepts(port)) {
                let takes = self.links.takes(state[node].inboxes[port as usize]).iter();
                choices.extend(takes.map(|&(packet, rest)| Choice {
                    node,
                    input: Some((port, packet)),
                    rest,
                }));
            }
        }
        choices
    }
}

/// A node and all that it depends on, as a set of bits.
fn closure(node: usize, depends_on: &[u64]) -> u64 {
    let (mut group, mut added) = (0, 1 << node);
    while added != 0 {
        group |= added;
        added = ones(added).fold(0, |all, member| all | depends_on[member]) & !group;
    }
    group
}
