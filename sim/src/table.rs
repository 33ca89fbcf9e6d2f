//! Rows of results, as aligned text or as CSV.

use std::fmt;

use console::{Alignment, measure_text_width, pad_str};
use itertools::Itertools;

/// A table with a header. `Display` aligns it, with columns of numbers to the right.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// An empty table with these column titles.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let header = header.into_iter().map(|title| title.to_string()).collect();
        Self { header, rows: Vec::new() }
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

    fn layout(&self, column: usize) -> (usize, Alignment) {
        let width = self.lines().map(|line| measure_text_width(&line[column])).max().unwrap_or(0);
        let numeric = self.rows.iter().any(|row| row[column].parse::<f64>().is_ok());
        (width, if numeric { Alignment::Right } else { Alignment::Left })
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layouts = (0..self.header.len()).map(|column| self.layout(column)).collect_vec();
        for line in self.lines() {
            let mut cells = (line.iter().zip(&layouts))
                .map(|(cell, &(width, alignment))| pad_str(cell, width, alignment, None));
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_aligns_and_csv_keeps_formulas_as_text() {
        let mut table = Table::new(["design", "steps"]);
        table.row(["=a,b", "7"]);
        assert_eq!(table.to_string(), "design  steps\n=a,b        7\n");
        assert_eq!(table.to_csv(), "design,steps\n\"'=a,b\",7\n");
    }
}
