//! The lines and symbols of the diagram, which differ in shape as well as colour, and its legend.

use svg::node::element::{Circle, Group, Path};

use crate::election::Role;
use crate::plot::drawing::{Anchor, INK, PALETTE, label, line};

const FAINT: &str = "#b9bfc7";
const DASHES: [&str; 3] = ["none", "7 3", "2 2"];
const LEGEND_PITCH: f64 = 22.0;
const LEGEND_STAGES: usize = 14;

/// How a packet is drawn: by its stage, or as the closing notification.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ink {
    Stage(u32),
    Notification,
}

impl Ink {
    pub fn colour(self) -> &'static str {
        match self {
            Self::Stage(stage) => PALETTE[stage.saturating_sub(1) as usize % PALETTE.len()],
            Self::Notification => "#7d858f",
        }
    }

    pub fn stroke(self, outline: String, width: f64) -> Path {
        let dashes = match self {
            Self::Stage(stage) => DASHES[stage.saturating_sub(1) as usize % DASHES.len()],
            Self::Notification => "9 3 2 3",
        };
        Path::new()
            .set("d", outline)
            .set("fill", "none")
            .set("stroke", self.colour())
            .set("stroke-width", width)
            .set("stroke-dasharray", dashes)
    }
}

/// The part of a node's line during which it has this role. `size` is a symbol's radius.
pub(super) fn lifeline(role: Role, from: (f64, f64), to: (f64, f64), size: f64) -> Group {
    match role {
        Role::Candidate(_) => Group::new().add(line(from, to, INK, 0.3 * size)),
        Role::Defeated => Group::new().add(line(from, to, FAINT, 0.11 * size)),
        Role::Asleep | Role::Follower | Role::Leader => Group::new(),
    }
}

/// The symbol for taking on a role.
pub(super) fn symbol(role: Role, (x, y): (f64, f64), size: f64) -> Group {
    let at = |size: f64| {
        Group::new().set("transform", format!("translate({x:.1} {y:.1}) scale({:.2})", size / 9.0))
    };
    let outline = |d: &str| Path::new().set("d", d).set("stroke", INK).set("stroke-width", 2);
    match role {
        Role::Asleep => Group::new(),
        Role::Candidate(stage) => {
            // Later stages have few candidates, so there is room for a number.
            let size = if stage >= 3 { size.max(7.0) } else { size };
            let ring = Circle::new().set("r", 9).set("fill", "white").set("stroke-width", 2);
            at(size).add(ring.set("stroke", Ink::Stage(stage).colour())).add(label(
                0.0,
                4.2,
                12.0,
                Anchor::Middle,
                stage.to_string(),
            ))
        }
        Role::Defeated => at(size).add(outline("M-6-6L6 6M-6 6L6-6")),
        Role::Follower => at(size).add(outline("M-6 0H6")),
        Role::Leader => {
            let star =
                "M0-13L3.2-4.4L12.4-4L5.2 1.7L7.6 10.5L0 5.5L-7.6 10.5L-5.2 1.7L-12.4-4L-3.2-4.4Z";
            at(9.0).add(outline(star).set("stroke-width", 1.2).set("fill", "#ffd43b"))
        }
    }
}

pub(super) fn legend(inks: impl Iterator<Item = Ink>, x: f64, top: f64) -> Group {
    let symbol_of = |role| symbol(role, (14.0, 0.0), 9.0);
    let line_of = |role| lifeline(role, (14.0, -8.0), (14.0, 8.0), 9.0);
    let mut entries = vec![
        (symbol_of(Role::Candidate(1)), "enters that stage".to_string()),
        (line_of(Role::Candidate(1)), "candidate".into()),
        (symbol_of(Role::Defeated), "is defeated".into()),
        (line_of(Role::Defeated), "defeated".into()),
        (symbol_of(Role::Follower), "learns the leader".into()),
        (symbol_of(Role::Leader), "leader".into()),
    ];
    for (index, ink) in inks.enumerate() {
        let caption = match ink {
            Ink::Stage(_) if index >= LEGEND_STAGES => continue,
            Ink::Stage(stage) => format!("stage {stage} message"),
            Ink::Notification => "closing notification".into(),
        };
        entries.push((Group::new().add(ink.stroke("M0 0H28".into(), 1.8)), caption));
    }
    entries.into_iter().zip(0..).fold(Group::new(), |legend, ((sample, caption), row)| {
        let place = format!("translate({x} {})", top + f64::from(row) * LEGEND_PITCH);
        let caption = label(38.0, 4.5, 13.0, Anchor::Start, caption);
        legend.add(Group::new().set("transform", place).add(sample).add(caption))
    })
}
