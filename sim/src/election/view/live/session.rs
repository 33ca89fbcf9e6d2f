//! A run that is made one action at a time, and can be taken back.

use ringsmith_protocol::Port;

use crate::election::{Action, ElectionError, Event, Failure, Leader, Network, Packet};
use crate::election::{Role, Scenario, Waiting};

/// The largest ring that can be moved by hand.
const MAX_LIVE_NODES: usize = 256;
/// Every change replays the run from its start, so the run is kept this short.
const MAX_ACTIONS: usize = 100_000;
const MAX_EVENTS: usize = 1_000_000;

/// One node, and what waits for it.
#[derive(Clone, Debug)]
pub struct NodeView {
    /// Its standing.
    pub role: Role,
    /// What it needs before it can go on.
    pub waiting: Waiting,
    /// The packets on their way to its left port and to its right, oldest first.
    pub inboxes: [Vec<Packet>; 2],
}

/// An election, and the actions that have been chosen in it so far.
#[derive(Clone, Debug)]
pub struct Session {
    /// Its schedule is those actions.
    scenario: Scenario,
    /// What [`Self::step`] does next, last first: the scenario's own run, or what was taken back.
    ahead: Vec<Action>,
    now: Snapshot,
}

#[derive(Clone, Debug)]
struct Snapshot {
    nodes: Vec<NodeView>,
    choices: Vec<Action>,
    events: Vec<(u64, Event)>,
    messages: u64,
    ending: Option<Result<Leader, Failure>>,
}

impl Session {
    /// Starts with every node asleep. Stepping follows the scenario's run until another is chosen.
    pub fn new(scenario: Scenario) -> Result<Self, ElectionError> {
        ElectionError::check_size(
            "an election that is moved by hand",
            scenario.ids.len(),
            MAX_LIVE_NODES,
        )?;
        let ahead = actions_of(&scenario)?.into_iter().rev().collect();
        let scenario = Scenario { schedule: Vec::new(), ..scenario };
        Ok(Self { now: Snapshot::after(&scenario)?, scenario, ahead })
    }

    /// The run so far. A replay does these actions first, and then goes on with seeded delays.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Each node as it is now.
    pub fn nodes(&self) -> &[NodeView] {
        &self.now.nodes
    }

    /// All that has happened, with the number of its action, as a listing or a diagram takes it.
    pub fn events(&self) -> &[(u64, Event)] {
        &self.now.events
    }

    /// The messages sent so far.
    pub fn messages(&self) -> u64 {
        self.now.messages
    }

    /// The verdict, once nothing more can change it.
    pub fn ending(&self) -> Option<&Result<Leader, Failure>> {
        self.now.ending.as_ref()
    }

    /// Everything that can happen next, node by node. A node that is done has nothing to choose.
    pub fn choices(&self) -> Vec<Action> {
        self.now.choices.clone()
    }

    /// Does one of the [`choices`](Self::choices). After an error, nothing has changed.
    pub fn act(&mut self, action: Action) -> Result<(), ElectionError> {
        self.scenario.schedule.push(action);
        self.now =
            Snapshot::after(&self.scenario).inspect_err(|_| _ = self.scenario.schedule.pop())?;
        if self.ahead.pop() != Some(action) {
            self.ahead.clear();
        }
        Ok(())
    }

    /// Does the next action, which is a seeded choice once the scenario's own run has been left.
    /// It returns false if nothing can happen.
    pub fn step(&mut self) -> Result<bool, ElectionError> {
        let choices = self.choices();
        let lot = self.scenario.random_word(MAX_LIVE_NODES, self.scenario.schedule.len() as u32);
        let Some(chosen) = (lot as usize).checked_rem(choices.len()) else { return Ok(false) };
        self.act(self.ahead.last().copied().unwrap_or(choices[chosen])).map(|()| true)
    }

    /// Takes back up to this many actions, and returns whether there were any.
    pub fn back(&mut self, actions: usize) -> bool {
        let done = self.scenario.schedule.len();
        self.ahead.extend(self.scenario.schedule.drain(done.saturating_sub(actions)..).rev());
        self.now = Snapshot::after(&self.scenario).expect("the run has been here before");
        done > 0
    }
}

impl Snapshot {
    fn after(scenario: &Scenario) -> Result<Self, ElectionError> {
        let (mut network, mut events) = (Network::new(scenario)?, Vec::new());
        for (index, &action) in scenario.schedule.iter().enumerate() {
            let see = |event| events.push((index as u64, event));
            if !network.act(action, see)? {
                return Err(ElectionError::Schedule(index));
            }
        }
        if scenario.schedule.len() > MAX_ACTIONS || events.len() > MAX_EVENTS {
            return Err(ElectionError::TooLarge("this run is too long to go on by hand".into()));
        }
        let view = |node| NodeView {
            role: network.role(node),
            waiting: network.waiting(node),
            inboxes: Port::BOTH.map(|port| network.pending(node, port).collect()),
        };
        let report = network.report();
        let is_over = network.is_at_rest() || matches!(report.leader, Err(Failure::Panics { .. }));
        Ok(Self {
            nodes: (0..scenario.ids.len()).map(view).collect(),
            choices: (0..scenario.ids.len()).flat_map(|node| network.actions(node)).collect(),
            events,
            messages: report.messages,
            ending: is_over.then_some(report.leader),
        })
    }
}

/// The first actions of the scenario's own run.
fn actions_of(scenario: &Scenario) -> Result<Vec<Action>, ElectionError> {
    let mut causes = Vec::new();
    let ran = scenario.run(|_, event| {
        if matches!(event, Event::Woke { .. } | Event::Took { .. }) && causes.len() < MAX_ACTIONS {
            causes.push(event);
        }
    });
    // A node that spins is reported when its turn comes.
    if let Err(error) = ran
        && !matches!(error, ElectionError::Spins { .. })
    {
        return Err(error);
    }
    let (mut network, mut actions) = (Network::new(scenario)?, Vec::new());
    for cause in causes {
        let action = match cause {
            Event::Took { node, port, packet, .. } => network.taking(node, port, packet),
            _ => Action::Wake(cause.node()),
        };
        actions.push(action);
        if network.act(action, |_| {}).is_err() {
            break;
        }
    }
    Ok(actions)
}
