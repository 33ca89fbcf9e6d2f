//! A run as a space-time diagram: steps go to the right, and cells go down.

use std::collections::BTreeMap;

use super::bands::Bands;
use super::grid::Grid;
use super::symbol::Symbol;
use super::{Moment, Window};
use crate::plot::drawing::{Anchor, canvas, label};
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
