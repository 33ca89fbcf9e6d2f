//! An election on a board.

use std::iter::once;

use ringsmith_hdl::board::Contest;
use ringsmith_hdl::board::protocol::{CLOCK_COUNT_BITS, MESSAGE_COUNT_BITS, READ, SET, STEP};

use ringsmith_testbench::election::NodeOutputs;

use super::frame::Command;
use super::link::{Link, Traffic};
use super::{Monitor, MonitorError, bytes};
use crate::board::Election;

/// Fewer clocks than any request and its reply take.
const CLOCKS_PER_POLL: u32 = 1000;

/// The nodes on a board.
pub struct ElectionBoard {
    link: Link,
    n: usize,
    id_bits: usize,
    /// The clocks after which a node that woke at the start gives up.
    deadline: u32,
}

/// What the nodes on a board show.
#[derive(Debug, Clone)]
pub struct ElectionResult {
    /// Each node's outputs.
    pub nodes: Vec<NodeOutputs>,
    /// The messages sent, without the closing notification.
    pub messages: u64,
    /// The clocks from the start until every node was done or one had failed.
    pub clocks: u64,
}

impl ElectionBoard {
    /// Takes the nodes over, if the board holds those of `election`.
    pub fn new(monitor: Monitor, election: &Election) -> Result<Self, MonitorError> {
        let (n, width) = (election.contest.ids.len(), election.width);
        let link = monitor.holding(election.identity())?;
        let deadline = ringsmith_hdl::election::default_deadline(n, width).get();
        Ok(Self { link, n, id_bits: width.bits(), deadline })
    }

    /// What has crossed the line so far.
    pub fn traffic(&self) -> Traffic {
        self.link.traffic()
    }

    /// Starts an election, and waits until it has ended or is overdue.
    ///
    /// # Panics
    /// If `contest` is for another number of nodes.
    pub fn elect(&mut self, contest: &Contest) -> Result<ElectionResult, MonitorError> {
        assert_eq!((contest.ids.len(), contest.initiators.len()), (self.n, self.n));
        let bytes = once(SET | STEP).chain(bytes::pack(contest.control(self.id_bits))).collect();
        self.link.insist(Command { bytes, reads: 0 })?;
        // The nodes run on while they are read, so only a reading that repeats is whole. The count
        // of clocks keeps it from repeating before the end.
        let mut observed = self.read()?;
        for _ in 0..self.deadline.div_ceil(CLOCKS_PER_POLL) {
            let previous = std::mem::replace(&mut observed, self.read()?);
            if previous == observed {
                break;
            }
        }
        Ok(self.unpack(&observed))
    }

    fn read(&mut self) -> Result<Vec<u8>, MonitorError> {
        let bits = MESSAGE_COUNT_BITS + CLOCK_COUNT_BITS + self.n * (self.id_bits + 3);
        self.link.insist(Command { bytes: vec![READ], reads: bits.div_ceil(8) })
    }

    fn unpack(&self, observed: &[u8]) -> ElectionResult {
        let ids = MESSAGE_COUNT_BITS + CLOCK_COUNT_BITS;
        let flag = |kind, node| bytes::bit(observed, ids + self.n * (self.id_bits + kind) + node);
        let outputs = |node| NodeOutputs {
            leader_id: bytes::number(observed, ids + node * self.id_bits, self.id_bits),
            done: flag(0, node),
            leader: flag(1, node),
            error: flag(2, node),
        };
        ElectionResult {
            nodes: (0..self.n).map(outputs).collect(),
            messages: bytes::number(observed, 0, MESSAGE_COUNT_BITS).into(),
            clocks: bytes::number(observed, MESSAGE_COUNT_BITS, CLOCK_COUNT_BITS).into(),
        }
    }
}
