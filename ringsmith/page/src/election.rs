//! A run of an election.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use ringsmith_hdl::election::{DEFAULT_NAME, IdWidth, Ring, compile};
use ringsmith_protocol::{Builtin, Source};
use ringsmith_sim::election::view::{Listing, SpaceTime};
use ringsmith_sim::election::{
    self, Action, Event, Finding, Network, Packet, Port, Protocol, Report, Role, Scenario, Waiting,
    shuffled_ids,
};
use ringsmith_sim::scenario::to_json;
use ringsmith_sim::typed;
use serde_json::{Value, json};

use crate::view::{Kind, Standing, Verdict, View, counted};
use crate::{Lab, MAX_STEPS, Touch, WrittenDesign, ensure_drawable, too_long};

const EVEN: &str = "random delays";
const SLOW: &str = "one slow link";
const REORDERING: &str = "links reorder";
/// Small, so that the text stays legible when the diagram is fitted beside the ring.
const SCREEN_GRID: (f64, f64) = (620.0, 230.0);
const ACTIONS_LISTED: usize = 200;
const PACKETS_SHOWN: usize = 3;
/// A node can send any number of packets in one action.
const MAX_EVENTS: usize = 100_000;

pub struct ElectionRun {
    scenario: Scenario,
    /// The whole run, or the start of a very long one, with times.
    events: Vec<(u64, Event)>,
    /// Where each step's events start.
    starts: Vec<usize>,
    /// How it ends, unless that is past the events kept.
    report: Option<Report>,
    at: usize,
}

impl ElectionRun {
    pub fn new(scenario: Scenario) -> Result<Self> {
        ensure_drawable(scenario.ids.len())?;
        let (mut events, mut starts, mut is_whole) = (Vec::new(), Vec::new(), true);
        let report = scenario.run(|time, event| {
            if matches!(event, Event::Woke { .. } | Event::Took { .. }) {
                is_whole &= starts.len() < MAX_STEPS as usize && events.len() < MAX_EVENTS;
                starts.extend(is_whole.then_some(events.len()));
            }
            events.extend(is_whole.then_some((time, event)));
        })?;
        Ok(Self { scenario, events, starts, report: is_whole.then_some(report), at: 0 })
    }

    pub fn of(design: &WrittenDesign) -> Result<Self> {
        let protocol = match Builtin::ALL.into_iter().find(|it| it.source().text == design.text) {
            Some(builtin) => builtin.into(),
            None => {
                Protocol::parse(Source { name: "protocol.rs".into(), text: design.text.clone() })?
            }
        };
        Self::new(timed(Scenario::new(protocol, typed::numbers(&design.size)?), &design.scheduler))
    }

    fn events_so_far(&self) -> &[(u64, Event)] {
        &self.events[..self.starts.get(self.at).copied().unwrap_or(self.events.len())]
    }

    /// The network after the steps so far, and the actions that they were.
    fn replay(&self) -> Result<(Network<'_>, Vec<Action>)> {
        let (mut network, mut actions) = (Network::new(&self.scenario)?, Vec::new());
        for &(_, event) in self.events_so_far() {
            let action = match event {
                Event::Woke { node } => Action::Wake(node),
                Event::Took { node, port, packet, .. } => network.taking(node, port, packet),
                _ => continue,
            };
            network.act(action, |_| {})?;
            actions.push(action);
        }
        Ok((network, actions))
    }

    fn diagram(&self, grid: Option<(f64, f64)>) -> Result<String> {
        let mut diagram = SpaceTime::new(&self.scenario)?.with_grid(grid);
        self.events_so_far().iter().for_each(|&(time, event)| diagram.record(time, event));
        Ok(diagram.finish("ticks"))
    }

    fn status(&self, network: &Network) -> (Standing, String, String) {
        let sent = network.report().messages;
        let ending = self.report.as_ref().filter(|_| self.at == self.starts.len());
        match ending.map(|report| &report.leader) {
            None => (Standing::Open, format!("{sent} sent"), String::new()),
            Some(Ok(leader)) => {
                let note =
                    format!("Every node knows the leader, after {}.", counted(sent, "message"));
                (Standing::Good, format!("{} wins", leader.id), note)
            }
            Some(Err(failure)) => (Standing::Bad, "fails".into(), failure.to_string()),
        }
    }

    fn node(&self, network: &Network, node: usize) -> Value {
        let layout = &self.scenario.protocol.program().message;
        let inboxes = Port::BOTH.map(|port| {
            let packets = network.pending(node, port).take(PACKETS_SHOWN).map(|packet| {
                let is_notice = matches!(packet, Packet::Notification(_));
                json!({ "text": packet.describe(layout), "isNotice": is_notice })
            });
            json!({
                "port": port,
                "isClockwise": port != network.forward(node),
                "isAwaited": network.waiting(node).accepts(port),
                "packets": packets.collect_vec(),
                "count": network.pending(node, port).count(),
            })
        });
        let role = network.role(node);
        json!({
            "id": self.scenario.ids[node],
            "role": role.to_string(),
            "stage": if let Role::Candidate(stage) = role { stage } else { 0 },
            "inboxes": inboxes,
        })
    }
}

/// `scenario` from its start, with the delays that `scheduler` names.
fn timed(scenario: Scenario, scheduler: &str) -> Scenario {
    Scenario {
        slow_link: (scheduler == SLOW).then_some(0),
        reorder: scheduler == REORDERING && scenario.protocol.program().unordered,
        schedule: Vec::new(),
        ..scenario
    }
}

