//! The nodes and links of one election, moved one action at a time.

use ringsmith_protocol::{MAX_PRINT_WORDS, MessageLayout, Port, Program};

use super::links::{Parcel, Pool, Queue, Wiring};
use super::machine::{Control, Effects, Machine, Spins, max_word};
use super::report::judge;
use super::{
    Action, ElectionError, Event, Failure, Packet, Report, Role, Scenario, StageTally, Waiting,
};

/// Later stages are tallied with this one.
const MAX_STAGE: u32 = 1000;
const MAX_VARIABLE_BYTES: usize = 1 << 30;
/// A look ahead calls a run endless after this many packets, and eight for each pair of nodes.
const MESSAGES_AHEAD: u64 = 10_000;

/// An election in progress. Links hold any number of packets, and nothing happens unasked.
///
/// A node's behaviour is fixed by the order of the ports that it takes packets from. To replay
/// hardware, [`take`](Self::take) in the order that it did, and compare each [`Event::Sent`].
#[derive(Clone, Debug)]
pub struct Network<'a> {
    program: &'a Program,
    max_word: u32,
    controls: Vec<Control>,
    variables: Vec<u32>,
    world: World<'a>,
}

/// All that a node's output can change.
#[derive(Clone, Debug)]
struct World<'a> {
    scenario: &'a Scenario,
    layout: &'a MessageLayout,
    /// For each kind of message, its payload and the word that is called `stage`, if any.
    kinds: Vec<(u64, Option<usize>)>,
    wiring: Wiring,
    records: Vec<NodeRecord>,
    pool: Pool,
    stages: Vec<StageTally>,
    sent: u32,
}

/// What waits for a node, and what reports say of it.
#[derive(Clone, Debug)]
struct NodeRecord {
    inboxes: [Queue; 2],
    role: Role,
    /// The last stage that the node entered.
    own_stage: u32,
    /// That, or the stage of a message taken since. What the node sends belongs to it.
    cause_stage: u32,
    draws: u32,
}

impl<'a> Network<'a> {
    /// The scenario's ring, with every node asleep.
    pub fn new(scenario: &'a Scenario) -> Result<Self, ElectionError> {
        scenario.validate()?;
        let (n, program, bits) =
            (scenario.ids.len(), scenario.protocol.program(), scenario.word_bits());
        if n * program.variables * size_of::<u32>() > MAX_VARIABLE_BYTES {
            let reason = format!("{n} nodes of this program need more than 1 GB for variables");
            return Err(ElectionError::TooLarge(reason));
        }
        let mut controls: Vec<_> =
            scenario.ids.iter().map(|&id| Control::asleep(id, false)).collect();
        scenario.initiators.iter().for_each(|&node| controls[node].initiator = true);
        let layout = &program.message;
        let kinds = layout.kinds.iter().enumerate().map(|(index, kind)| {
            let stage = kind.fields.iter().position(|field| field == "stage");
            (layout.bits(index, bits), stage.map(|field| layout.first_field() + field))
        });
        let record = NodeRecord {
            inboxes: [Queue::EMPTY; 2],
            role: Role::Asleep,
            own_stage: 0,
            cause_stage: 1,
            draws: 0,
        };
        let world = World {
            scenario,
            layout,
            kinds: kinds.collect(),
            wiring: Wiring::new(n, &scenario.swapped),
            records: vec![record; n],
            pool: Pool::new(),
            stages: Vec::new(),
            sent: 0,
        };
        let variables = vec![0; n * program.variables];
        Ok(Self { program, max_word: max_word(bits), controls, variables, world })
    }

    /// What a node needs before it can go on.
    #[inline]
    pub fn waiting(&self, node: usize) -> Waiting {
        self.controls[node].waiting
    }

    /// A node's standing.
    pub fn role(&self, node: usize) -> Role {
        self.world.records[node].role
    }

    /// The node and port at the other end of a link.
    #[inline]
    pub fn facing(&self, node: usize, port: Port) -> (usize, Port) {
        self.world.wiring.facing(node, port)
    }

    /// The port of a node that faces the next node.
    pub fn forward(&self, node: usize) -> Port {
        self.world.wiring.forward(node)
    }

    /// The packets sent towards this port and not yet taken, oldest first.
    pub fn pending(&self, node: usize, port: Port) -> impl Iterator<Item = Packet> {
        let queue = self.world.records[node].inboxes[port as usize];
        self.world.pool.iter(queue).map(|parcel| parcel.packet)
    }

