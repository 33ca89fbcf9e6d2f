//! What a diagram draws on its cells.

use svg::node::element::Path;

use crate::plot::drawing::{INK, PALETTE};

/// The symbols, in the order in which they are painted. Their shapes differ, so colour is an extra.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    Enabled,
    /// An enabled cell, over its values.
    Corner,
    Grant,
    InFlight,
    /// A token of no kind, around its cell's values.
    Token,
    TToken,
    FToken,
    Collision,
    Fault,
    Spare,
}

impl Symbol {
    pub fn caption(self) -> &'static str {
        match self {
            Self::Enabled => "enabler",
            Self::Corner => "enabled",
            Self::Spare => "spare code",
            Self::Grant => "grant",
            Self::InFlight => "token in flight",
            Self::Token => "token",
            Self::TToken => "T-token",
            Self::FToken => "F-token",
            Self::Collision => "collision",
            Self::Fault => "fault",
        }
    }

    /// Draws one symbol centred on each point.
    pub fn draw(self, points: &[(f64, f64)]) -> Path {
        const DISC: &str = "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0";
        const SQUARE: &str = "m-9-9h18v18h-18z";
        const STAR: &str = "m0-12l3 7 7-3-3 8 3 8-7-3-3 7-3-7-7 3 3-8-3-8 7 3z";
        let [blue, orange, green, purple, ..] = PALETTE;
        let (outline, fill, stroke, width) = match self {
            Self::Enabled => (SQUARE, "#d9dde2", "none", 0),
            Self::Grant => (SQUARE, "none", green, 3),
            Self::InFlight => ("m-5-4h10l-5 9z", blue, "none", 0),
            Self::Corner => ("m-10-10h7l-7 7z", INK, "none", 0),
            Self::Spare => ("m-9 9h18", "none", "#b00020", 3),
            Self::Token => ("m-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0", "none", INK, 2),
            Self::TToken => (DISC, blue, blue, 2),
            Self::FToken => (DISC, "white", orange, 3),
            Self::Collision => (STAR, purple, "white", 1),
            Self::Fault => ("m-9-9l18 18m0-18l-18 18", "none", "#b00020", 4),
        };
        let data: String = points.iter().map(|(x, y)| format!("M{x:.0} {y:.0}{outline}")).collect();
        Path::new()
            .set("d", data)
            .set("fill", fill)
            .set("stroke", stroke)
            .set("stroke-width", width)
    }
}
