//! Small line plots of whole numbers against ring size, as SVG.

mod axis;
pub mod drawing;
mod tiles;

use itertools::Itertools;
use svg::node::element::{Group, Path};

use self::axis::Axis;
pub use self::axis::Scale;
use self::drawing::{Anchor, INK, PALETTE, canvas, label, line};
pub use self::tiles::{Tile, Tiles};

const TEXT: f64 = 14.0;
const PANEL_WIDTH: f64 = 380.0;
const PANEL_HEIGHT: f64 = 360.0;
const PANELS_ACROSS: usize = 4;
const ROW_PITCH: f64 = PANEL_HEIGHT + 96.0;
const LEFT: f64 = 80.0;
const TOP: f64 = 70.0;
const LEGEND_PITCH: f64 = 22.0;

/// Markers that tell series apart without colour. Their number is prime to the palette's.
const MARKERS: [&str; 5] = [
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l4.5 8h-9z",
    "m0-5l5 5-5 5-5-5z",
    "m0 5l4.5-8h-9z",
];

/// One or more panels, four to a row, with the same axes and one legend.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    /// The heading.
    pub title: String,
    /// A line below the panels; may be empty.
    pub footnote: String,
    /// The caption of the horizontal axis.
    pub x_label: String,
    /// The caption of the vertical axis.
    pub y_label: String,
    /// The horizontal scale.
    pub x_scale: Scale,
    /// The vertical scale.
    pub y_scale: Scale,
    /// The panels, from left to right.
    pub panels: Vec<Panel>,
}

/// One set of axes.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    /// A caption above it; may be empty.
    pub title: String,
    /// Its lines.
    pub series: Vec<Series>,
}

/// One line. Series with the same name look the same in every panel.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// Its entry in the legend.
    pub name: String,
    /// Its points, in order. Those that a logarithmic scale cannot show are left out.
    pub points: Vec<(f64, f64)>,
    /// How it is drawn.
    pub stroke: Stroke,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stroke {
    /// A solid line with markers, for data.
    #[default]
    Data,
    /// A dashed line, for a bound. It takes the colour of the data with the same name.
    Bound,
}

impl Plot {
    /// The text of an SVG file.
    pub fn to_svg(&self) -> String {
        let series = || self.panels.iter().flat_map(|panel| &panel.series);
        let points = || series().flat_map(|series| &series.points);
        let panel_width = if self.panels.len() == 1 { 1.6 * PANEL_WIDTH } else { PANEL_WIDTH };
        let x = Axis::new(self.x_scale, points().map(|point| point.0), 0.0, panel_width);
        let y = Axis::new(self.y_scale, points().map(|point| point.1), PANEL_HEIGHT, 0.0);
        let names = series().map(|series| series.name.as_str()).unique().collect_vec();
        let draw = |series: &Series, points: &[(f64, f64)]| {
            let look = names.iter().position(|name| *name == series.name).unwrap_or(0);
            curve(look, series.stroke, points)
        };

        let columns = self.panels.len().clamp(1, PANELS_ACROSS);
        let panels_height = self.panels.len().div_ceil(columns) as f64 * ROW_PITCH - 40.0;
        let legend_x = columns as f64 * (LEFT + panel_width) + 24.0;
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let width = legend_x + 60.0 + 0.58 * TEXT * longest as f64;
        let height = TOP + panels_height.max(names.len() as f64 * LEGEND_PITCH + 20.0);
        let y_label = label(0.0, 0.0, TEXT, Anchor::Middle, &self.y_label).set(
            "transform",
            format!("translate(18 {}) rotate(-90)", TOP + panels_height / 2.0 - 28.0),
        );
        let title =
            label(LEFT, 30.0, 1.3 * TEXT, Anchor::Start, &self.title).set("font-weight", "bold");
        let footnote = label(LEFT, height + 10.0, TEXT, Anchor::Start, &self.footnote);
        let mut document = canvas(width, height + 24.0).add(title).add(y_label).add(footnote);

        for (index, panel) in self.panels.iter().enumerate() {
            let left = LEFT + (index % columns) as f64 * (LEFT + panel_width);
            let top = TOP + (index / columns) as f64 * ROW_PITCH;
            let mut group = grid(&x, &y, panel_width)
                .set("transform", format!("translate({left} {top})"))
                .add(label(panel_width / 2.0, -12.0, TEXT, Anchor::Middle, &panel.title))
                .add(label(
                    panel_width / 2.0,
                    PANEL_HEIGHT + 42.0,
                    TEXT,
                    Anchor::Middle,
                    &self.x_label,
                ));
            for series in &panel.series {
                let placed =
                    series.points.iter().filter_map(|point| x.place(point.0).zip(y.place(point.1)));
                group = group.add(draw(series, &placed.collect_vec()));
            }
            document = document.add(group);
        }
        for (row, series) in series().unique_by(|series| &series.name).enumerate() {
            let y = TOP + (row as f64 + 0.5) * LEGEND_PITCH;
            document = document
                .add(draw(series, &[(legend_x, y), (legend_x + 28.0, y)]))
                .add(label(legend_x + 40.0, y + 0.35 * TEXT, TEXT, Anchor::Start, &series.name));
        }
        format!("{document}\n")
    }
}

fn grid(x: &Axis, y: &Axis, width: f64) -> Group {
    let mut group = Group::new();
    for (at, text) in y.ticks() {
        group = group.add(line((0.0, at), (width, at), "#e6e8eb", 1.0)).add(label(
            -8.0,
            at + 0.35 * TEXT,
            TEXT,
            Anchor::End,
            text,
        ));
    }
    for (at, text) in x.ticks() {
        group = group.add(line((at, PANEL_HEIGHT), (at, PANEL_HEIGHT + 5.0), INK, 1.0)).add(label(
            at,
            PANEL_HEIGHT + 21.0,
            TEXT,
            Anchor::Middle,
            text,
        ));
    }
    group.add(line((0.0, PANEL_HEIGHT), (width, PANEL_HEIGHT), INK, 1.0)).add(line(
        (0.0, 0.0),
        (0.0, PANEL_HEIGHT),
        INK,
        1.0,
    ))
}

fn curve(look: usize, stroke: Stroke, points: &[(f64, f64)]) -> Group {
    if points.is_empty() {
        return Group::new();
    }
    let (colour, marker) = (PALETTE[look % PALETTE.len()], MARKERS[look % MARKERS.len()]);
    let places = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect_vec();
    let path = Path::new().set("d", format!("M{}", places.join("L"))).set("fill", "none");
    let group = Group::new().set("stroke", colour).set("stroke-width", 1.6);
    match stroke {
        Stroke::Bound => group.add(path.set("stroke-dasharray", "6 4")),
        Stroke::Data => {
            let markers: String = places.iter().map(|place| format!("M{place}{marker}")).collect();
            let fill = if (look / MARKERS.len()).is_multiple_of(2) { colour } else { "white" };
            group.add(path).add(Path::new().set("d", markers).set("fill", fill))
        }
    }
}
