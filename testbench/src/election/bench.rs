//! The links and probes around a ring of running nodes, in software so that they can be tampered
//! with. Whoever runs the nodes asks it for their inputs, and tells it their outputs.

use ringsmith_hdl::election::IdWidth;
use ringsmith_protocol::Port;
use ringsmith_sim::election::{ElectionError, Failure, Packet, Scenario, Waiting};
use ringsmith_sim::progress;

use super::fixture::Fixture;
use super::line::{Change, Line, both_ends};
use super::pins::{Flag, Inputs, Levels, Outputs, Wire};
use super::referee::{Referee, sending_side};
use super::report::{Alarm, Difference, Mismatch, NodeOutputs, Report};
use super::simulator::RAM_START_UP;
use super::timing::Oscillator;
use super::{Error, Sight, Stress, deadline};

/// A node acts on anything new within this many of its own clocks.
const REACTION: u64 = 16;

/// Clocks between looks at Ctrl-C, and at nodes that never rest.
const BATCH: u64 = 2 * FIRST_LOOK_AHEAD;

/// A shorter run costs less than asking the model whether it will ever end.
const FIRST_LOOK_AHEAD: u64 = 2048;

/// Why a run ends early.
pub(crate) enum Stop {
    Differs(Difference),
    /// The protocol has failed, and nobody wants to wait for the deadline.
    Doomed(Failure),
    CannotRun(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::CannotRun(error.into())
    }
}

fn expect_none(difference: Option<Difference>) -> Result<(), Stop> {
    difference.map_or(Ok(()), |difference| Err(Stop::Differs(difference)))
}

/// Is shown all that happens on a bench. The unit type does not look.
pub(crate) trait Watcher {
    fn see(&mut self, clock: u64, sight: Sight);
}

impl<F: FnMut(u64, Sight)> Watcher for F {
    fn see(&mut self, clock: u64, sight: Sight) {
        self(clock, sight);
    }
}

impl Watcher for () {
    fn see(&mut self, _: u64, _: Sight) {}
}

pub(crate) struct Bench<'a, W> {
    scenario: &'a Scenario,
    word_bits: usize,
    deadline: u64,
    awaits_deadline: bool,
    /// A ring in which nothing has changed for this long is at rest.
    lull: u64,
    fixtures: Vec<Fixture>,
    lines: Vec<[Line; 2]>,
    referee: Referee<'a>,
    report: Report,
    clock: u64,
    last_change: u64,
    /// The clock from which a wire is cut or glitches.
    damage_at: Option<u64>,
    watcher: W,
}

impl<'a, W: Watcher> Bench<'a, W> {
    pub fn new(
        width: IdWidth,
        scenario: &'a Scenario,
        stress: &Stress,
        watcher: W,
    ) -> Result<Self, Error> {
        let referee = Referee::new(scenario)?;
        let deadline = deadline(scenario, width);
        let mut fixtures = Vec::new();
        for (node, oscillator) in Oscillator::for_nodes(scenario).into_iter().enumerate() {
            let facing = Port::BOTH.map(|port| referee.network.facing(node, port));
            fixtures.push(Fixture::new(oscillator, scenario.initiators.contains(&node), facing));
        }
        let slowest = scenario.clock_ratio.map_or(1, |ratio| ratio.ceil() as u64);
        let lines = Line::lay(scenario, stress, &referee.network);
        Ok(Self {
            scenario,
            word_bits: width.bits(),
            deadline: deadline.into(),
            awaits_deadline: stress.awaits_deadline,
            lull: REACTION * slowest + scenario.slow_link.map_or(0, |_| stress.slow_link_delay),
            damage_at: lines.iter().flatten().filter_map(Line::damaged_from).min(),
            lines,
            fixtures,
            referee,
            report: Report { bits: Some(0), ..Report::default() },
            clock: 0,
            last_change: 0,
            watcher,
        })
    }

    /// The clock whose edge comes next.
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// The messages so far.
    pub fn messages(&self) -> u64 {
        self.report.messages
    }

    /// What a node last showed.
    pub fn outputs(&self, node: usize) -> Outputs {
        self.fixtures[node].outputs
    }

