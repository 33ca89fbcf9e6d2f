//! A ring of stations as a system of states and moves, reduced to *persistent sets*.
//!
//! In each state only the moves of one group of nodes are offered: a group whose choices nothing
//! outside it can change before one of them moves. Every complete run is then a reordering of one
//! that is offered, with the same messages and the same end, and if any run is endless, an offered
//! one is.

use ringsmith_protocol::{Port, Program, Variable};
use smallvec::SmallVec;

use super::MAX_CHECK_NODES;
use super::alike::Comparisons;
use super::automaton::Input;
use super::cases::Ring;
use super::conditions::Conditions;
use super::station::{Station, Stations};
use super::stop::Stop;
use crate::bits::ones;
use crate::election::links::Wiring;
use crate::election::report::judge;
use crate::election::{Action, ElectionError, Network, Scenario};

/// What is known of stations serves ring after ring, until it outgrows the processor's cache.
const KEPT_BYTES: usize = 16 << 20;
const MOST_BYTES: usize = 1 << 30;

/// The bits of one of a [`State`]'s sets of nodes.
const SET: usize = 12;
const FIRST_OF_EACH_SET: u64 = 1 | 1 << SET | 1 << (2 * SET) | 1 << (3 * SET) | 1 << (4 * SET);
const _: () = assert!(MAX_CHECK_NODES <= SET);

pub(super) type Configuration = [Station; MAX_CHECK_NODES];

#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub stations: Configuration,
    /// For each flag of a station, the nodes that have it. The last two are turned so as to mean
    /// listening to the node before and to the node after.
    sets: u64,
}

/// A node, and the number of a move of its station.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    node: u32,
    number: u32,
}

/// A set of ports of nodes. Each stands for taking the oldest packet there.
#[derive(Clone, Copy)]
pub(super) struct Takes(u32);

impl Takes {
    pub const NONE: Self = Self(0);

    pub fn covers(self, take: Self) -> bool {
        self.0 & take.0 != 0
    }

    pub fn includes(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without_node_of(self, choice: Choice) -> Self {
        Self(self.0 & !(0b11 << (2 * choice.node)))
    }
}

pub(super) type Choices = SmallVec<[Choice; 12]>;

pub(super) struct System<'a> {
    program: &'a Program,
    live: &'a [Vec<Variable>],
    conditions: Conditions,
    stations: Stations<'a>,
    n: usize,
    facing: [[(usize, Port); 2]; MAX_CHECK_NODES],
    /// For each node and each value of a station's flags, its bits in [`State::sets`].
    members: [[u64; 1 << Station::FLAGS]; MAX_CHECK_NODES],
    swapped: Option<u64>,
    /// The ID that has to win, if one has to.
    winner: Option<u32>,
}

impl<'a> System<'a> {
    pub fn new(program: &'a Program, live: &'a [Vec<Variable>], conditions: Conditions) -> Self {
        Self {
            program,
            live,
            conditions,
            stations: Stations::new(program, live, conditions),
            n: conditions.n,
            facing: [[(0, Port::Left); 2]; MAX_CHECK_NODES],
            members: Default::default(),
            swapped: None,
            winner: None,
        }
    }

    /// Turns to another ring. States of the last one mean nothing from here on.
    pub fn lay(&mut self, ring: &Ring) {
        if self.stations.bytes() > KEPT_BYTES {
            self.stations = Stations::new(self.program, self.live, self.conditions);
        }
        self.winner = self.conditions.winner.map(|winner| winner.among(ring.ids.iter().copied()));
        if self.swapped.replace(ring.swapped) == Some(ring.swapped) {
            return;
        }
        let wiring = Wiring::new(self.n, &ones(ring.swapped).collect::<Vec<_>>());
        for node in 0..self.n {
            self.facing[node] = Port::BOTH.map(|port| wiring.facing(node, port));
            let sets = match wiring.forward(node) {
                Port::Right => [0, 1, 2, 3, 4],
                Port::Left => [0, 1, 2, 4, 3],
            };
            self.members[node] = std::array::from_fn(|flags| {
                ones(flags as u64).map(|flag| 1 << (sets[flag] * SET + node)).sum()
            });
        }
    }

    /// The comparisons on which the search of this ring rests. It is `None` if a hunch was wrong:
    /// the search must then be redone, and later ones follow no hunch.
    pub fn review(&mut self) -> Option<Comparisons> {
        let Some(mut compared) = self.stations.review() else {
            self.conditions.follows_hunches = false;
            self.stations = Stations::new(self.program, self.live, self.conditions);
            return None;
        };
        // The verdict is about the smallest or the largest ID, whether or not a node found it out.
        if let Some(winner) = self.winner.filter(|_| self.conditions.marks_ids()) {
            (0..self.n as u32).for_each(|id| compared.add(id, winner));
        }
        Some(compared)
    }

    pub fn start(&mut self, ring: &Ring, initiators: u64) -> State {
        let mut state = State::default();
        for (node, &id) in ring.ids.iter().enumerate() {
            let id = self.conditions.marked(id);
            let station = self.stations.asleep(id, initiators >> node & 1 == 1);
            self.put(&mut state, node, station);
        }
        state
    }

