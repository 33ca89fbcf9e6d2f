//! Rows of results, as aligned text or as CSV.

use std::borrow::Cow;
use std::fmt;

use console::{Alignment, measure_text_width, pad_str};
use itertools::{Itertools, izip};

use crate::terminal;

const GAP: &str = "  ";

/// A table with a header. `Display` aligns it, with columns of numbers to the right, and wraps
/// its cells to fit the [window](crate::terminal).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    aligns_numbers: bool,
}

impl Table {
    /// An empty table with these column titles.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let header = header.into_iter().map(|title| title.to_string()).collect();
        Self { header, rows: Vec::new(), aligns_numbers: true }
    }

    /// Keeps every column to the left, for digits that are patterns and not amounts.
    #[must_use]
    pub fn all_left(self) -> Self {
        Self { aligns_numbers: false, ..self }
    }

    /// Adds a row. Missing cells are left blank.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        let mut row: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
    }

    /// The table as CSV. Text that a spreadsheet would run as a formula gets a leading `'`.
    pub fn to_csv(&self) -> String {
        let as_text = |cell: &String| {
            let formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r'])
                && cell.len() > 1
                && cell.parse::<f64>().is_err();
            if formula { format!("'{cell}") } else { cell.clone() }
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in self.lines() {
            writer.write_record(line.iter().map(as_text)).expect("rows have the header's length");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("memory takes every write")).into()
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(&self.rows)
    }

    fn alignment(&self, column: usize) -> Alignment {
        let is_number = |cell: &str| cell.parse::<f64>().is_ok();
        let cells = || self.rows.iter().map(|row| row[column].as_str());
        // A word such as `all` may stand among numbers.
        let numeric = cells().any(is_number) && !cells().any(|cell| cell.contains(' '));
        if numeric && self.aligns_numbers { Alignment::Right } else { Alignment::Left }
    }

    /// Each column's width. To fit `window`, titles are wrapped and then cells, but no word is broken.
    fn widths(&self, window: usize) -> Vec<usize> {
        let columns = || 0..self.header.len();
        let widest = |column: usize, title: usize, cell: usize| {
            let limits = std::iter::once(title).chain(std::iter::repeat(cell));
            let parts =
                self.lines().zip(limits).flat_map(|(line, limit)| wrapped(&line[column], limit));
            parts.map(|part| measure_text_width(&part)).max().unwrap_or(0)
        };
        let mut widths =
            columns().map(|column| widest(column, usize::MAX, usize::MAX)).collect_vec();
        for cell_limit in [usize::MAX, 1] {
            let needed = widths.iter().sum::<usize>() + GAP.len() * widths.len().saturating_sub(1);
            if needed <= window {
                break;
            }
            let least = columns().map(|column| widest(column, 1, cell_limit)).collect_vec();
            for _ in window..needed {
                let roomy = columns().filter(|&column| widths[column] > least[column]);
                let Some(column) = roomy.max_by_key(|&column| widths[column] - least[column])
                else {
                    break;
                };
                widths[column] -= 1;
            }
        }
        widths
    }

    fn fitted(&self, window: usize) -> String {
        let widths = self.widths(window);
        let alignments = (0..widths.len()).map(|column| self.alignment(column)).collect_vec();
        let mut text = String::new();
        for line in self.lines() {
            let cells =
                line.iter().zip(&widths).map(|(cell, &width)| wrapped(cell, width)).collect_vec();
            for row in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut parts =
                    izip!(&cells, &widths, &alignments).map(|(cell, &width, &alignment)| {
                        pad_str(cell.get(row).map_or("", |part| part), width, alignment, None)
                    });
                text.extend([parts.join(GAP).trim_end(), "\n"]);
            }
        }
        text
    }
}

fn wrapped(cell: &str, width: usize) -> Vec<Cow<'_, str>> {
    textwrap::wrap(cell, terminal::at_spaces(width))
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fitted(terminal::width().unwrap_or(usize::MAX)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_window_wraps_cells_and_breaks_no_word() {
        let mut table = Table::new(["name", "claim", "worst seen"]);
        table.row(["three-bit", "a legal state stays legal", "12"]);
        let lines = [
            "name       claim          worst",
            "                           seen",
            "three-bit  a legal state     12",
            "           stays legal",
        ];
        assert_eq!(table.fitted(usize::MAX).lines().count(), 2);
        assert_eq!(table.fitted(31).lines().collect_vec(), lines);
        assert!(table.fitted(5).contains("three-bit  a "));
    }

    #[test]
    fn text_aligns_and_csv_keeps_formulas_as_text() {
        let mut table = Table::new(["design", "steps"]);
        table.row(["=a,b", "7"]);
        assert_eq!(table.to_string(), "design  steps\n=a,b        7\n");
        assert_eq!(table.to_csv(), "design,steps\n\"'=a,b\",7\n");
    }
}