    /// Runs a node up to its first wait. It returns false, and does nothing, if the node is awake.
    pub fn wake(&mut self, node: usize, mut see: impl FnMut(Event)) -> Result<bool, ElectionError> {
        if self.waiting(node) != Waiting::Asleep {
            return Ok(false);
        }
        see(Event::Woke { node });
        self.world.records[node].role = Role::Candidate(1);
        self.activate(node, see, |machine, output| machine.wake(output)).map(|()| true)
    }

    /// Gives a node the oldest packet at a port, and runs it up to its next wait.
    ///
    /// It returns `None`, and does nothing, if no packet is there or the node does not accept one.
    pub fn take(
        &mut self,
        node: usize,
        port: Port,
        see: impl FnMut(Event),
    ) -> Result<Option<Packet>, ElectionError> {
        self.take_overtaking(node, port, 0, see)
    }

    /// Like [`Self::take`], on a link that reorders: the packet overtakes `older` others.
    #[inline]
    pub fn take_overtaking(
        &mut self,
        node: usize,
        port: Port,
        older: usize,
        mut see: impl FnMut(Event),
    ) -> Result<Option<Packet>, ElectionError> {
        if !self.waiting(node).accepts(port) {
            return Ok(None);
        }
        let record = &mut self.world.records[node];
        let inbox = &mut record.inboxes[port as usize];
        let Some(Parcel { packet, number, stage }) = self.world.pool.remove(inbox, older) else {
            return Ok(None);
        };
        record.cause_stage = stage;
        see(Event::Took { node, port, packet, number });
        self.activate(node, see, |machine, output| machine.take(port, packet, output))?;
        Ok(Some(packet))
    }

    /// Whether no node can wake or take a packet that matters.
    pub fn is_at_rest(&self) -> bool {
        self.next_action(0).is_none()
    }

    /// How the election would go wrong from here, if each node in turn did all that it could.
    pub fn failure_ahead(&self) -> Result<Option<Failure>, ElectionError> {
        let n = self.controls.len() as u64;
        let (mut network, mut node) = (self.clone(), 0);
        while let Some(action) = network.next_action(node) {
            if u64::from(network.world.sent - self.world.sent) > MESSAGES_AHEAD + 8 * n * n {
                return Ok(Some(Failure::Endless { messages: network.report().messages }));
            }
            node = action.node();
            network.act(action, |_| {})?;
        }
        Ok(network.report().leader.err())
    }

    /// Something that can happen, at the first node from `first` on that has anything to do.
    fn next_action(&self, first: usize) -> Option<Action> {
        (first..self.controls.len()).chain(0..first).find_map(|node| self.actions(node).next())
    }

    /// Whether a node has cause to wake: it is an initiator, or a packet is on its way to it.
    pub fn is_roused(&self, node: usize) -> bool {
        let has_mail = |port| self.pending(node, port).next().is_some();
        self.controls[node].initiator || Port::BOTH.into_iter().any(has_mail)
    }

    /// All that a node can do now. One that is done only drops packets, which does not count.
    pub(super) fn actions(&self, node: usize) -> impl Iterator<Item = Action> {
        let waiting = self.waiting(node);
        let wakes = waiting == Waiting::Asleep && self.is_roused(node);
        let is_open =
            move |&port: &Port| waiting.accepts(port) && !matches!(waiting, Waiting::Done(_));
        let within_reach = if self.world.scenario.reorder { usize::MAX } else { 1 };
        let takes = Port::BOTH.into_iter().filter(is_open).flat_map(move |port| {
            let packets = self.pending(node, port).take(within_reach).enumerate();
            packets.map(move |(overtakes, _)| Action::Take { node, port, overtakes })
        });
        wakes.then_some(Action::Wake(node)).into_iter().chain(takes)
    }

    /// The action that takes this packet, which must be waiting at this port.
    pub fn taking(&self, node: usize, port: Port, packet: Packet) -> Action {
        let place = self.pending(node, port).position(|pending| pending == packet);
        Action::Take { node, port, overtakes: place.expect("the packet is there") }
    }

    /// Does one action. It returns false, and does nothing, if that cannot happen now.
    pub fn act(&mut self, action: Action, see: impl FnMut(Event)) -> Result<bool, ElectionError> {
        match action {
            _ if action.node() >= self.controls.len() => Ok(false),
            Action::Wake(node) => Ok(self.is_roused(node) && self.wake(node, see)?),
            Action::Take { overtakes: 1.., .. } if !self.world.scenario.reorder => Ok(false),
            Action::Take { node, port, overtakes } => {
                Ok(self.take_overtaking(node, port, overtakes, see)?.is_some())
            }
        }
    }

