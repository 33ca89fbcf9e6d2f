//! One node on the bench, with the probes on its pins.

use ringsmith_protocol::Port;

use super::pins::{Flag, Inputs, Outputs, Pins};
use super::sniffer::Sniffer;
use super::timing::Oscillator;
use super::{NodeOutputs, Sight};

pub(super) struct Fixture {
    pub oscillator: Oscillator,
    pub is_initiator: bool,
    /// For each port, the node and port whose wires it reads.
    pub facing: [(usize, Port); 2],
    pub inputs: Inputs,
    pub outputs: Outputs,
    /// Its `leader_id` when it was last read.
    pub leader_id: u32,
    /// The clocks in which it had no edge.
    pub missed: u64,
    pub sniffers: [Sniffer; 2],
    /// The node's own count of edges when it woke.
    pub woke_at: u64,
    /// The random words that it has taken.
    pub draws: u32,
    /// Its pulses on `sent`.
    pub pulses: u64,
    /// Its messages on the wires.
    pub messages: u64,
    /// A whole word with a flipped bit has been sent to it.
    pub was_hit: bool,
}

impl Fixture {
    pub fn new(oscillator: Oscillator, is_initiator: bool, facing: [(usize, Port); 2]) -> Self {
        Self {
            oscillator,
            is_initiator,
            facing,
            inputs: Inputs::default(),
            outputs: Outputs::default(),
            sniffers: Default::default(),
            leader_id: 0,
            missed: 0,
            woke_at: 0,
            draws: 0,
            pulses: 0,
            messages: 0,
            was_hit: false,
        }
    }

    /// Its edges in the first `clocks` clocks, which must be all so far.
    pub fn edges(&self, clocks: u64) -> u64 {
        clocks - self.missed
    }

    pub fn clocks_awake(&self, clocks: u64) -> u64 {
        self.edges(clocks) - self.woke_at
    }

    pub fn shown(&self) -> NodeOutputs {
        NodeOutputs {
            done: self.outputs.get(Flag::Done),
            leader: self.outputs.get(Flag::Leader),
            leader_id: self.leader_id().unwrap_or(0),
            error: self.outputs.get(Flag::Error),
        }
    }

    #[inline]
    pub fn pins(&self, node: usize) -> Sight {
        let pins = Pins { inputs: self.inputs, outputs: self.outputs, leader_id: self.leader_id() };
        Sight::Pins { node, pins }
    }

    fn leader_id(&self) -> Option<u32> {
        self.outputs.get(Flag::Done).then_some(self.leader_id)
    }
}
