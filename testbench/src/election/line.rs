//! The three wires from one port to its neighbour, and what can go wrong on them.

use super::pins::{Levels, Wire};

/// Carries what a port drives. By default it is perfect.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    driven: Levels,
    /// Clocks for which each move of the strobe is held back.
    pub delay: u64,
    /// From this clock on, all three wires read low.
    pub cut_at: Option<u64>,
    /// For each of these clocks, the next bit to leave arrives inverted.
    pub flips: Vec<u64>,
    /// This wire is inverted for this one clock.
    pub glitch: Option<(u64, Wire)>,
    strobe_arrives: u64,
    inverting: bool,
}

/// What a change of levels amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    /// The strobe stayed.
    None,
    /// The strobe moved.
    Edge,
    /// The strobe moved, and brings a bit that will arrive inverted.
    FlippedEdge,
}

impl Line {
    /// Takes the port's levels after its edge in `clock`.
    pub fn drive(&mut self, levels: Levels, clock: u64) -> Move {
        let before = std::mem::replace(&mut self.driven, levels);
        if levels.get(Wire::Strobe) == before.get(Wire::Strobe) {
            return Move::None;
        }
        self.strobe_arrives = clock + 1 + self.delay;
        let carries_a_bit = levels.get(Wire::Strobe) && !self.is_cut(clock);
        self.inverting = carries_a_bit && self.flips.iter().any(|&from| from <= clock);
        if !self.inverting {
            return Move::Edge;
        }
        self.flips.retain(|&from| from > clock);
        Move::FlippedEdge
    }

    /// What the neighbour sees at its edge in `clock`.
    #[inline]
    pub fn seen(&self, clock: u64) -> Levels {
        if self.is_cut(clock) {
            return Levels::default();
        }
        let mut levels = self.driven;
        if clock < self.strobe_arrives {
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
