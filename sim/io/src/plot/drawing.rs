//! The look that all pictures share.

use svg::Document;
use svg::node::element::{Line, Rectangle, Text};

/// The colour of text and axes.
pub const INK: &str = "#1c2128";

/// Colours that stay distinct with the common kinds of colour blindness.
pub const PALETTE: [&str; 7] =
    ["#0060a8", "#d55e00", "#009e73", "#8e3b94", "#3d3d3d", "#b8860b", "#3fa0d8"];

/// Which part of a label sits at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// Its left end.
    Start,
    /// Its centre.
    Middle,
    /// Its right end.
    End,
}

/// A white picture. One that is too large for a screen opens scaled down.
pub fn canvas(width: f64, height: f64) -> Document {
    let (width, height) = (width.ceil(), height.ceil());
    let scale = (1920.0 / width).max(120.0 / height).min(1.0);
    Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("width", (width * scale).round())
        .set("height", (height * scale).round())
        .set("font-family", "Helvetica, Arial, sans-serif")
        .add(Rectangle::new().set("width", width).set("height", height).set("fill", "white"))
}

/// Text with its baseline at `y`. Markup in it is escaped.
pub fn label(x: f64, y: f64, size: f64, anchor: Anchor, text: impl Into<String>) -> Text {
    let anchor = match anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    Text::new(text.into().replace(char::is_control, " "))
        .set("x", tenths(x))
        .set("y", tenths(y))
        .set("font-size", tenths(size))
        .set("text-anchor", anchor)
        .set("fill", INK)
}

/// A straight line.
pub fn line(from: (f64, f64), to: (f64, f64), colour: &str, width: f64) -> Line {
    Line::new()
        .set("x1", tenths(from.0))
        .set("y1", tenths(from.1))
        .set("x2", tenths(to.0))
        .set("y2", tenths(to.1))
        .set("stroke", colour)
        .set("stroke-width", tenths(width))
}

/// The least of 1, 2, 5, 10, 20... that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let decade = 10f64.powf(step.max(1.0).log10().floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * decade)
        .into_iter()
        .find(|&round| round >= step)
        .unwrap_or(10.0 * decade)
}

fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}
