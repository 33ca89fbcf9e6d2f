//! `check` of many files, with a row for each.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::check::chance::rounded;
use ringsmith_sim::table::Table;
use serde_json::json;

use super::args::{Args, ElectionOptions, RingOptions};
use super::entries::Entry;
use super::mark::Mark;
use super::{election, ring};
use crate::context::{Context, Outcome};
use crate::output::explain;

/// The verdict on a design that could not be checked.
const ERROR: &str = "error";

pub fn run(entries: &[Entry], args: &Args, context: &Context) -> Result<Outcome> {
    ensure!(
        args.save_scenario.is_none() && args.ring.svg.is_none() && args.ring.beside.is_empty(),
        "`--save-scenario`, `--svg` and `--beside` are for one design; name it with `--program` or `--rules`"
    );
    if !entries.iter().any(Entry::is_ring) {
        context.refuse_ring_options::<RingOptions>()?;
        election::admit(args)?;
    } else if entries.iter().all(Entry::is_ring) {
        context.refuse_election_options::<ElectionOptions>()?;
    }
    let marks = mark_all(entries, args)?;

    let table = table(entries, &marks, args.csv);
    let row = |(entry, mark): (&Entry, &Mark)| {
        let mut row = json!(mark);
        row["file"] = entry.path.to_string_lossy().into();
        row
    };
    let rows = entries.iter().zip(&marks).map(row).collect_vec();

    let passed = marks.iter().filter(|mark| mark.passed).count();
    let unchecked = marks.iter().filter(|mark| mark.verdict == ERROR).count();
    let failed = marks.len() - passed - unchecked;
    let verdict = if failed > 0 {
        "fail"
    } else if unchecked > 0 {
        ERROR
    } else {
        "pass"
    };
    let json = json!({ "verdict": verdict, "passed": passed, "failed": failed, "errors": unchecked, "results": rows });
    if args.csv {
        context.print_verbatim(&json, table.to_csv())?;
    } else {
        let assumptions: Assumptions =
            marks.into_iter().flat_map(|mark| mark.assumptions).collect();
        let text =
            format!("{table}\n{passed} passed, {failed} failed, {unchecked} could not be checked");
        context.conclude(json, text, &assumptions)?;
    }
    if verdict == ERROR {
        bail!("{unchecked} of {} files could not be checked", entries.len());
    }
    Ok(Outcome::passed_if(failed == 0))
}

fn mark_all(entries: &[Entry], args: &Args) -> Result<Vec<Mark>> {
    let progress = Progress::new("checking", Some(entries.len() as u64));
    let mut marks = Vec::new();
    for entry in entries {
        progress.relabel(entry.name());
        let design = entry.design(&args.design);
        let mark =
            if entry.is_ring() { ring::mark(&design, args) } else { election::mark(&design, args) };
        ensure!(!progress::interrupted(), "interrupted");
        let unchecked = |error| Mark {
            verdict: ERROR.into(),
            reason: Some(explain(&error)),
            ..Mark::default()
        };
        marks.push(mark.unwrap_or_else(unchecked));
        progress.advance(1);
    }
    Ok(marks)
}

fn table(entries: &[Entry], marks: &[Mark], is_csv: bool) -> Table {
    let (has_rings, has_elections) =
        (entries.iter().any(Entry::is_ring), !entries.iter().all(Entry::is_ring));
    let titles =
        ["file", "verdict", "n", "worst_messages", "worst_steps", "expected_steps", "reason"];
    let has_coins = marks.iter().any(|mark| mark.expected_steps.is_some());
    let is_shown = [true, true, true, has_elections, has_rings, has_coins, true];
    let shown =
        |cells: [String; 7]| cells.into_iter().zip(is_shown).filter(|it| it.1).map(|it| it.0);
    let mut table = Table::new(shown(titles.map(String::from)));
    for (entry, mark) in entries.iter().zip(marks) {
        let [n, messages, steps] =
            [mark.n.map(|n| n as u64), mark.worst_messages, mark.worst_steps]
                .map(|it| it.iter().join(""));
        let expected = mark.expected_steps.map(rounded).unwrap_or_default();
        let reason =
            mark.reason.as_deref().map(|reason| one_line(reason, is_csv)).unwrap_or_default();
        table.row(shown([
            entry.name(),
            mark.verdict.clone(),
            n,
            messages,
            steps,
            expected,
            reason,
        ]));
    }
    table
}

/// A reason as one cell: whole in a spreadsheet, and on the screen only its first line.
fn one_line(reason: &str, is_whole: bool) -> String {
    let mut lines = reason.lines().map(|line| line.trim().replace(char::is_control, " "));
    match (is_whole, reason.lines().count()) {
        (true, _) | (_, ..=1) => lines.join(" | "),
        _ => format!("{} ...", lines.next().unwrap_or_default()),
    }
}
