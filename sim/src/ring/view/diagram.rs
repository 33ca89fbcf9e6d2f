//! A run as a space-time diagram: steps go to the right, and cells go down.

use std::collections::BTreeMap;

use svg::Document;
use svg::node::element::{Path, Rectangle};

use super::bands::{Bands, PITCH};
use super::{Moment, Window};
use crate::plot::drawing::{Anchor, INK, PALETTE, canvas, label, line, round_step};
use crate::ring::{Batch, RingModel, Scenario};

/// The most cells times steps in one picture.
const MAX_POINTS: u64 = 1_000_000;
const MAX_CELLS: usize = 1024;
/// The steps drawn when no window is given.
const DEFAULT_STEPS: u64 = 1000;

/// A picture that would be too large to read or to open.
#[derive(Debug, thiserror::Error)]
#[error(
    "a diagram holds up to {MAX_CELLS} cells and {MAX_POINTS} cells times steps, not {cells} cells \
     over {steps} steps"
)]
pub struct DiagramTooLarge {
    cells: usize,
    steps: u64,
}

/// The symbols, in the order in which they are painted. Their shapes differ, so colour is an extra.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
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
    fn caption(self) -> &'static str {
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
    fn draw(self, points: &[(f64, f64)]) -> Path {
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

/// Collects the moments of a run, and draws them.
pub struct Diagram {
    ring: RingModel,
    subtitle: String,
    window: Window,
    /// The step and cell of each symbol.
    symbols: BTreeMap<Symbol, Vec<(u64, usize)>>,
    /// The cells' values, unless the kinds of token tell the story.
    bands: Option<Bands>,
    /// The state after the last step so far.
    last: Option<Moment>,
    /// The first step after the last illegal moment seen.
    legal_from: u64,
}

impl Diagram {
    /// A diagram of the steps in `window`, or else of the first thousand.
    pub fn new(scenario: &Scenario, window: Option<Window>) -> Result<Self, DiagramTooLarge> {
        let cells = scenario.ring.n();
        let window = window.unwrap_or(0..=DEFAULT_STEPS.min(MAX_POINTS / cells as u64));
        let steps = scenario.steps.min(*window.end()).saturating_sub(*window.start());
        if cells > MAX_CELLS || steps > MAX_POINTS / cells as u64 {
            return Err(DiagramTooLarge { cells, steps });
        }
        Ok(Self {
            ring: scenario.ring.clone(),
            subtitle: scenario.describe_schedule(),
            legal_from: *window.start(),
            window,
            symbols: BTreeMap::new(),
            bands: scenario.ring.algorithm().kind.is_none().then(|| Bands::new(&scenario.ring)),
            last: None,
        })
    }

    /// Adds the next batch.
    pub fn record(&mut self, batch: &Batch) {
        let ring = self.ring.clone();
        Moment::of_batch(&ring, batch, &self.window).for_each(|moment| self.add(&moment));
        self.last = Some(Moment::after(&ring, batch));
    }

    fn add(&mut self, moment: &Moment) {
        let mut put =
            |symbol, cell| self.symbols.entry(symbol).or_default().push((moment.step, cell));
        for cell in moment.tokens.iter() {
            let kind = moment.is_t_token(cell);
            put(
                kind.map_or(Symbol::Token, |t| if t { Symbol::TToken } else { Symbol::FToken }),
                cell,
            );
        }
        if moment.shows_enablers() {
            let symbol = if self.bands.is_some() { Symbol::Corner } else { Symbol::Enabled };
            moment.enabled.iter().for_each(|cell| put(symbol, cell));
        }
        for variable in self.ring.algorithm().variables.iter().filter(|it| it.has_spare_codes()) {
            let is_spare = |&cell: &usize| {
                moment.votes().value(cell, variable.bits.clone()) >= variable.codes()
            };
            (0..self.ring.n()).filter(is_spare).for_each(|cell| put(Symbol::Spare, cell));
        }
        self.bands.iter_mut().for_each(|bands| bands.add(moment));
        moment.in_flight.iter().for_each(|cell| put(Symbol::InFlight, cell));
        moment.grants.iter().for_each(|cell| put(Symbol::Grant, cell));
        moment.collisions.iter().for_each(|cell| put(Symbol::Collision, cell));
        moment.faults.iter().for_each(|fault| put(Symbol::Fault, fault.cell));
        if !moment.is_legal() {
            self.legal_from = moment.step + 1;
        }
    }

    /// The picture, as the text of an SVG file.
    pub fn finish(mut self) -> String {
        let first = *self.window.start();
        let run_steps = self.last.as_ref().map_or(0, |last| last.step);
        if let Some(last) = self.last.take().filter(|last| self.window.contains(&last.step)) {
            self.add(&last);
        }
        let last = run_steps.min(*self.window.end()).max(first);
        let grid = Grid::new(first, last, self.ring.n());
        let mut subtitle = self.subtitle.clone();
        if (first, last) != (0, run_steps) {
            subtitle += &format!(", steps {first} to {last} of {run_steps}");
        }

        if self.bands.is_some() {
            let names: Vec<_> = self.ring.algorithm().variables.iter().map(|it| it.name).collect();
            subtitle += &format!("; a cell shows {}", names.join(", "));
        }

        let size = grid.text;
        let mut document = canvas(grid.width, grid.height)
            .add(
                label(grid.left, 2.0 * size, 1.4 * size, Anchor::Start, self.ring.to_string())
                    .set("font-weight", "bold"),
            )
            .add(label(grid.left, 3.5 * size, size, Anchor::Start, subtitle));
        document = grid.axes(document);
        if let Some(bands) = &self.bands {
            document = bands.draw(document, |step, cell| (grid.x(step), grid.y(cell)));
        }
        if (first + 1..=last).contains(&self.legal_from) {
            let what = if self.ring.algorithm().legal.is_one_token { "one token" } else { "legal" };
            document = grid.legal_line(document, what, self.legal_from);
        }
        for (&symbol, places) in &self.symbols {
            document = grid.symbols(document, symbol, places, self.bands.is_some());
        }
        format!("{}\n", grid.legend(document, self.symbols.keys().copied()))
    }
}

/// Where things go. The grid has a fixed pitch, and the text grows with the picture.
struct Grid {
    first: u64,
    last: u64,
    cells: usize,
    text: f64,
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

impl Grid {
    fn new(first: u64, last: u64, cells: usize) -> Self {
        let (grid_width, grid_height) = ((last - first + 1) as f64 * PITCH, cells as f64 * PITCH);
        let text =
            (grid_width / 75.0).max(grid_height / 40.0).clamp(14.0, 3.0 * grid_height / 8.0 + 14.0);
        let (left, top) = (5.0 * text, 6.0 * text);
        let width = left + grid_width.max(50.0 * text) + 2.0 * text;
        Self { first, last, cells, text, left, top, width, height: top + grid_height + 6.0 * text }
    }

    fn x(&self, step: u64) -> f64 {
        self.left + ((step - self.first) as f64 + 0.5) * PITCH
    }

    fn y(&self, cell: usize) -> f64 {
        self.top + (cell as f64 + 0.5) * PITCH
    }

    fn right(&self) -> f64 {
        self.x(self.last) + PITCH / 2.0
    }

    fn bottom(&self) -> f64 {
        self.y(self.cells) - PITCH / 2.0
    }

    fn axes(&self, mut document: Document) -> Document {
        let size = self.text;
        for cell in (0..self.cells).step_by(round_step(1.15 * size / PITCH) as usize) {
            let y = self.y(cell);
            document = document
                .add(line((self.left, y), (self.right(), y), "#e6e8eb", size / 14.0))
                .add(label(
                    self.left - 0.5 * size,
                    y + 0.35 * size,
                    size,
                    Anchor::End,
                    format!("P{cell}"),
                ));
        }
        let digits = self.last.to_string().len() as f64;
        let every = round_step((digits + 2.0) * size / PITCH) as u64;
        for step in (self.first.next_multiple_of(every)..=self.last).step_by(every as usize) {
            let (x, y) = (self.x(step), self.bottom());
            document = document
                .add(line((x, y), (x, y + 0.4 * size), INK, size / 14.0))
                .add(label(x, y + 1.5 * size, size, Anchor::Middle, step.to_string()));
        }
        let border = Rectangle::new()
            .set("x", self.left)
            .set("y", self.top)
            .set("width", self.right() - self.left)
            .set("height", self.bottom() - self.top)
            .set("fill", "none")
            .set("stroke", "#9aa1a9")
            .set("stroke-width", size / 14.0);
        let middle = self.left.midpoint(self.right());
        document.add(border).add(label(
            middle,
            self.bottom() + 2.9 * size,
            size,
            Anchor::Middle,
            "step",
        ))
    }

    fn symbols(
        &self,
        document: Document,
        symbol: Symbol,
        places: &[(u64, usize)],
        over_values: bool,
    ) -> Document {
        // Symbols outgrow their squares in a large picture, or they would vanish when it is scaled.
        let zoom = if matches!(symbol, Symbol::Enabled | Symbol::Corner | Symbol::Spare) {
            1.0
        } else {
            (self.text / 45.0).clamp(1.0, 4.0)
        };
        // Over values, a collision is kept small enough to leave them legible.
        let zoom = if symbol == Symbol::Collision && over_values { 0.5 * zoom } else { zoom };
        // A collision happens during a step, so it sits between two states.
        let lag = if symbol == Symbol::Collision { 0.55 * PITCH } else { 0.0 };
        let place =
            |&(step, cell): &(u64, usize)| ((self.x(step) + lag) / zoom, self.y(cell) / zoom);
        // XML readers refuse a very long attribute.
        places.chunks(10_000).fold(document, |document, places| {
            let points: Vec<_> = places.iter().map(place).collect();
            document.add(symbol.draw(&points).set("transform", format!("scale({zoom})")))
        })
    }

    fn legend(&self, mut document: Document, symbols: impl Iterator<Item = Symbol>) -> Document {
        let size = self.text;
        let (mut x, y) = (self.left + 0.6 * size, self.height - 1.5 * size);
        for symbol in symbols {
            let place = format!("translate({x:.0} {y:.0}) scale({:.2})", size / 16.0);
            let caption =
                label(x + 1.1 * size, y + 0.35 * size, size, Anchor::Start, symbol.caption());
            document =
                document.add(symbol.draw(&[(0.0, 0.0)]).set("transform", place)).add(caption);
            x += size * (3.2 + 0.58 * symbol.caption().len() as f64);
        }
        document
    }

    fn legal_line(&self, document: Document, what: &str, step: u64) -> Document {
        let (x, size) = (self.x(step) - PITCH / 2.0, self.text);
        let dashes = format!("{:.0} {:.0}", size / 2.0, size / 4.0);
        let rule = line((x, self.top - 1.3 * size), (x, self.bottom()), INK, size / 7.0);
        let (anchor, gap) =
            if x < self.width - 14.0 * size { (Anchor::Start, 0.4) } else { (Anchor::End, -0.4) };
        let caption = label(
            x + gap * size,
            self.top - 0.5 * size,
            size,
            anchor,
            format!("{what} from step {step}"),
        );
        document.add(rule.set("stroke-dasharray", dashes)).add(caption)
    }
}