    #[inline]
    fn activate<F: FnMut(Event)>(
        &mut self,
        node: usize,
        see: F,
        run: impl FnOnce(Machine, &mut Output<F>) -> Result<(), Spins>,
    ) -> Result<(), ElectionError> {
        let ring_size = self.controls.len() as u32;
        let (program, control) = (self.program, &mut self.controls[node]);
        let variables = &mut self.variables[node * program.variables..][..program.variables];
        let mut output = Output { world: &mut self.world, node, see };
        run(Machine { program, max: self.max_word, ring_size, control, variables }, &mut output)
            .map_err(|spins| spins.at(node, program))?;
        if let Waiting::Done(_) = control.waiting {
            output.change_role(if control.leads { Role::Leader } else { Role::Follower });
        }
        Ok(())
    }

    /// Reads what a take at this port will need, to bring it into the cache.
    #[inline]
    pub(super) fn warm(&self, node: usize, port: Port) -> u32 {
        let parcel = self.world.pool.iter(self.world.records[node].inboxes[port as usize]).next();
        let variable = self.variables.get(node * self.program.variables);
        self.controls[node].id ^ variable.unwrap_or(&0) ^ parcel.map_or(0, |parcel| parcel.number)
    }

    /// The most packets that the links have held at once.
    #[inline]
    pub(super) fn peak_packets(&self) -> usize {
        self.world.pool.peak()
    }

    /// The counts so far, and the verdict if nothing more were to happen.
    pub fn report(&self) -> Report {
        let stages = self.world.stages.clone();
        Report {
            leader: judge(self.program, self.controls.iter().copied()),
            messages: stages.iter().map(|stage| stage.messages).sum(),
            bits: stages.iter().map(|stage| stage.bits).sum(),
            stages,
        }
    }
}

impl World<'_> {
    #[inline]
    fn tally(&mut self, stage: u32) -> &mut StageTally {
        let index = stage.clamp(1, MAX_STAGE) as usize - 1;
        if index >= self.stages.len() {
            self.stages.resize(index + 1, StageTally::default());
        }
        &mut self.stages[index]
    }
}

/// Carries one node's output into the world.
struct Output<'w, 'a, F> {
    world: &'w mut World<'a>,
    node: usize,
    see: F,
}

impl<F: FnMut(Event)> Output<'_, '_, F> {
    fn change_role(&mut self, role: Role) {
        if std::mem::replace(&mut self.world.records[self.node].role, role) != role {
            (self.see)(Event::Became { node: self.node, role });
        }
    }
}

impl<F: FnMut(Event)> Effects for Output<'_, '_, F> {
    #[inline]
    fn send(&mut self, port: Port, packet: Packet) {
        let (world, node) = (&mut *self.world, self.node);
        let (mut stage, number) = (world.records[node].cause_stage, world.sent);
        if let Packet::Message(words) = &packet {
            let (bits, stage_word) = world.kinds[world.layout.kind_of(words)];
            stage = stage_word.map_or(stage, |word| words[word]);
            let tally = world.tally(stage);
            tally.messages += 1;
            tally.bits += bits;
        }
        world.sent = number.wrapping_add(1);
        let (to, to_port) = world.wiring.facing(node, port);
        let inbox = &mut world.records[to].inboxes[to_port as usize];
        world.pool.push(inbox, Parcel { packet, number, stage });
        (self.see)(Event::Sent { node, port, packet, number, stage });
    }

    fn draw(&mut self, max: u32) -> Option<u32> {
        let (node, drawn) = (self.node, &mut self.world.records[self.node].draws);
        let word = self.world.scenario.random_word(node, *drawn) & max;
        *drawn = drawn.wrapping_add(1);
        (self.see)(Event::Drew { node, word });
        Some(word)
    }

    fn next_stage(&mut self) {
        self.enter_stage(self.world.records[self.node].own_stage.saturating_add(1));
    }

    fn enter_stage(&mut self, stage: u32) {
        let record = &mut self.world.records[self.node];
        (record.own_stage, record.cause_stage) = (stage, stage);
        self.world.tally(stage).candidates += 1;
        self.change_role(Role::Candidate(stage));
    }

    fn print(&mut self, print: u16, words: [u32; MAX_PRINT_WORDS]) {
        (self.see)(Event::Printed { node: self.node, print, words });
    }

    fn defeated(&mut self) {
        self.change_role(Role::Defeated);
    }
}
