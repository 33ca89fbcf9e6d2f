//! Keeps the reference model in step with the hardware, and says where the two part.
//!
//! The model takes a packet once the wires have carried it, and from the port that the hardware
//! chose wherever the program lets it choose. So it is always a little ahead, and all that the
//! hardware sends is something that the model has already sent.

use std::collections::VecDeque;

use ringsmith_protocol::{MessageLayout, Port};
use ringsmith_sim::election::{ElectionError, Event, Network, Packet, Role, Scenario, Waiting};

use super::report::{Difference, NodeOutputs};

pub(super) struct Referee<'a> {
    pub network: Network<'a>,
    layout: &'a MessageLayout,
    ledgers: Vec<Ledger>,
}

/// What one node of the hardware and its twin in the model have yet to do to be level.
#[derive(Clone, Debug, Default)]
struct Ledger {
    /// Sent by the model, and not yet seen on the wires.
    owed: VecDeque<(Port, Packet)>,
    /// For each port, how many packets the wires have brought that the model has not taken.
    carried: [usize; 2],
    /// The ports that the hardware chose, and the model has not yet taken from.
    choices: VecDeque<Port>,
}

/// The name of a port's sending side in a report.
pub(super) fn sending_side(port: Port) -> &'static str {
    match port {
        Port::Left => "left_tx",
        Port::Right => "right_tx",
    }
}

impl<'a> Referee<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self, ElectionError> {
        let (network, layout) = (Network::new(scenario)?, &scenario.protocol.program().message);
        Ok(Self { network, layout, ledgers: vec![Ledger::default(); scenario.ids.len()] })
    }

    pub fn woke(&mut self, node: usize, see: &mut impl FnMut(Event)) -> Result<(), ElectionError> {
        self.network.wake(node, self.ledgers[node].noting(see))?;
        self.catch_up(node, see)
    }

    pub fn chose(
        &mut self,
        node: usize,
        port: Port,
        see: &mut impl FnMut(Event),
    ) -> Result<(), ElectionError> {
        self.ledgers[node].choices.push_back(port);
        self.catch_up(node, see)
    }

    /// Checks a packet from the wires against the next that the model sent.
    pub fn sent(&mut self, node: usize, port: Port, packet: Packet) -> Option<Difference> {
        let expected = match self.ledgers[node].owed.pop_front() {
            Some(owed) if owed == (port, packet) => return None,
            Some((own, owed)) if own == port => owed.describe(self.layout),
            Some((other, owed)) => format!("{} on {other}", owed.describe(self.layout)),
            None => "nothing".to_owned(),
        };
        Some(Difference::new(node, sending_side(port), expected, packet.describe(self.layout)))
    }

    /// Lets the model take the packet that this port has just finished sending.
    pub fn carried(
        &mut self,
        sender: usize,
        port: Port,
        see: &mut impl FnMut(Event),
    ) -> Result<(), ElectionError> {
        let (node, port) = self.network.facing(sender, port);
        self.ledgers[node].carried[port as usize] += 1;
        self.catch_up(node, see)
    }

    fn catch_up(&mut self, node: usize, see: &mut impl FnMut(Event)) -> Result<(), ElectionError> {
        let ledger = &mut self.ledgers[node];
        loop {
            let waiting = self.network.waiting(node);
            let carried = |port: &Port| ledger.carried[*port as usize] > 0;
            let port = match waiting {
                Waiting::Port(port) => Some(port).filter(carried),
                Waiting::Either => ledger.choices.front().copied().filter(carried),
                Waiting::Done(_) => Port::BOTH.into_iter().find(carried),
                Waiting::Asleep | Waiting::Draw | Waiting::Failed => None,
            };
            let Some(port) = port else { return Ok(()) };
            if waiting == Waiting::Either {
                ledger.choices.pop_front();
            }
            ledger.carried[port as usize] -= 1;
            self.network.take(node, port, ledger.noting(see))?;
        }
    }

    /// The oldest thing that the model has done, or could do, and this node of the hardware has not.
    pub fn arrears(&self, node: usize) -> Option<Difference> {
        if let Some((port, packet)) = self.ledgers[node].owed.front() {
            let expected = packet.describe(self.layout);
            return Some(Difference::new(node, sending_side(*port), expected, "nothing"));
        }
        let has_mail = self.ledgers[node].carried != [0, 0];
        match self.network.waiting(node) {
            Waiting::Asleep if self.network.is_roused(node) => {
                Some(Difference::new(node, "awake", 1, 0))
            }
            Waiting::Either if has_mail => Some(Difference::new(node, "chose", "a port", "none")),
            _ => None,
        }
    }

    /// What a node of the hardware should show once nothing more can happen.
    pub fn final_outputs(&self, node: usize) -> NodeOutputs {
        match self.network.waiting(node) {
            Waiting::Asleep => NodeOutputs::default(),
            Waiting::Done(leader) => {
                NodeOutputs::knowing(leader, self.network.role(node) == Role::Leader)
            }
            Waiting::Port(_) | Waiting::Either | Waiting::Draw | Waiting::Failed => {
                NodeOutputs { error: true, ..NodeOutputs::default() }
            }
        }
    }
}

impl Ledger {
    /// An observer that notes each packet as owed, and passes every event on.
    fn noting(&mut self, see: &mut impl FnMut(Event)) -> impl FnMut(Event) {
        move |event| {
            if let Event::Sent { port, packet, .. } = event {
                self.owed.push_back((port, packet));
            }
            see(event);
        }
    }
}
