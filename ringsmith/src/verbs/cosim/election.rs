//! `cosim` of an election, at the level of RTL or of gates.

use std::fmt::Write;
use std::num::NonZeroU32;

use anyhow::Result;
use ringsmith_hdl::election::{IdWidth, compile};
use ringsmith_sim::election::Scenario;
use ringsmith_sim::election::view::{Diagram, Listing};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::scenario::to_json;
use ringsmith_testbench::election::{self, Sight, Simulator, Stress, Trace};

use super::args::{Args, Level};

use crate::context::{Context, Outcome};
use crate::verdict::election::{ACTIONS_LISTED, ring_options};
use crate::verdict::{self, replay};

/// A longer list of IDs is left out of the report.
const MAX_NODES_NAMED: usize = 64;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let scenario = scenario(args)?;
    let width = election::width_for(&scenario)?;
    let image = compile(scenario.protocol.program())?;
    let mut listing = Listing::new(&scenario, ACTIONS_LISTED);
    let mut diagram =
        args.run.svg.as_deref().map(|path| Diagram::create(path, &scenario)).transpose()?;
    let mut trace =
        args.run.vcd.as_deref().map(|path| Trace::create(path, &scenario)).transpose()?;
    let saved = OutputFile::create_if_named(args.run.save_scenario.as_deref())?;

    let (level, hardware) = match args.level {
        Level::Gates => ("gates", Simulator::gates(&image, width)?),
        _ => ("rtl", Simulator::rtl(&image, width)?),
    };
    let report = hardware.run_with(&scenario, &Stress::default(), |clock, sight| {
        trace.iter_mut().for_each(|trace| trace.record(clock, sight));
        if let Sight::Model(event) = sight {
            listing.record(clock, event);
            diagram.iter_mut().for_each(|diagram| diagram.record(clock, event));
        }
    });
    // A run that is interrupted still leaves its waveform.
    trace.map(Trace::finish).transpose()?;
    let report = report?;
    diagram.map(|diagram| diagram.finish("clocks")).transpose()?;
    saved.map(|file| file.commit_with(to_json(&scenario))).transpose()?;

    let mut json = verdict::election::json(&scenario, &report, width);
    json["level"] = level.into();
    json["deadline"] = election::deadline(&scenario, width).into();
    let mut text = heading(&scenario, width, level)?;
    if listing.is_complete() || !report.passed() {
        write!(text, "\n{listing}")?;
    }
    write!(text, "\n{report}")?;
    if report.mismatch.is_some() {
        let saved = replay::file(&scenario, &scenario, &args.run);
        write!(text, "\n{}", replay::advice(saved, &mut json)?)?;
    }
    context.conclude(json, text, &verdict::election::assumptions(&scenario, &report))?;
    Ok(Outcome::passed_if(report.passed()))
}

/// The scenario, with the options that only hardware has.
pub fn scenario(args: &Args) -> Result<Scenario> {
    args.hardware.for_election_run()?;
    election::admit(args.design.size_or_default()?)?;
    let mut scenario = args.election_run.scenario(&args.design, &args.run)?;
    if args.hardware.id_bits.is_some() {
        scenario.id_bits = Some(IdWidth::choose(args.hardware.id_bits, 0)?.bits() as u32);
    }
    scenario.clock_ratio = args.election.clock_ratio.or(scenario.clock_ratio);
    scenario.deadline = args.election.deadline.map(NonZeroU32::get).or(scenario.deadline);
    Ok(scenario)
}

fn heading(scenario: &Scenario, width: IdWidth, level: &str) -> Result<String> {
    let (name, n, bits) = (scenario.protocol.name(), scenario.ids.len(), width.bits());
    let mut text = format!("{name}, {n} nodes, {bits}-bit IDs, {level}, seed {}\n", scenario.seed);
    if n <= MAX_NODES_NAMED {
        writeln!(text, "{}", ring_options(scenario))?;
    }
    if let Some(ratio) = scenario.clock_ratio {
        writeln!(text, "unrelated clocks up to {ratio} times apart; times are in the fastest")?;
    }
    Ok(text)
}