    /// The word for a node's `random`: the one that its twin in the model draws next.
    pub fn random_word(&self, node: usize) -> u32 {
        self.scenario.random_word(node, self.fixtures[node].draws) & ((1 << self.word_bits) - 1)
    }

    /// The report on a run that has come to rest or stopped, given each node's `leader_id`.
    pub fn conclude(
        mut self,
        ending: Result<(), Stop>,
        leader_ids: impl IntoIterator<Item = u32>,
    ) -> Result<Report, Error> {
        self.fixtures.iter_mut().zip(leader_ids).for_each(|(it, id)| it.leader_id = id);
        match ending.and_then(|()| self.audit()) {
            Ok(()) => {}
            Err(Stop::CannotRun(error)) => return Err(error),
            Err(Stop::Doomed(failure)) => {
                self.report.clocks = self.clock;
                self.report.failure = Some(failure);
            }
            Err(Stop::Differs(difference)) => {
                self.report.clocks = self.clock;
                self.report.mismatch = Some(Mismatch { clock: self.clock, difference });
            }
        }
        self.report.nodes = self.fixtures.iter().map(Fixture::shown).collect();
        Ok(self.report)
    }

    /// Moves on to the next clock, and returns whether the ring has come to rest.
    #[inline]
    pub fn end_clock(&mut self) -> Result<bool, Stop> {
        self.clock += 1;
        let is_due = self.is_lull() || self.clock.is_multiple_of(FIRST_LOOK_AHEAD);
        if is_due { self.take_stock() } else { Ok(false) }
    }

    #[inline]
    fn is_lull(&self) -> bool {
        self.clock - self.last_change > self.lull
    }

    #[cold]
    fn take_stock(&mut self) -> Result<bool, Stop> {
        if self.is_lull() {
            if self.is_at_rest()? {
                return Ok(true);
            }
            self.last_change = self.clock;
            self.give_up_if_stuck()?;
        }
        if self.clock >= FIRST_LOOK_AHEAD && self.clock.is_power_of_two() {
            self.give_up_if_endless()?;
        }
        if self.clock.is_multiple_of(BATCH) {
            if progress::interrupted() {
                return Err(ElectionError::Interrupted.into());
            }
            self.is_at_rest()?;
        }
        Ok(false)
    }

    fn give_up_if_stuck(&self) -> Result<(), Stop> {
        if self.awaits_deadline {
            return Ok(());
        }
        let network = &self.referee.network;
        let is_level = || (0..self.fixtures.len()).all(|node| self.referee.arrears(node).is_none());
        match network.report().leader {
            // Nodes that send to one that has stopped never draw level.
            Err(failure @ Failure::Panics { .. }) if !self.report.alarms.is_empty() => {
                Err(Stop::Doomed(failure))
            }
            Err(failure) if network.is_at_rest() && is_level() => Err(Stop::Doomed(failure)),
            _ => Ok(()),
        }
    }

    fn give_up_if_endless(&self) -> Result<(), Stop> {
        if !self.awaits_deadline
            && let Some(failure @ Failure::Endless { .. }) = self.referee.network.failure_ahead()?
        {
            return Err(Stop::Doomed(failure));
        }
        Ok(())
    }

    /// Whether every node has started and none has work left. It also enforces the deadline.
    fn is_at_rest(&self) -> Result<bool, Stop> {
        let mut at_rest = true;
        for (node, fixture) in self.fixtures.iter().enumerate() {
            let started =
                fixture.edges(self.clock) > RAM_START_UP && fixture.oscillator.release < self.clock;
            at_rest &= started && !fixture.outputs.is_busy();
            if fixture.outputs.is_busy()
                && fixture.clocks_awake(self.clock) > self.deadline + REACTION
            {
                let hang = Difference::new(node, "error", 1, 0);
                return Err(Stop::Differs(hang.noting("it hangs silently past its deadline")));
            }
        }
        Ok(at_rest)
    }

    /// Notes a link that is damaged in this clock.
    pub fn watch_damage(&mut self) {
        let clock = self.clock;
        if self.report.fault_at.is_none() && self.damage_at.is_some_and(|from| from <= clock) {
            let damaged = self.lines.iter().flatten().filter(|line| line.shows_damage(clock));
            self.report.fault_at = damaged.filter_map(Line::damaged_from).min();
        }
    }

