//! The `list` verb.

use anyhow::Result;
use itertools::Itertools;
use ringsmith_fpga::board::Board;
use ringsmith_protocol::Builtin;
use ringsmith_sim::ring::CATALOGUE;
use ringsmith_sim::terminal;
use serde::Serialize;
use serde_json::json;

use crate::context::{Context, Outcome};

/// Name the designs and boards
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringsmith list")]
pub struct Args {}

#[derive(Serialize)]
struct Entry {
    name: String,
    summary: String,
}

fn entry(name: &str, summary: &str) -> Entry {
    Entry { name: name.into(), summary: summary.into() }
}

pub fn run(_: &Args, context: &Context) -> Result<Outcome> {
    let rings = CATALOGUE.iter().map(|ring| entry(ring.name, ring.summary)).collect_vec();
    let elections = Builtin::ALL.map(|election| entry(election.name(), election.summary()));
    let boards = Board::all().map(|board| entry(&board.name, &describe(&board))).collect_vec();
    let groups = [("Token rings", &rings[..]), ("Elections", &elections), ("Boards", &boards)];
    let width = groups.iter().flat_map(|group| group.1).map(|it| it.name.len()).max().unwrap_or(0);
    let line = |Entry { name, summary }: &Entry| {
        let line = format!("  {name:width$}  {summary}");
        console::truncate_str(&line, terminal::width().unwrap_or(usize::MAX), "...").into_owned()
    };
    let text = groups
        .map(|(title, entries)| format!("{title}\n{}\n", entries.iter().map(line).join("\n")));
    let json = json!({ "rings": rings, "elections": elections, "boards": boards });
    context.print(&json, text.join("\n"))?;
    Ok(Outcome::Passed)
}

fn describe(board: &Board) -> String {
    let Board { chip, .. } = board;
    format!("{chip}, {} logic cells, {} block RAMs", chip.logic_cells, chip.brams)
}