impl Lab for ElectionRun {
    fn view(&self) -> Result<View> {
        let Scenario { protocol, ids, reorder, slow_link, .. } = &self.scenario;
        let (network, _) = self.replay()?;
        let (standing, status, note) = self.status(&network);
        let mut listing = Listing::new(&self.scenario, ACTIONS_LISTED);
        self.events_so_far().iter().for_each(|&(time, event)| listing.record(time, event));
        let reordering = protocol.program().unordered.then_some(REORDERING);
        Ok(View {
            kind: Kind::Election,
            name: protocol.name().into(),
            is_builtin: protocol.builtin().is_some(),
            text: protocol.source().text,
            size: ids.iter().join(", "),
            params: Vec::new(),
            scheduler: if *reorder { REORDERING } else { slow_link.map_or(EVEN, |_| SLOW) },
            schedulers: [EVEN, SLOW].into_iter().chain(reordering).collect(),
            scenario: to_json(&self.scenario),
            at: self.at as u64,
            length: self.starts.len() as u64,
            standing,
            status,
            note,
            diagram: self.diagram(Some(SCREEN_GRID))?,
            listing: listing.to_string(),
            members: (0..ids.len()).map(|node| self.node(&network, node)).collect(),
        })
    }

    fn seek(&mut self, at: u64) {
        self.at = at.min(self.starts.len() as u64) as usize;
    }

    fn step(&mut self) -> Result<()> {
        if self.at == self.starts.len() {
            ensure!(self.report.is_none(), "the election is over");
            return too_long();
        }
        self.at += 1;
        Ok(())
    }

    fn schedule(&mut self, scheduler: &str) -> Result<()> {
        *self = Self::new(timed(self.scenario.clone(), scheduler))?;
        Ok(())
    }

    fn scramble(&mut self, seed: u64) -> Result<()> {
        let old = &self.scenario.ids;
        let places = shuffled_ids(old.len(), seed).into_iter().zip(old).sorted();
        let ids = places.map(|(_, &id)| id).collect();
        *self = Self::new(Scenario { ids, seed, schedule: Vec::new(), ..self.scenario.clone() })?;
        Ok(())
    }

    fn touch(&mut self, touch: Touch) -> Result<()> {
        let (Touch::Wake { node } | Touch::Deliver { node, .. }) = touch else {
            bail!("an election has no cells");
        };
        let Some(id) = self.scenario.ids.get(node) else { bail!("there is no node {node}") };
        let (network, mut schedule) = self.replay()?;
        let has_mail = Port::BOTH.iter().any(|&port| network.pending(node, port).next().is_some());
        match (network.waiting(node), touch) {
            (Waiting::Asleep, _) => {
                let can_wake = has_mail || self.scenario.initiators.contains(&node);
                ensure!(can_wake, "ID {id} is no initiator, so only a message wakes it");
                schedule.push(Action::Wake(node));
            }
            (waiting, Touch::Deliver { port, overtakes, .. }) => {
                ensure!(waiting.accepts(port), "ID {id} is not listening on its {port} port");
                ensure!(overtakes == 0 || self.scenario.reorder, "this link keeps its order");
                schedule.push(Action::Take { node, port, overtakes });
            }
            _ => bail!("ID {id} is awake already; deliver a message to it"),
        }
        let mut longer = Self::new(Scenario { schedule, ..self.scenario.clone() })?;
        longer.seek(self.at as u64 + 1);
        *self = longer;
        Ok(())
    }

    fn check(&self) -> Result<Verdict> {
        let Scenario { protocol, ids, .. } = &self.scenario;
        let finding = election::check(protocol, ids.len())?;
        let strength = if finding.is_exhaustive() { "exhaustive" } else { "partly sampled" };
        let passed = finding.worst_messages.is_ok();
        let paragraphs = match &finding.worst_messages {
            Ok(_) => vec![
                finding.most_messages().map_or(
                    "Unlucky draws can prolong a run without bound.".into(),
                    |most| {
                        format!(
                            "Worst case: {}, with every node initiating.",
                            counted(most, "message")
                        )
                    },
                ),
                format!(
                    "Searched {} of IDs under every schedule ({strength}).",
                    counted(finding.orders as u64, "order")
                ),
            ],
            Err(failure) => {
                vec![format!("With IDs {}: {failure}.", finding.witness.ids.iter().join(", "))]
            }
        };
        Ok(Verdict {
            passed,
            verdict: if passed { "elects" } else { "fails" },
            subject: format!("{} on {} nodes", protocol.name(), ids.len()),
            paragraphs,
            is_by_chance: false,
            witness: (!passed || finding.most_messages().is_some())
                .then(|| to_json(&finding.witness)),
            assumptions: Finding::assumptions(Some(finding).filter(|_| passed).as_slice()),
        })
    }

    fn verilog(&self) -> Result<String> {
        let Scenario { protocol, ids, id_bits, .. } = &self.scenario;
        let width = IdWidth::choose(id_bits.map(|it| it as usize), self.scenario.largest_word())?;
        let ring = Ring::new(&compile(protocol.program())?, width, ids.len())?;
        Ok(ring.design(DEFAULT_NAME)?.verilog())
    }

    fn picture(&self) -> Result<String> {
        self.diagram(None)
    }
}
