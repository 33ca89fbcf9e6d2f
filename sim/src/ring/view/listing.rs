//! A run as lines of text, one a step, in as much detail as the width allows.

use console::{Alignment, Style, pad_str, truncate_str};
use itertools::Itertools;

use super::Moment;
use super::moment::values_width;
use crate::ring::{PortRole, RingModel};

/// The room kept at the end of a line for remarks.
const REMARK_WIDTH: usize = 16;

/// How much of each cell fits on a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    /// Token, enabler and action for each cell, and then the registers.
    Registers,
    /// Token, enabler and action for each cell.
    Actions,
    /// One character for each cell.
    Tokens,
    /// The numbers of the cells that hold tokens.
    Holders,
}

/// Formats the moments of a run. Colour follows the terminal and `NO_COLOR`.
pub struct Listing {
    ring: RingModel,
    width: usize,
    step_width: usize,
    cell_width: usize,
    detail: Detail,
}

impl Listing {
    /// A listing of steps up to `last_step`, in lines of at most `width` columns.
    pub fn new(ring: &RingModel, last_step: u64, width: usize) -> Self {
        let step_width = last_step.to_string().len().max("step".len());
        let cell_width = cell_width(ring);
        let mut listing =
            Self { ring: ring.clone(), width, step_width, cell_width, detail: Detail::Holders };
        let room =
            width.saturating_sub(step_width + listing.count_title().len() + REMARK_WIDTH + 6);
        let actions = ring.n() * (listing.cell_width + 1);
        let registers: usize = listing.register_widths().map(|width| width + 2).sum();
        let needs = [
            (Detail::Registers, actions + registers),
            (Detail::Actions, actions),
            (Detail::Tokens, ring.n()),
        ];
        if let Some((detail, _)) = needs.into_iter().find(|&(_, need)| need <= room) {
            listing.detail = detail;
        }
        listing
    }

    fn has_two_kinds(&self) -> bool {
        self.ring.algorithm().kind.is_some()
    }