    /// Refuses to go on if that would take too much memory, with `bytes` held by the caller.
    pub fn check_room(&self, bytes: usize) -> Result<(), Stop> {
        if bytes + self.stations.bytes() > MOST_BYTES {
            return Err(Stop::from(ElectionError::TooLarge(format!(
                "one ring of {} nodes has more than 1 GB of states to search; try a smaller ring",
                self.n
            ))));
        }
        if crate::progress::interrupted() { Err(ElectionError::Interrupted.into()) } else { Ok(()) }
    }

    #[inline]
    fn put(&self, state: &mut State, node: usize, station: Station) {
        state.stations[node] = station;
        state.sets &= !(FIRST_OF_EACH_SET << node);
        state.sets |= self.members[node][station.flags()];
    }

    /// The one move of a persistent set, if there is such a set. Otherwise it fills `choices`.
    #[inline(always)]
    pub fn only_choice(
        &mut self,
        state: &State,
        choices: &mut Choices,
    ) -> Result<Option<Choice>, Stop> {
        let node = state.sets.trailing_zeros();
        if node < SET as u32 {
            let number = self.stations.moves(state.stations[node as usize], node as usize)?.start;
            return Ok(Some(Choice { node, number }));
        }
        self.choices(state, choices)?;
        Ok((choices.len() == 1).then(|| choices[0]))
    }

    /// The choice as a set of takes. It is empty for a move that must not sleep.
    #[inline]
    pub fn take(&self, choice: Choice) -> Takes {
        match self.stations.numbered_move(choice.number).input {
            Input::Take(port, _) if self.conditions.lets_moves_sleep => {
                Takes(1 << (2 * choice.node + port as u32))
            }
            _ => Takes::NONE,
        }
    }

    pub fn is_draw(&self, choice: Choice) -> bool {
        matches!(self.stations.numbered_move(choice.number).input, Input::Draw(_))
    }

    /// The smallest persistent set. It is empty only if no node can move.
    #[inline]
    pub fn choices(&mut self, state: &State, choices: &mut Choices) -> Result<(), Stop> {
        choices.clear();
        for node in ones(self.smallest_group(state)) {
            for number in self.stations.moves(state.stations[node], node)? {
                choices.push(Choice { node: node as u32, number });
            }
        }
        Ok(())
    }

    /// A node depends on the neighbours that it listens to, so a group is an arc of the ring.
    #[inline]
    fn smallest_group(&self, state: &State) -> u64 {
        let (n, everyone) = (self.n as u32, (1 << self.n) - 1);
        let [_, moving, several, behind, ahead] =
            std::array::from_fn(|set| state.sets >> (set * SET) & everyone);
        let (behind, ahead) = (behind | behind << n, ahead | ahead << n);
        let (mut fewest, mut best) = (u32::MAX, 0);
        for node in ones(moving).map(|node| node as u32) {
            let before = (behind << (63 - node - n)).leading_ones().min(n);
            let length = (before + 1 + (ahead >> node).trailing_ones()).min(n);
            let arc: u64 = ((1 << length) - 1) << (node + n - before);
            let group = (arc | arc >> n | arc >> (2 * n)) & moving;
            let moves = (group | (group & several) << SET).count_ones();
            if moves < fewest {
                (fewest, best) = (moves, group);
            }
        }
        best
    }

    /// Makes a move, and returns how many messages it sent.
    #[inline]
    pub fn apply(&mut self, state: &mut State, choice: Choice) -> Result<u32, Stop> {
        let (node, made) = (choice.node as usize, self.stations.make_move(choice.number));
        self.put(state, node, made.next);
        if made.panics {
            self.verdict(state)?;
        }
        for send in made.sends.0..made.sends.1 {
            let (port, packet) = self.stations.numbered_send(send);
            let (to, port) = self.facing[node][port as usize];
            let station = self.stations.deliver(state.stations[to], port, packet);
            self.put(state, to, station);
        }
        Ok(made.messages)
    }

    /// Judges a state in which the run is over.
    pub fn verdict(&self, state: &State) -> Result<(), Stop> {
        let controls = state.stations[..self.n].iter().map(|&it| self.stations.control(it));
        let winner = self.winner.map(|id| self.conditions.marked(id));
        Ok(judge(self.program, controls)?.must_be(winner)?)
    }

    /// Writes a path of choices into the scenario of its ring. A choice names the packet that a
    /// node takes, and a schedule its place in the link.
    pub fn record(&self, path: &[Choice], scenario: &mut Scenario) -> Result<(), ElectionError> {
        let inputs =
            path.iter().map(|it| (it.node as usize, self.stations.numbered_move(it.number).input));
        for (node, input) in inputs.clone() {
            if let Input::Draw(word) = input {
                scenario.draws.resize(self.n, Vec::new());
                scenario.draws[node].push(word);
            }
        }
        let mut network = Network::new(scenario)?;
        let mut schedule = Vec::new();
        for (node, input) in inputs {
            let action = match input {
                // A network's node draws as it goes, which only sends its packets sooner.
                Input::Draw(_) => continue,
                Input::Wake => Action::Wake(node),
                Input::Take(port, packet) => {
                    network.taking(node, port, self.stations.packet(packet))
                }
            };
            network.act(action, |_| {})?;
            schedule.push(action);
        }
        scenario.schedule = schedule;
        Ok(())
    }
}
