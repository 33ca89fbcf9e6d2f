//! The verdict on one election in hardware.

use std::fmt;

use itertools::Itertools;
use ringsmith_sim::election::{Failure, Leader};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// What a node shows at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct NodeOutputs {
    /// The election is over for it.
    pub done: bool,
    /// It has won.
    pub leader: bool,
    /// The winner's ID, if it is done.
    pub leader_id: u32,
    /// It has given up.
    pub error: bool,
}

impl NodeOutputs {
    /// A node that knows the leader.
    pub(super) fn knowing(leader_id: u32, leader: bool) -> Self {
        Self { done: true, leader, leader_id, error: false }
    }

    /// The first output of `node` that is not as these are.
    pub(super) fn difference(self, node: usize, actual: Self) -> Option<Difference> {
        let outputs = |it: Self| {
            let leader_id = if it.done { it.leader_id } else { 0 };
            [it.error.into(), it.done.into(), leader_id, it.leader.into()]
        };
        let names = ["error", "done", "leader_id", "leader"];
        itertools::izip!(names, outputs(self), outputs(actual))
            .find(|(_, expected, actual)| expected != actual)
            .map(|(name, expected, actual)| Difference::new(node, name, expected, actual))
    }
}

/// Something that a node did otherwise than the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// The node, or `None` for a figure of the whole ring.
    #[serde(rename = "cell")]
    pub node: Option<usize>,
    /// An output's name, or `left_tx` or `right_tx` for a message.
    pub signal: &'static str,
    /// The model's value: a number, or text for a message.
    pub expected: Value,
    /// The hardware's.
    pub actual: Value,
    /// What the values alone do not tell.
    pub note: Option<String>,
}

impl Difference {
    pub(super) fn new(
        node: usize,
        signal: &'static str,
        expected: impl Into<Value>,
        actual: impl Into<Value>,
    ) -> Self {
        let (expected, actual) = (expected.into(), actual.into());
        Self { node: Some(node), signal, expected, actual, note: None }
    }

    pub(super) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }
}

/// The first [`Difference`] in a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mismatch {
    /// The clock in which it was seen.
    #[serde(rename = "step")]
    pub clock: u64,
    /// What differed.
    #[serde(flatten)]
    pub difference: Difference,
}

/// A node's `error` output going high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Alarm {
    /// The node.
    pub node: usize,
    /// When, at the latest.
    pub clock: u64,
}

/// How a run ended. It serializes as the fields of `--json`, and displays as the closing lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Each node's outputs at the end.
    pub nodes: Vec<NodeOutputs>,
    /// Link crossings, without the closing notification.
    pub messages: u64,
    /// The payload of those messages, if it is known.
    pub bits: Option<u64>,
    /// Clocks until the last node was done or had given up.
    pub clocks: u64,
    /// Where the hardware departed from the model.
    pub mismatch: Option<Mismatch>,
    /// What is wrong with the protocol itself, if the hardware followed the model into a failure.
    pub failure: Option<Failure>,
    /// The clock in which a link was first damaged, if one was.
    pub fault_at: Option<u64>,
    /// The nodes that raised `error`, earliest first.
    pub alarms: Vec<Alarm>,
}

impl Report {
    /// Whether the right leader was elected, or else a damaged link was reported as an error.
    pub fn passed(&self) -> bool {
        self.mismatch.is_none() && self.failure.is_none()
    }

    /// The one node that shows `leader`.
    pub fn leader(&self) -> Option<Leader> {
        let index = self.nodes.iter().positions(|node| node.leader).exactly_one().ok()?;
        Some(Leader { index, id: self.nodes[index].leader_id })
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({
            "verdict": if self.passed() { "pass" } else { "fail" },
            "leader_index": self.leader().map(|leader| leader.index),
            "leader_id": self.leader().map(|leader| leader.id),
            "messages": self.messages,
            "bits": self.bits,
            "clocks": self.clocks,
            "mismatch": self.mismatch,
            "failure": self.failure.as_ref().map(ToString::to_string),
            "fault_at": self.fault_at,
            "errors": self.alarms,
            "nodes": self.nodes,
        })
        .serialize(serializer)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Difference { node, signal, expected, actual, note } = &self.difference;
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        write!(f, "mismatch at clock {}, ", self.clock)?;
        if let Some(node) = node {
            write!(f, "node {node}, ")?;
        }
        write!(f, "{signal}: expected {}, actual {}", plain(expected), plain(actual))?;
        note.iter().try_for_each(|note| write!(f, " ({note})"))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.bits.map(|bits| format!(" {bits} bits,")).unwrap_or_default();
        writeln!(f, "{} messages,{bits} {} clocks", self.messages, self.clocks)?;
        if let Some(mismatch) = &self.mismatch {
            return write!(f, "fail: {mismatch}");
        }
        match (&self.failure, self.alarms.first(), self.leader()) {
            (Some(failure), ..) => {
                write!(f, "fail: the protocol fails in the model too: {failure}")
            }
            (None, Some(Alarm { node, clock }), _) => {
                let done = self.nodes.iter().filter(|node| node.done).count();
                write!(
                    f,
                    "pass: the fault at clock {} raised `error` at node {node} at clock {clock}; \
                     in the end {} of {} nodes show `error`, {done} are done, and none has a \
                     wrong leader",
                    self.fault_at.unwrap_or(0),
                    self.alarms.len(),
                    self.nodes.len(),
                )
            }
            (None, None, Some(Leader { index, id })) => {
                write!(f, "pass: node {index} is the leader, with ID {id}")
            }
            (None, None, None) => write!(f, "no node is the leader"),
        }
    }
}
