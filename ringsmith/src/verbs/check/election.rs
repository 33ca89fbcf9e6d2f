//! `check` of an election.

use std::fmt::Write;

use anyhow::Result;
use ringsmith_sim::election::view::Listing;
use ringsmith_sim::election::{Bound, Finding};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::scenario::to_json;
use ringsmith_sim::table::Table;
use serde_json::{Value, json};

use super::args::Args;
use super::mark::Mark;
use crate::context::{Context, Outcome};
use crate::options::design::DesignOptions;
use crate::verdict::election::{ACTIONS_LISTED, ring_options};

/// The largest ring on which initiators, swaps and reordering are all covered.
const DEFAULT_SIZE: usize = 4;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let protocol = args.design.protocol()?;
    let saved = OutputFile::create_if_named(args.save_scenario.as_deref())?;
    let findings = args.election.demands().check(&protocol, sizes(args))?;
    let last = findings.last().expect("there is at least one size");
    saved.map(|file| file.commit_with(to_json(&last.witness))).transpose()?;

    let mut json = as_json(last);
    json["design"] = protocol.name().into();
    json["results"] = findings.iter().map(as_json).collect();
    let table = table(&findings);
    if args.csv {
        context.print_verbatim(&json, table.to_csv())?;
    } else {
        let elected = if last.worst_messages.is_ok() { &findings[..] } else { &[] };
        let text = format!("{table}\n{}", conclusion(&findings)?);
        context.conclude(json, text, &Finding::assumptions(elected))?;
    }
    Ok(Outcome::passed_if(last.worst_messages.is_ok()))
}

fn sizes(args: &Args) -> &[usize] {
    args.design.sizes().unwrap_or(&[DEFAULT_SIZE])
}

/// Refuses options that no program could be checked with.
pub fn admit(args: &Args) -> Result<()> {
    Ok(args.election.demands().admit(sizes(args))?)
}

pub fn mark(design: &DesignOptions, args: &Args) -> Result<Mark> {
    let findings = args.election.demands().check(&design.protocol()?, sizes(args))?;
    let failure = findings.iter().find(|finding| finding.worst_messages.is_err());
    let shown = failure.or(findings.iter().max_by_key(|it| it.n)).expect("there is a size");
    let reason = |failure| format!("{failure}, with {}", ring_options(&shown.witness));
    Ok(Mark {
        verdict: verdict(shown).into(),
        passed: failure.is_none(),
        n: Some(shown.n),
        worst_messages: shown.most_messages(),
        reason: shown.worst_messages.as_ref().err().map(reason),
        assumptions: Finding::assumptions(if failure.is_none() { &findings } else { &[] }),
        ..Mark::default()
    })
}

fn verdict(finding: &Finding) -> &'static str {
    if finding.worst_messages.is_ok() { "elects" } else { "fails" }
}

fn bound(finding: &Finding) -> Option<u64> {
    let bound = Bound::of(&finding.witness.protocol, finding.n, finding.n)?;
    (!bound.leading_term_only).then_some(bound.messages)
}

fn as_json(finding: &Finding) -> Value {
    let worst = finding.worst_messages.as_ref();
    json!({
        "n": finding.n,
        "verdict": verdict(finding),
        "worst_messages": finding.most_messages(),
        "worst_with_any_initiators": finding.most_messages().map(|_| finding.worst_with_any_initiators),
        "bound": bound(finding),
        "orders": finding.orders,
        "initiator_sets": finding.initiator_sets,
        "swaps": finding.swaps,
        "reorder": finding.reorder,
        "exhaustive": finding.is_exhaustive(),
        "only_compares_ids": finding.computes_with_ids.is_none(),
        "other_id_sets": finding.other_id_sets,
        "sampled_runs": finding.sampled_runs,
        "random_words": finding.random_words,
        "ids": finding.witness.ids,
        "failure": worst.err(),
    })
}

fn table(findings: &[Finding]) -> Table {
    let columns =
        ["n", "verdict", "worst_messages", "bound", "orders", "initiator_sets", "swaps", "reorder"];
    let mut table = Table::new(columns);
    for row in findings.iter().map(as_json) {
        table.row(columns.map(|column| match &row[column] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }));
    }
    table
}

fn conclusion(findings: &[Finding]) -> Result<String> {
    let Finding { witness, worst_messages, .. } = findings.last().expect("there is a size");
    let (name, ring) = (witness.protocol.name(), ring_options(witness));
    let Err(failure) = worst_messages else {
        let strength = match findings.iter().all(Finding::is_exhaustive) {
            true => "exhaustive",
            false => "exhaustive for the cases in the table, and sampled beyond",
        };
        let mut text = format!("{name} elects one leader under every schedule ({strength}).\n");
        if witness.protocol.program().draws() {
            text = format!(
                "{name} never has two leaders, and can always still end, under every schedule and \
                 sequence of the draws below ({strength}).\n"
            );
        }
        match findings.last().and_then(Finding::most_messages) {
            Some(_) => {
                writeln!(text, "The worst count, with every node initiating, comes with {ring}")?
            }
            None => {
                text += "Unlucky draws can prolong a run without bound; `compare` gives its mean.\n"
            }
        }
        for finding in findings.iter().filter(|finding| finding.most_messages().is_some()) {
            let (n, most) = (finding.n, finding.worst_with_any_initiators);
            if finding.worst_messages != Ok(most) {
                writeln!(text, "With fewer initiators, {n} nodes can take {most} messages.")?;
            }
        }
        return Ok(text);
    };
    let mut listing = Listing::new(witness, ACTIONS_LISTED);
    witness.run(|time, event| {
        if witness.schedule.is_empty() || time < witness.schedule.len() as u64 {
            listing.record(time, event);
        }
    })?;
    let width = witness.id_bits.map(|bits| format!(" --id-bits {bits}")).unwrap_or_default();
    let seed = witness.schedule.is_empty().then(|| format!(" --seed {}", witness.seed));
    let ring = [ring, width, seed.unwrap_or_default()].concat();
    let mut text = format!("This run goes wrong, with {ring}\n\n{listing}\nfails: {failure}\n");
    if !witness.swapped.is_empty() && !witness.schedule.is_empty() {
        text += "If it is meant only for rings with no ports swapped, say `#![oriented]`.";
    }
    Ok(text)
}
