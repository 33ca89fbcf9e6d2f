//! The cells' values in a diagram: a shaded band for as long as a value lasts, with the value on it.

use std::collections::BTreeMap;
use std::fmt::Write;

use svg::Document;
use svg::node::element::{Group, Path, Text};

use super::Moment;
use super::grid::PITCH;
use crate::plot::drawing::INK;
use crate::ring::RingModel;

/// Pale enough to write on. Neighbouring values differ in hue.
const SHADES: [&str; 10] = [
    "#f4f5f7", "#bcd9f2", "#fbd9a5", "#b9e3c6", "#e6c6e8", "#f7f0a3", "#f5bfb8", "#b5e4e6",
    "#d3cdf5", "#dccdb4",
];
/// With more bands than this the writing could not be read, and only the shades are drawn.
const MAX_LABELS: usize = 40_000;

struct Band {
    cell: usize,
    first_step: u64,
    steps: u64,
    code: u32,
    text: String,
}

pub(super) struct Bands {
    planes: usize,
    bands: Vec<Band>,
    /// For each cell, its latest band.
    latest: Vec<Option<usize>>,
}

impl Bands {
    pub fn new(ring: &RingModel) -> Self {
        Self { planes: ring.algorithm().bits(), bands: Vec::new(), latest: vec![None; ring.n()] }
    }

    pub fn add(&mut self, moment: &Moment) {
        for (cell, latest) in self.latest.iter_mut().enumerate() {
            let code = moment.votes().value(cell, 0..self.planes);
            match latest.map(|band| &mut self.bands[band]).filter(|band| band.code == code) {
                Some(band) => band.steps += 1,
                None => {
                    *latest = Some(self.bands.len());
                    let (first_step, text) = (moment.step, moment.values(cell));
                    self.bands.push(Band { cell, first_step, steps: 1, code, text });
                }
            }
        }
    }

    /// `centre` gives the middle of a cell's square at a step.
    pub fn draw(
        &self,
        mut document: Document,
        centre: impl Fn(u64, usize) -> (f64, f64),
    ) -> Document {
        // XML readers refuse a very long attribute.
        for bands in self.bands.chunks(10_000) {
            let mut outlines = BTreeMap::<_, String>::new();
            for band in bands {
                let (x, y) = centre(band.first_step, band.cell);
                let (x, y, length) =
                    (x - PITCH / 2.0, y - PITCH / 2.0, band.steps as f64 * PITCH - 1.0);
                let outline =
                    outlines.entry(SHADES[band.code as usize % SHADES.len()]).or_default();
                write!(outline, "M{x:.0} {y:.0}h{length}v{}h-{length}z", PITCH - 1.0)
                    .expect("text fits a string");
            }
            for (shade, outline) in outlines {
                document = document.add(Path::new().set("d", outline).set("fill", shade));
            }
        }
        if self.bands.len() > MAX_LABELS {
            return document;
        }
        // In a small picture every square has its value, and in a large one the start of each band.
        let is_small =
            self.bands.iter().map(|band| band.steps).sum::<u64>() <= MAX_LABELS as u64 / 4;
        let longest = self.bands.iter().map(|band| band.text.len()).max().unwrap_or(1);
        let size = (26.0 / longest as f64).min(12.0);
        let mut labels =
            Group::new().set("font-size", size).set("text-anchor", "middle").set("fill", INK);
        for band in &self.bands {
            for step in band.first_step..band.first_step + if is_small { band.steps } else { 1 } {
                let (x, y) = centre(step, band.cell);
                labels = labels.add(
                    Text::new(&band.text).set("x", x.round()).set("y", (y + 0.35 * size).round()),
                );
            }
        }
        document.add(labels)
    }
}
