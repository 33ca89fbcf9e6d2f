//! `sim` of an election.

use std::fmt::Write;

use anyhow::{Result, ensure};
use ringsmith_sim::election::view::live::{self, Session};
use ringsmith_sim::election::view::{Diagram, ElectionVcd, Listing, stage_table};
use ringsmith_sim::election::{Bound, ElectionError, Report, Scenario};
use ringsmith_sim::files::OutputFile;

use ringsmith_sim::scenario::to_json;
use serde_json::json;

use super::args::Args;

use crate::context::{Context, Outcome};
use crate::verdict::election::{ACTIONS_LISTED, ring_options};

/// Recording would slow a larger ring, whose run is too long to list anyway.
const MAX_NODES_LISTED: usize = 64;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let mut scenario = args.election_run.scenario(&args.design, &args.run)?;
    scenario.id_bits = args.election.id_bits.or(scenario.id_bits);
    ensure!(
        scenario.link_faults.is_empty(),
        "the model's links are reliable; use `cosim` to try a link fault on the hardware"
    );
    if args.interactive {
        return by_hand(scenario, args);
    }
    let (n, asked) = (scenario.ids.len(), args.election.actions);
    ensure!(asked.is_none_or(|actions| actions <= 1_000_000), "`--actions` lists at most 1e6");
    let listed = !context.json && asked.map_or(n <= MAX_NODES_LISTED, |actions| actions > 0);
    let mut listing = listed.then(|| Listing::new(&scenario, asked.unwrap_or(ACTIONS_LISTED)));
    let mut diagram =
        args.run.svg.as_deref().map(|path| Diagram::create(path, &scenario)).transpose()?;
    let mut vcd =
        args.run.vcd.as_deref().map(|path| ElectionVcd::create(path, &scenario)).transpose()?;
    let saved = OutputFile::create_if_named(args.run.save_scenario.as_deref())?;

    let report = match (&mut listing, &mut diagram, &mut vcd) {
        (None, None, None) => scenario.run(|_, _| {}),
        (listing, diagram, vcd) => scenario.run(|time, event| {
            listing.iter_mut().for_each(|listing| listing.record(time, event));
            diagram.iter_mut().for_each(|diagram| diagram.record(time, event));
            vcd.iter_mut().for_each(|vcd| vcd.record(time, event));
        }),
    };
    if let Ok(_) | Err(ElectionError::Interrupted) = report {
        vcd.map(ElectionVcd::finish).transpose()?;
    }
    let report = report?;
    diagram.map(|diagram| diagram.finish("ticks")).transpose()?;
    saved.map(|file| file.commit_with(to_json(&scenario))).transpose()?;

    let bound = Bound::of(&scenario.protocol, n, scenario.initiators.len());
    let leader = report.leader.as_ref().ok();
    let listing = listing.filter(|it| it.is_complete() || asked.is_some() || leader.is_none());
    let json = json!({
        "verdict": if leader.is_some() { "pass" } else { "fail" },
        "design": scenario.protocol.name(),
        "n": n,
        "seed": scenario.seed,
        "id_bits": scenario.word_bits(),
        "leader_index": leader.map(|leader| leader.index),
        "leader_id": leader.map(|leader| leader.id),
        "messages": report.messages,
        "bits": report.bits,
        "stages": report.stages,
        "bound": bound,
        "failure": report.leader.as_ref().err(),
    });
    let assumptions = if leader.is_some() { scenario.assumptions() } else { Default::default() };
    context.conclude(json, text(&scenario, listing, &report, bound)?, &assumptions)?;
    Ok(Outcome::passed_if(leader.is_some()))
}

fn by_hand(scenario: Scenario, args: &Args) -> Result<Outcome> {
    let saved = OutputFile::create_if_named(args.run.save_scenario.as_deref())?;
    let mut session = Session::new(scenario)?;
    let shown = live::run(&mut session);
    // A terminal that fails midway must not cost the class its run.
    if shown.is_ok() || !session.events().is_empty() {
        saved.map(|file| file.commit_with(to_json(session.scenario()))).transpose()?;
    }
    shown?;
    Ok(Outcome::Passed)
}

fn text(
    scenario: &Scenario,
    listing: Option<Listing>,
    report: &Report,
    bound: Option<Bound>,
) -> Result<String> {
    let (name, n, bits) = (scenario.protocol.name(), scenario.ids.len(), scenario.word_bits());
    let mut text = format!("{name}, {n} nodes, {bits}-bit IDs, seed {}\n", scenario.seed);
    if n <= MAX_NODES_LISTED {
        writeln!(text, "{}", ring_options(scenario))?;
    }
    if let Some(listing) = listing {
        write!(text, "\n{listing}")?;
    }
    writeln!(text, "\n{}", stage_table(report, bound))?;
    if let Some(Bound { formula, messages, leading_term_only, .. }) = bound {
        let relation = if leading_term_only { "about" } else { "at most" };
        writeln!(text, "bound: {relation} {messages} messages, from {formula}")?;
    }
    match &report.leader {
        Ok(leader) => {
            write!(text, "pass: node {} is the leader, with ID {}", leader.index, leader.id)?
        }
        Err(failure) => write!(text, "fail: {failure}")?,
    }
    Ok(text)
}
