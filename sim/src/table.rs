//! Rows of results, as aligned text or as CSV.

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
        let numeric = self.rows.iter().any(|row| row[column].parse::<f64>().is_ok());
        if numeric && self.aligns_numbers { Alignment::Right } else { Alignment::Left }
    }

    /// Each column's width. Those with the most to spare give way, but no word is broken.
    fn widths(&self, window: usize) -> Vec<usize> {
        let columns = || 0..self.header.len();
        let cells = |column: usize| self.lines().map(move |line| line[column].as_str());
        let widest = |texts: &mut dyn Iterator<Item = &str>| {
            texts.map(measure_text_width).max().unwrap_or(0)
        };
        let mut widths = columns().map(|column| widest(&mut cells(column))).collect_vec();
        let least = columns()
            .map(|column| widest(&mut cells(column).flat_map(str::split_whitespace)))
            .collect_vec();
        let needed =
            widths.iter().map(|width| width + GAP.len()).sum::<usize>().saturating_sub(GAP.len());
        for _ in window..needed {
            let roomy = columns().filter(|&column| widths[column] > least[column]);
            let Some(column) = roomy.max_by_key(|&column| widths[column] - least[column]) else {
                break;
            };
            widths[column] -= 1;
        }
        widths
    }

    fn fitted(&self, window: usize) -> String {
        let widths = self.widths(window);
        let alignments = (0..widths.len()).map(|column| self.alignment(column)).collect_vec();
        let mut text = String::new();
        for line in self.lines() {
            let wrap = |(cell, &width)| textwrap::wrap(cell, terminal::at_spaces(width));
            let cells = line.iter().map(String::as_str).zip(&widths).map(wrap).collect_vec();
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