    fn count_title(&self) -> &'static str {
        if self.ring.has_token() { "tokens" } else { "enabled" }
    }

    /// What the symbols mean, in lines that fit.
    pub fn legend(&self) -> String {
        let (two_kinds, variables) = (self.has_two_kinds(), &self.ring.algorithm().variables);
        let values = format!("a cell shows {}", variables.iter().map(|it| it.name).join(", "));
        let roomy = matches!(self.detail, Detail::Registers | Detail::Actions);
        let rules = format!("{}: the move that it makes", self.ring.rule_names().join(", "));
        let entries = [
            (two_kinds, "T, F token"),
            (!two_kinds && roomy, values.as_str()),
            (two_kinds || !self.ring.has_token(), "* enabled"),
            (!two_kinds && self.ring.has_token(), "* token"),
            (!self.ring.algorithm().transits.is_empty(), "~ token in flight"),
            (self.ring.output_plane(PortRole::Grant).is_some(), "G granted"),
            (two_kinds && roomy, rules.as_str()),
            (!two_kinds && roomy, "> moves"),
            (
                !two_kinds && roomy && variables.iter().any(|it| it.has_spare_codes()),
                "? spare code",
            ),
        ];
        let shown = entries.iter().filter(|(shown, _)| *shown && self.detail != Detail::Holders);
        let mut lines: Vec<String> = Vec::new();
        for (_, entry) in shown {
            match lines.last_mut() {
                Some(line) if line.len() + 3 + entry.len() <= self.width => {
                    *line += &format!("   {entry}")
                }
                _ => lines.push(entry.to_string()),
            }
        }
        lines.join("\n")
    }

    /// The column titles.
    pub fn header(&self) -> String {
        let n = self.ring.n();
        let body = match self.detail {
            Detail::Holders => if self.ring.has_token() { "holders" } else { "cells" }.into(),
            Detail::Tokens => (0..n).map(|cell| (cell % 10).to_string()).join(""),
            _ => {
                (0..n).map(|cell| format!("{:<1$}", format!("P{cell}"), self.cell_width)).join(" ")
            }
        };
        let names = self.ring.fields().iter().map(|field| field.name.to_string());
        let line =
            self.line("step", self.count_title(), &(body + &self.register_columns(names)), "");
        Style::new().bold().apply_to(line).to_string()
    }

    /// One moment. `legal_at` is the step to mark as the one where the ring became legal.
    pub fn row(&self, moment: &Moment, legal_at: Option<u64>) -> String {
        let cells = 0..self.ring.n();
        let (marked, count) = match self.ring.has_token() {
            true => (&moment.tokens, moment.token_count),
            false => (&moment.enabled, moment.enabled.count()),
        };
        let body = match self.detail {
            Detail::Holders => marked.iter().take(self.width / 2).join(" "),
            Detail::Tokens => cells.map(|cell| symbol(moment, cell)).join(""),
            _ => cells.map(|cell| self.cell(moment, cell)).join(" "),
        };
        let registers = self.ring.values(&moment.state).map(|(_, values)| {
            values.iter().join(if values.iter().all(|it| (0..10).contains(it)) { "" } else { "," })
        });
        let body = body + &self.register_columns(registers);
        let remarks = self.remarks(moment, legal_at);
        self.line(&moment.step.to_string(), &count.to_string(), &body, &remarks)
    }

    fn line(&self, step: &str, count: &str, body: &str, remarks: &str) -> String {
        let line = format!("{step:>0$}  {count:>1$}  ", self.step_width, self.count_title().len());
        // Remarks matter more than the end of a long list of holders.
        let body =
            truncate_str(body, self.width.saturating_sub(line.len() + REMARK_WIDTH + 2), "...");
        truncate_str(format!("{line}{body}  {remarks}").trim_end(), self.width, "...").into()
    }

    fn cell(&self, moment: &Moment, cell: usize) -> String {
        let text = if moment.is_t_token(cell).is_some() {
            let token = if moment.tokens.contains(cell) || moment.in_flight.contains(cell) {
                symbol(moment, cell)
            } else {
                ".".into()
            };
            let enabled = if moment.enabled.contains(cell) { "*" } else { " " };
            format!("{token}{enabled}{}", moment.rule(cell).unwrap_or(""))
        } else {
            let is_marked = moment.tokens.contains(cell)
                || moment.in_flight.contains(cell)
                || !self.ring.has_token() && moment.enabled.contains(cell);
            let mark = if is_marked { symbol(moment, cell) } else { " ".into() };
            format!("{}{mark}{}", moment.values(cell), moment.rule(cell).map_or("", |_| ">"))
        };
        pad_str(&text, self.cell_width, Alignment::Left, None).into()
    }

    /// The widths of the register columns. Rings without T and F show their values in the cells.
    fn register_widths(&self) -> impl Iterator<Item = usize> + '_ {
        let fields = self.ring.fields().iter().filter(|_| self.has_two_kinds());
        fields.map(|field| field.name.len().max(self.ring.n()))
    }

    fn register_columns(&self, columns: impl Iterator<Item = String>) -> String {
        let widths = self.register_widths().filter(|_| self.detail == Detail::Registers);
        widths.zip(columns).map(|(width, column)| format!("  {column:<width$}")).collect()
    }

    fn remarks(&self, moment: &Moment, legal_at: Option<u64>) -> String {
        let flipped =
            moment.faults.iter().map(|f| format!("{}.{}", f.cell, self.ring.plane_name(f.plane)));
        let flipped = flipped.take(self.width).join(" ");
        let collided =
            moment.collisions.iter().take(self.width).map(|cell| format!("P{cell}")).join(" ");
        let remarks = [
            (!flipped.is_empty(), Style::new().red(), format!("fault {flipped}")),
            (legal_at == Some(moment.step), Style::new().green(), "legal".into()),
            (moment.grants.count() > 1, Style::new().red(), "double grant".into()),
            (!collided.is_empty(), Style::new().magenta(), format!("collision {collided}")),
        ];
        let shown = remarks.into_iter().filter(|(shown, ..)| *shown);
        shown.map(|(_, style, text)| style.apply_to(text)).join(", ")
    }
}

/// The room for a cell's values or its longest action, with two marks.
fn cell_width(ring: &RingModel) -> usize {
    let text = match ring.algorithm().kind {
        Some(_) => ring.rule_names().map(str::len).max().unwrap_or(0),
        None => values_width(ring),
    };
    (text + 2).max(format!("P{}", ring.n() - 1).len())
}

/// One character for a cell.
pub(super) fn symbol(moment: &Moment, cell: usize) -> String {
    let (symbol, style) = match (moment.tokens.contains(cell), moment.is_t_token(cell)) {
        _ if moment.grants.contains(cell) => ("G", Style::new().green().bold()),
        (true, Some(true)) => ("T", Style::new().cyan().bold()),
        (true, Some(false)) => ("F", Style::new().yellow().bold()),
        (true, None) => ("*", Style::new().cyan().bold()),
        _ if moment.in_flight.contains(cell) => ("~", Style::new().cyan()),
        _ if moment.enabled.contains(cell) && moment.shows_enablers() => ("*", Style::new()),
        _ => (".", Style::new()),
    };
    style.apply_to(symbol).to_string()
}