    /// What a node sees at this clock's edge. Ask before any node has that edge.
    #[inline]
    pub fn sense(&mut self, node: usize) -> Inputs {
        let (clock, fixture) = (self.clock, &mut self.fixtures[node]);
        let links = fixture.facing.map(|(from, port)| self.lines[from][port as usize].seen(clock));
        let inputs = Inputs::new(links, clock < fixture.oscillator.release, fixture.is_initiator);
        if std::mem::replace(&mut fixture.inputs, inputs) != inputs {
            self.last_change = clock;
            self.watcher.see(clock, fixture.pins(node));
        }
        inputs
    }

    /// Whether a node has an edge in this clock. It need not be asked if all share one clock.
    #[inline]
    pub fn ticks(&mut self, node: usize) -> bool {
        let fixture = &mut self.fixtures[node];
        let ticks = fixture.oscillator.ticks(self.clock);
        fixture.missed += u64::from(!ticks);
        ticks
    }

    /// Keeps the ring from counting as at rest, if something goes on that the bench is not shown.
    #[inline]
    pub fn stir_if(&mut self, is_active: bool) {
        self.last_change = std::hint::select_unpredictable(is_active, self.clock, self.last_change);
    }

    /// Takes what a node shows after its edge. It must be told of each move of a strobe or a flag,
    /// and of the other pins' too if it is to `sense` for the neighbours.
    #[inline]
    pub fn observe(
        &mut self,
        node: usize,
        outputs: Outputs,
        leader_id: impl FnOnce() -> u32,
    ) -> Result<(), Stop> {
        let fixture = &mut self.fixtures[node];
        let before = std::mem::replace(&mut fixture.outputs, outputs);
        if outputs.get(Flag::Done) {
            fixture.leader_id = leader_id();
        }
        self.last_change = self.clock;
        self.watcher.see(self.clock, fixture.pins(node));
        if outputs.flags() != before.flags() {
            self.follow_flags(node, before)?;
        }
        // A sound node moves one strobe at a time, so taking the other first makes branches regular.
        let right_stayed = outputs.levels(Port::Right).get(Wire::Strobe)
            == before.levels(Port::Right).get(Wire::Strobe);
        let first = Port::from_word(right_stayed.into());
        self.follow_link(node, first)?;
        self.follow_link(node, first.other())
    }

    /// The nodes and ports at the two ends of the slow link.
    pub fn slow_ends(&self) -> Option<[(usize, Port); 2]> {
        self.scenario
            .slow_link
            .map(|node| both_ends(&self.referee.network, node, self.referee.network.forward(node)))
    }

    /// Whether the last move of the neighbour's strobe has yet to reach this port.
    #[inline]
    pub fn is_strobe_held(&self, node: usize, port: Port) -> bool {
        let (from, port) = self.fixtures[node].facing[port as usize];
        self.lines[from][port as usize].holds_strobe(self.clock)
    }

    fn follow_flags(&mut self, node: usize, before: Outputs) -> Result<(), Stop> {
        let (clock, fixture) = (self.clock, &mut self.fixtures[node]);
        let outputs = fixture.outputs;
        let rose = |flag| outputs.get(flag) && !before.get(flag);
        let see = &mut |event| self.watcher.see(clock, Sight::Model(event));
        if rose(Flag::Awake) {
            let unprompted = !self.referee.network.is_roused(node);
            expect_none(unprompted.then(|| Difference::new(node, "awake", 0, 1)))?;
            fixture.woke_at = fixture.edges(clock + 1);
            self.referee.woke(node, see)?;
        }
        for (flag, port) in [(Flag::ChoseLeft, Port::Left), (Flag::ChoseRight, Port::Right)] {
            if rose(flag) {
                self.referee.chose(node, port, see)?;
            }
        }
        fixture.draws += u32::from(outputs.has_drawn_since(before));
        fixture.pulses += u64::from(rose(Flag::Sent));
        if rose(Flag::Done) || rose(Flag::Leader) {
            self.report.clocks = clock;
            let expected =
                NodeOutputs { error: outputs.get(Flag::Error), ..self.referee.final_outputs(node) };
            expect_none(expected.difference(node, fixture.shown()))?;
        }
        if rose(Flag::Error) {
            self.report.clocks = clock;
            self.report.alarms.push(Alarm { node, clock });
            let has_cause = self.report.fault_at.is_some()
                || self.referee.network.waiting(node) == Waiting::Failed
                || outputs.get(Flag::Awake) && fixture.clocks_awake(clock + 1) >= self.deadline;
            expect_none((!has_cause).then(|| Difference::new(node, "error", 0, 1)))?;
        }
        Ok(())
    }

