//! The three wires from one port to its neighbour, and what can go wrong on them.

use ringsmith_protocol::Port;
use ringsmith_sim::election::{LinkFaultKind, Network, Scenario};

use super::Stress;
use super::pins::{Levels, Wire};

/// Carries what a port drives. By default it is perfect.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    driven: Levels,
    /// Clocks for which each move of the strobe is held back.
    delay: u64,
    /// From this clock on, all three wires read low.
    cut_at: Option<u64>,
    /// For each of these clocks, the next bit to leave arrives inverted.
    flips: Vec<u64>,
    /// This wire is inverted for this one clock.
    glitch: Option<(u64, Wire)>,
    strobe_arrives: u64,
    inverting: bool,
    /// An odd number of the bits of this word have been inverted.
    spoilt: bool,
}

/// What a change of levels amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// The strobe stayed.
    None,
    /// The strobe moved.
    Edge,
    /// The strobe moved, and brings a bit that will arrive inverted.
    FlippedBit,
    /// The strobe moved, and ends a word that will arrive with the wrong parity.
    SpoiltWord,
}

/// The two ends of the link at a port.
pub(super) fn both_ends(network: &Network, node: usize, port: Port) -> [(usize, Port); 2] {
    [(node, port), network.facing(node, port)]
}

impl Line {
    /// The line from each port of each node, with all the delay and damage that is asked for.
    pub fn lay(scenario: &Scenario, stress: &Stress, network: &Network) -> Vec<[Self; 2]> {
        let mut lines: Vec<[Self; 2]> = vec![Default::default(); scenario.ids.len()];
        if let Some(node) = scenario.slow_link {
            for (node, port) in both_ends(network, node, network.forward(node)) {
                lines[node][port as usize].delay = stress.slow_link_delay;
            }
        }
        for fault in &scenario.link_faults {
            if fault.kind == LinkFaultKind::Flip {
                lines[fault.node][fault.port as usize].flips.push(fault.clock);
                continue;
            }
            for (node, port) in both_ends(network, fault.node, fault.port) {
                let cut_at = &mut lines[node][port as usize].cut_at;
                *cut_at = Some(cut_at.map_or(fault.clock, |other| other.min(fault.clock)));
            }
        }
        if let Some(glitch) = stress.glitch {
            lines[glitch.node][glitch.port as usize].glitch = Some((glitch.clock, glitch.wire));
        }
        lines
    }

    /// The clock from which it is cut or glitches, if ever.
    pub fn damaged_from(&self) -> Option<u64> {
        self.cut_at.into_iter().chain(self.glitch.map(|(clock, _)| clock)).min()
    }

    /// Whether damage shows in `clock`. Data alone means nothing, so an idle cut link shows none.
    pub fn shows_damage(&self, clock: u64) -> bool {
        let signals = self.driven.get(Wire::Strobe) || self.driven.get(Wire::Ack);
        let delays = self.holds_strobe(clock);
        self.is_cut(clock) && (signals || delays) || self.glitch.is_some_and(|(at, _)| at == clock)
    }

    /// Whether the last move of the strobe has yet to reach the neighbour in `clock`.
    #[inline]
    pub fn holds_strobe(&self, clock: u64) -> bool {
        clock < self.strobe_arrives
    }

    /// Takes the port's levels after its edge in `clock`.
    #[inline]
    pub fn drive(&mut self, levels: Levels, clock: u64) -> Change {
        let (before, rose) =
            (std::mem::replace(&mut self.driven, levels), levels.get(Wire::Strobe));
        if rose == before.get(Wire::Strobe) {
            return Change::None;
        }
        self.strobe_arrives = clock + 1 + self.delay;
        if self.flips.is_empty() && !self.inverting && !self.spoilt {
            return Change::Edge;
        }
        self.inverting = rose && self.flips.iter().any(|&from| from <= clock);
        let ends_word = !rose && levels.get(Wire::Data);
        if self.is_cut(clock) {
            Change::Edge
        } else if self.inverting {
            self.flips.retain(|&from| from > clock);
            self.spoilt ^= true;
            Change::FlippedBit
        } else if ends_word && std::mem::take(&mut self.spoilt) {
            Change::SpoiltWord
        } else {
            Change::Edge
        }
    }

    /// What the neighbour sees at its edge in `clock`.
    #[inline]
    pub fn seen(&self, clock: u64) -> Levels {
        if self.is_cut(clock) {
            return Levels::default();
        }
        let mut levels = self.driven;
        if self.holds_strobe(clock) {
            levels = levels.flipped(Wire::Strobe);
        }
        if self.inverting {
            levels = levels.flipped(Wire::Data);
        }
        match self.glitch {
            Some((at, wire)) if at == clock => levels.flipped(wire),
            _ => levels,
        }
    }

    #[inline]
    fn is_cut(&self, clock: u64) -> bool {
        self.cut_at.is_some_and(|from| from <= clock)
    }
}
