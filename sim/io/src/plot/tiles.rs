//! Rows of coloured tiles with a label each, such as the bits of some registers.

use svg::node::element::{Group, Rectangle, Title};

use super::drawing::{Anchor, canvas, label};

const SIDE: f64 = 30.0;
const MARGIN: f64 = 20.0;
const LETTER_WIDTH: f64 = 7.5;

/// One tile.
#[derive(Clone, Debug)]
pub struct Tile {
    /// A few characters on it.
    pub mark: String,
    /// What a viewer shows under the pointer.
    pub about: String,
    /// Its position in [`Tiles::legend`].
    pub kind: usize,
}

/// A picture of tiles.
#[derive(Clone, Debug)]
pub struct Tiles {
    /// The heading.
    pub title: String,
    /// The colour and the meaning of each kind of tile. Marks are dark, so colours should be light.
    pub legend: Vec<(&'static str, String)>,
    /// Each row's name and tiles.
    pub rows: Vec<(String, Vec<Tile>)>,
}

impl Tiles {
    /// The picture as an SVG file.
    pub fn to_svg(&self) -> String {
        let text_width = |text: &str| LETTER_WIDTH * text.chars().count() as f64;
        let widest = |widths: &mut dyn Iterator<Item = f64>| widths.fold(0.0, f64::max);
        let left = 2.0 * MARGIN + widest(&mut self.rows.iter().map(|(name, _)| text_width(name)));
        let rows = self.rows.iter().map(|(_, tiles)| left + SIDE * tiles.len() as f64);
        let legend = self.legend.iter().map(|(_, meaning)| MARGIN + SIDE + text_width(meaning));
        let width = MARGIN
            + widest(&mut rows.chain(legend).chain([MARGIN + 1.2 * text_width(&self.title)]));
        let top = |row: usize| 2.5 * MARGIN + SIDE * row as f64;
        let square = |x: f64, y: f64, side: f64, kind: usize| {
            let square = Rectangle::new().set("x", x).set("y", y).set("rx", 3);
            square.set("width", side).set("height", side).set("fill", self.legend[kind].0)
        };

        let key_top = |kind: usize| top(self.rows.len()) + MARGIN * (kind + 1) as f64;
        let mut picture = canvas(width, key_top(self.legend.len()) + MARGIN / 2.0);
        picture = picture.add(label(MARGIN, 1.5 * MARGIN, 16.0, Anchor::Start, &self.title));
        for (row, (name, tiles)) in self.rows.iter().enumerate() {
            let baseline = top(row) + 0.6 * SIDE;
            picture = picture.add(label(left - MARGIN / 2.0, baseline, 13.0, Anchor::End, name));
            for (column, tile) in tiles.iter().enumerate() {
                let x = left + SIDE * column as f64;
                let size = (40.0 / tile.mark.len().max(1) as f64).min(12.0);
                let shape = Group::new()
                    .add(Title::new(tile.about.replace(char::is_control, " ")))
                    .add(square(x, top(row), SIDE - 2.0, tile.kind))
                    .add(label(x + SIDE / 2.0 - 1.0, baseline, size, Anchor::Middle, &tile.mark));
                picture = picture.add(shape);
            }
        }
        for (kind, (_, meaning)) in self.legend.iter().enumerate() {
            let meaning = label(MARGIN + 22.0, key_top(kind) + 12.0, 12.0, Anchor::Start, meaning);
            picture = picture.add(square(MARGIN, key_top(kind), 15.0, kind)).add(meaning);
        }
        picture.to_string()
    }
}
