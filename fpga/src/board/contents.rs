//! What can go onto a board.

use std::fmt;

use ringsmith_hdl::board::protocol::{MAX_CONTROL_BITS, MAX_OBSERVED_BITS, MAX_STATE_BITS};
use ringsmith_hdl::board::{
    CELL_CABLE, Conductor, Fittings, MonitorSettings, NODE_CABLE, Seat, cell_board, election_board,
    node_board, ring_board,
};
use ringsmith_hdl::netlist;
use ringsmith_hdl::ring::Ring;
use ringsmith_sim::ring::RingModel;

use super::identity::short_name;
use super::{BoardError, Election, Identity, Serial, clocks_per_bit};

/// No iCE40 has block RAMs for more, and the identity has one bit for each.
const MAX_NODES_ON_A_BOARD: usize = 32;
/// As many as there are IDs of 8 bits.
const MAX_NODES_ACROSS_BOARDS: usize = 256;

/// How many sizes a trial build tries before it takes the full one.
const SIZES_TRIED: usize = 64;

/// A token ring or an election, or one node of either.
#[derive(Debug, Clone)]
pub enum Contents {
    /// A token ring, bare or as an arbiter.
    Ring(RingModel),
    /// A ring of nodes.
    Election(Election),
    /// One cell of a ring whose cells have their own clocks.
    Cell(RingModel, usize),
    /// One node of an election.
    Node(Election, usize),
}

impl Contents {
    /// Only the cell or node `index`, with its links on pins.
    pub fn node(&self, index: usize) -> Result<Self, BoardError> {
        let n = self.n();
        match self {
            Self::Ring(ring) if !ring.has_own_clocks() => {
                Err(BoardError::SharedClock(ring.name().into()))
            }
            Self::Ring(ring) if !ring.algorithm().file.is_builtin() => Err(BoardError::NoCable),
            _ if index >= n => Err(BoardError::NoSuchNode { index, n }),
            _ if n > MAX_NODES_ACROSS_BOARDS => {
                Err(BoardError::TooLarge { n, most: MAX_NODES_ACROSS_BOARDS })
            }
            Self::Ring(ring) | Self::Cell(ring, _) => Ok(Self::Cell(ring.clone(), index)),
            Self::Election(all) | Self::Node(all, _) => Ok(Self::Node(all.clone(), index)),
        }
    }

    /// The number of cells or nodes in the whole ring.
    pub fn n(&self) -> usize {
        match self {
            Self::Ring(ring) | Self::Cell(ring, _) => ring.n(),
            Self::Election(election) | Self::Node(election, _) => election.contest.ids.len(),
        }
    }

    /// Which cell or node this is, unless it is the whole ring.
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Ring(_) | Self::Election(_) => None,
            Self::Cell(_, index) | Self::Node(_, index) => Some(index),
        }
    }

    /// The wires to the next board. A whole ring has none.
    pub fn cable(&self) -> &'static [Conductor] {
        match self {
            Self::Ring(_) | Self::Election(_) => &[],
            Self::Cell(..) => CELL_CABLE,
            Self::Node(..) => NODE_CABLE,
        }
    }

    /// What a board that holds this design says of itself.
    pub fn identity(&self) -> Identity {
        match self {
            Self::Ring(ring) => Identity::of_ring(ring),
            Self::Election(election) => election.identity(),
            &Self::Cell(ref ring, node) => Identity::Cell {
                design: ring.name().into(),
                n: ring.n(),
                node,
                additions: ring.additions(),
            },
            &Self::Node(ref election, node) => Identity::Node {
                design: short_name(&election.name),
                n: self.n(),
                node,
                id: election.contest.ids[node],
                id_bits: election.width.bits(),
                code: election.code(),
            },
        }
    }

    /// The first `n` cells or nodes as a ring of their own, or a few more if its rules need that.
    pub(crate) fn shortened(&self, n: usize) -> Self {
        match self {
            Self::Ring(ring) => {
                // A rule file may require an odd or a prime size.
                let stored = ring.identity();
                let of_size =
                    |n| ringsmith_sim::ring::Identity { n, ..stored.clone() }.model().ok();
                Self::Ring(
                    (n..ring.n()).take(SIZES_TRIED).find_map(of_size).unwrap_or(ring.clone()),
                )
            }
            Self::Election(election) => {
                let mut short = election.clone();
                short.swapped.truncate(n);
                short.contest.ids.truncate(n);
                short.contest.initiators = vec![true; n];
                Self::Election(short)
            }
            Self::Cell(..) | Self::Node(..) => self.clone(),
        }
    }

    /// The most cells or nodes that the board design can address.
    pub(super) fn size_limit(&self, has_monitor: bool) -> usize {
        match self {
            Self::Election(_) => MAX_NODES_ON_A_BOARD,
            Self::Ring(ring) if has_monitor => {
                let controls = ring.inputs().len() + usize::from(ring.has_own_clocks());
                let by_outputs = (MAX_OBSERVED_BITS - MAX_STATE_BITS) / ring.output_bits().max(1);
                (MAX_CONTROL_BITS / controls).min(MAX_STATE_BITS / ring.planes()).min(by_outputs)
            }
            Self::Ring(_) => usize::MAX,
            Self::Cell(..) | Self::Node(..) => MAX_NODES_ACROSS_BOARDS,
        }
    }

    pub(super) fn monitor(
        &self,
        clock_hz: u32,
        serial: Serial,
    ) -> Result<Option<MonitorSettings>, BoardError> {
        let Serial::Monitor(baud) = serial else { return Ok(None) };
        let (n, most) = (self.n(), self.size_limit(true));
        if n > most {
            return Err(BoardError::TooLarge { n, most });
        }
        let clocks_per_bit = clocks_per_bit(clock_hz, baud)?;
        Ok(Some(MonitorSettings { clocks_per_bit, identity: self.identity().to_bytes() }))
    }

    /// The Verilog of the board design.
    pub(super) fn text(&self, fittings: &Fittings) -> Result<String, BoardError> {
        Ok(self.on_board(fittings)?.verilog())
    }

    fn on_board(&self, fittings: &Fittings) -> Result<netlist::Design, ringsmith_hdl::Error> {
        match self {
            Self::Ring(model) => {
                let ring = Ring::of(model);
                ring.ensure_assumptions_hold()?;
                ring_board(&ring, fittings)
            }
            Self::Election(election) => {
                Ok(election_board(&election.hardware()?, &election.contest, fittings))
            }
            Self::Cell(model, index) => cell_board(&Ring::of(model), *index, fittings),
            &Self::Node(ref election, index) => {
                let seat = Seat {
                    nodes: self.n(),
                    index,
                    id: election.contest.ids[index],
                    is_initiator: election.contest.initiators[index],
                    is_swapped: election.swapped[index],
                };
                Ok(node_board(&election.image, election.width, seat, fittings))
            }
        }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ring(ring) => ring.fmt(out),
            Self::Election(election) => {
                write!(out, "{} election on {} nodes", election.name, self.n())
            }
            Self::Cell(ring, index) => write!(out, "cell {index} of a {ring}"),
            Self::Node(Election { name, contest, .. }, index) => {
                let (id, n) = (contest.ids[*index], self.n());
                write!(out, "node {index} (ID {id}) of a {name} election on {n} nodes")
            }
        }
    }
}
