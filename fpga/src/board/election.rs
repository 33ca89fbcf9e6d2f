//! The election nodes that go onto a board.

use ringsmith_hdl::board::Contest;
use ringsmith_hdl::election::{self, IdWidth, Image};
use ringsmith_sim::election::Scenario;
use ringsmith_testbench::tools::cache::Key;

use super::identity::short_name;
use super::{BoardError, Identity};

const DIGEST_CHARACTERS: usize = 8;

/// A ring of nodes, and the election that they hold at power-on.
#[derive(Debug, Clone)]
pub struct Election {
    /// The protocol's name.
    pub name: String,
    /// The protocol's machine code.
    pub image: Image,
    /// The width of the IDs, which must fit it.
    pub width: IdWidth,
    /// Whether each node has its ports swapped.
    pub swapped: Vec<bool>,
    /// The IDs and initiators.
    pub contest: Contest,
}

impl Election {
    /// The nodes that a scenario needs, with its IDs and initiators. A board keeps its own timing.
    pub fn of(scenario: &Scenario) -> Result<Self, BoardError> {
        scenario.validate()?;
        if !scenario.link_faults.is_empty() || scenario.deadline.is_some() {
            return Err(BoardError::SimulationOnly);
        }
        let largest_id = scenario.largest_word();
        let each_node = |chosen: &[usize]| {
            let mut nodes = vec![false; scenario.ids.len()];
            chosen.iter().for_each(|&node| nodes[node] = true);
            nodes
        };
        Ok(Self {
            name: scenario.protocol.name().into(),
            image: election::compile(scenario.protocol.program())?,
            width: IdWidth::choose(scenario.id_bits.map(|bits| bits as usize), largest_id)?,
            swapped: each_node(&scenario.swapped),
            contest: Contest {
                ids: scenario.ids.clone(),
                initiators: each_node(&scenario.initiators),
            },
        })
    }

    /// The ring of nodes, without the board around it.
    pub(super) fn hardware(&self) -> Result<election::Ring, ringsmith_hdl::Error> {
        let ring = election::Ring::new(&self.image, self.width, self.contest.ids.len())?;
        Ok(ring.with_swapped(|node| self.swapped[node]))
    }

    /// What a board that holds these nodes says of itself.
    pub fn identity(&self) -> Identity {
        Identity::Election {
            design: short_name(&self.name),
            n: self.contest.ids.len(),
            id_bits: self.width.bits(),
            swapped: self.swapped.iter().rev().fold(0, |mask, &bit| mask << 1 | u64::from(bit)),
            code: self.code(),
        }
    }

    /// A digest of the machine code.
    pub(super) fn code(&self) -> String {
        let code = Key::new("code").with_all(self.image.words().map(u16::to_le_bytes)).digest();
        code[..DIGEST_CHARACTERS].into()
    }
}