    #[inline]
    fn follow_link(&mut self, node: usize, port: Port) -> Result<(), Stop> {
        let (clock, levels) = (self.clock, self.fixtures[node].outputs.levels(port));
        match self.lines[node][port as usize].drive(levels, clock) {
            Change::None => return Ok(()),
            Change::Edge => {}
            Change::FlippedBit => _ = self.report.fault_at.get_or_insert(clock),
            Change::SpoiltWord => {
                let (receiver, _) = self.fixtures[node].facing[port as usize];
                self.fixtures[receiver].was_hit = true;
            }
        }
        let sniffer = &mut self.fixtures[node].sniffers[port as usize];
        if sniffer.edge(levels, self.word_bits) {
            self.follow_word(node, port, levels)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn follow_word(&mut self, node: usize, port: Port, levels: Levels) -> Result<(), Stop> {
        let (clock, fixture) = (self.clock, &mut self.fixtures[node]);
        let layout = &self.scenario.protocol.program().message;
        let packet = fixture.sniffers[port as usize].end_word(levels, self.word_bits, layout);
        let packet = packet.map_err(|breach| {
            Stop::Differs(Difference::new(node, sending_side(port), breach.expected, breach.actual))
        })?;
        let Some(packet) = packet else { return Ok(()) };
        self.watcher.see(clock, Sight::Carried { node, port, packet });
        if let Packet::Message(words) = &packet {
            let bits = layout.bits(layout.kind_of(words), self.word_bits as u32);
            self.report.messages += 1;
            self.report.bits = self.report.bits.map(|total| total + bits);
            fixture.messages += 1;
        }
        expect_none(self.referee.sent(node, port, packet))?;
        let see = &mut |event| self.watcher.see(clock, Sight::Model(event));
        Ok(self.referee.carried(node, port, see)?)
    }

    /// Checks the ring at rest. What each node knew when it became done has been checked already.
    fn audit(&mut self) -> Result<(), Stop> {
        let nodes = || self.fixtures.iter().enumerate();
        let deaf = |fixture: &Fixture| fixture.was_hit && !fixture.outputs.get(Flag::Error);
        if let Some(node) = self.fixtures.iter().position(deaf) {
            let silence = Difference::new(node, "error", 1, 0);
            return Err(Stop::Differs(silence.noting("it took a flipped bit")));
        }
        let first_alarm = self.report.alarms.first().map(|alarm| alarm.clock);
        if self.report.fault_at.zip(first_alarm).is_some_and(|(fault, alarm)| fault <= alarm) {
            // A damaged link excuses only what the lost messages would have put right.
            self.report.failure = self.referee.network.failure_ahead()?;
            return Ok(());
        }
        if let Some(arrears) = nodes().find_map(|(node, _)| self.referee.arrears(node)) {
            let late = |alarm: &Alarm| {
                let (node, deadline) = (alarm.node, self.deadline);
                arrears.clone().noting(format!(
                    "node {node} raised `error` at clock {}; the deadline is {deadline} clocks, \
                     and a full queue makes its sender wait",
                    alarm.clock
                ))
            };
            return Err(Stop::Differs(self.report.alarms.first().map(late).unwrap_or(arrears)));
        }
        for (node, fixture) in nodes() {
            expect_none(self.referee.final_outputs(node).difference(node, fixture.shown()))?;
            let miscount = || Difference::new(node, "sent", fixture.messages, fixture.pulses);
            expect_none((fixture.pulses != fixture.messages).then(miscount))?;
        }
        self.report.failure = self.referee.network.report().leader.err();
        Ok(())
    }
}
