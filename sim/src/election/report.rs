//! How an election ended, and what it cost.

use ringsmith_protocol::{Port, Position, Program};
use serde::Serialize;

use super::machine::{Control, Waiting};

/// The result of one election.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The one leader that every node knows, or why there is none.
    pub leader: Result<Leader, Failure>,
    /// Link crossings, without the closing notification.
    pub messages: u64,
    /// The payload of those messages.
    pub bits: u64,
    /// The same for each stage, from stage 1.
    pub stages: Vec<StageTally>,
}

/// The winner of an election.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leader {
    /// Its place in the ring, from 0.
    pub index: usize,
    /// Its ID.
    pub id: u32,
}

impl Leader {
    pub(super) fn must_be(self, wanted: Option<u32>) -> Result<(), Failure> {
        let other = wanted.filter(|&wanted| wanted != self.id);
        other.map_or(Ok(()), |wanted| Err(Failure::WrongWinner { id: self.id, wanted }))
    }
}

/// What happened in one stage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StageTally {
    /// The nodes that entered it as candidates.
    pub candidates: u64,
    /// The messages that belong to it.
    pub messages: u64,
    /// Their payload.
    pub bits: u64,
}

/// A way in which an election goes wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Failure {
    #[error("node {node} panics at {position}")]
    Panics { node: usize, position: Position },
    #[error("node {} believes that ID {} has won, but node {} believes ID {}",
        nodes[0], leaders[0], nodes[1], leaders[1])]
    Disagreement { nodes: [usize; 2], leaders: [u32; 2] },
    #[error("deadlock: node {node} waits for ever on {} port, at {position}",
        port.map_or("either".into(), |port| format!("its {port}")))]
    Deadlock { node: usize, port: Option<Port>, position: Position },
    #[error("node {node} is never woken")]
    NeverWoken { node: usize },
    #[error("ID {id} is announced as the leader, but no node has it")]
    UnknownLeader { id: u32 },
    #[error("the election has not ended after {messages} messages")]
    Endless { messages: u64 },
    #[error("nodes {} and {} both announce that they have won", nodes[0], nodes[1])]
    TwoLeaders { nodes: [usize; 2] },
    #[error("node {node} announces ID {id}, but where IDs may repeat a winner announces its own")]
    ForeignId { node: usize, id: u32 },
    #[error("after this, the election can never end, whatever is drawn")]
    CannotEnd,
    #[error("a schedule can keep the election going for ever, without another draw")]
    Circles,
    #[error("unlucky draws can make a run take any number of messages, and the limit is {limit}")]
    NoBound { limit: u64 },
    #[error("ID {id} wins, but ID {wanted} should")]
    WrongWinner { id: u32, wanted: u32 },
    #[error("a run takes {messages} messages, and the limit is {limit}")]
    TooManyMessages { messages: u64, limit: u64 },
}

impl Serialize for Failure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The verdict on nodes that can do nothing more.
pub(super) fn judge(
    program: &Program,
    nodes: impl Iterator<Item = Control>,
) -> Result<Leader, Failure> {
    let (mut belief, mut disagreement, mut stuck) = (None, None, None);
    let mut winner = None::<Leader>;
    for (node, control) in nodes.enumerate() {
        let position = || program.positions[usize::from(control.step)].clone();
        let deadlock = |port| Some(Failure::Deadlock { node, port, position: position() });
        match control.waiting {
            Waiting::Failed => return Err(Failure::Panics { node, position: position() }),
            Waiting::Done(id) => {
                let (first, believed) = *belief.get_or_insert((node, id));
                if believed != id {
                    let (nodes, leaders) = ([first, node], [believed, id]);
                    disagreement.get_or_insert(Failure::Disagreement { nodes, leaders });
                }
                match winner {
                    _ if !control.leads => {}
                    _ if id != control.id => return Err(Failure::ForeignId { node, id }),
                    Some(Leader { index, .. }) if program.anonymous => {
                        return Err(Failure::TwoLeaders { nodes: [index, node] });
                    }
                    _ => winner = Some(Leader { index: node, id }),
                }
            }
            _ if stuck.is_some() => {}
            Waiting::Asleep => stuck = Some(Failure::NeverWoken { node }),
            Waiting::Port(port) => stuck = deadlock(Some(port)),
            Waiting::Either | Waiting::Draw => stuck = deadlock(None),
        }
    }
    match disagreement.or(stuck) {
        Some(failure) => Err(failure),
        None => winner.ok_or(Failure::UnknownLeader { id: belief.map_or(0, |(_, id)| id) }),
    }
}
