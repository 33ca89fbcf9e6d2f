//! The axes of a diagram, and the place of everything on them.

use svg::Document;
use svg::node::element::Rectangle;

use super::symbol::Symbol;
use crate::plot::drawing::{Anchor, INK, label, line, round_step};

/// The distance between cells, and between steps.
pub(super) const PITCH: f64 = 20.0;

/// Where things go. The grid has a fixed pitch, and the text grows with the picture.
pub(super) struct Grid {
    first: u64,
    last: u64,
    cells: usize,
    pub text: f64,
    pub left: f64,
    top: f64,
    pub width: f64,
    pub height: f64,
}

impl Grid {
    pub fn new(first: u64, last: u64, cells: usize) -> Self {
        let (grid_width, grid_height) = ((last - first + 1) as f64 * PITCH, cells as f64 * PITCH);
        let text =
            (grid_width / 75.0).max(grid_height / 40.0).clamp(14.0, 3.0 * grid_height / 8.0 + 14.0);
        let (left, top) = (5.0 * text, 6.0 * text);
        let width = left + grid_width.max(50.0 * text) + 2.0 * text;
        Self { first, last, cells, text, left, top, width, height: top + grid_height + 6.0 * text }
    }

    pub fn x(&self, step: u64) -> f64 {
        self.left + ((step - self.first) as f64 + 0.5) * PITCH
    }

    pub fn y(&self, cell: usize) -> f64 {
        self.top + (cell as f64 + 0.5) * PITCH
    }

    fn right(&self) -> f64 {
        self.x(self.last) + PITCH / 2.0
    }

    fn bottom(&self) -> f64 {
        self.y(self.cells) - PITCH / 2.0
    }

    pub fn axes(&self, mut document: Document) -> Document {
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

    pub fn symbols(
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

    pub fn legend(
        &self,
        mut document: Document,
        symbols: impl Iterator<Item = Symbol>,
    ) -> Document {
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

    pub fn legal_line(&self, document: Document, what: &str, step: u64) -> Document {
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
