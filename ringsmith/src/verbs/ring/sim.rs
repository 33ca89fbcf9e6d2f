//! `sim` of a token ring.

use std::io::Write;

use anyhow::{Result, ensure};
use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::view::live::{self, LiveModel};
use ringsmith_sim::ring::view::{self, Listing, Moment, WHOLE_RUN, Window};
use ringsmith_sim::ring::{Batch, RingModel, Run, Scenario, Summary};
use serde_json::json;

use crate::options::ring_run::Traces;
use crate::report::{self, Context, Outcome};
use crate::verbs::sim::Args;

/// A longer run is listed only at its start, unless `--window` says otherwise.
const LISTED_IN_FULL: u64 = 1000;
const LISTED_START: Window = 0..=99;

#[derive(clap::Args)]
#[group(id = "ring_sim")]
#[command(next_help_heading = "Ring runs")]
pub struct Options {
    /// Step the ring with keys, forwards and backwards
    #[arg(long, conflicts_with_all = ["vcd", "svg", "save_scenario", "window"])]
    interactive: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let steps = |ring: &RingModel| (2 * ring.n() as u64).max(64);
    let scenario = args.ring_run.scenario_lasting(&args.design, &args.run, steps)?;
    if args.ring.interactive {
        ensure!(!context.json, "`--interactive` has no `--json` form");
        live::run(&mut LiveModel::new(scenario.ring.clone(), scenario.start.clone()), scenario)?;
        return Ok(Outcome::Passed);
    }

    let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
    let summary = simulate(&scenario, traces)?;
    if !context.json {
        let mut out = report::stdout();
        writeln!(out, "{}, {}", scenario.ring, scenario.describe_schedule())?;
        out.flush()?;
        list(&scenario, &summary, args.ring_run.window.clone())?;
    }
    let json = json!({
        "verdict": if summary.is_safe() { "pass" } else { "fail" },
        "design": scenario.ring.name(),
        "n": scenario.ring.n(),
        "scheduler": scenario.scheduler,
        "seed": scenario.seed,
        "steps": summary.steps,
        "holders": summary.holders,
        "stabilized_at": summary.stabilized_at,
        "stuck": summary.stuck,
        "double_grants": summary.double_grants,
    });
    context.print(&json, view::outcome(&summary))?;
    Ok(Outcome::passed_if(summary.is_safe()))
}

fn simulate(scenario: &Scenario, mut traces: Traces) -> Result<Summary> {
    let progress = Progress::new("simulating", Some(scenario.steps));
    let (mut run, mut batch) = (Run::new(scenario.clone())?, Batch::default());
    while !progress::interrupted() && run.next_batch(&mut batch, usize::MAX) {
        traces.record(&batch)?;
        progress.advance(batch.steps as u64);
    }
    traces.finish()?;
    let summary = run.summary();
    ensure!(!progress::interrupted(), "interrupted after {} steps", summary.steps);
    Ok(summary)
}

/// Prints the steps of a run that ended with `summary`, between blank lines.
pub fn list(scenario: &Scenario, summary: &Summary, window: Option<Window>) -> Result<()> {
    let cut_short = window.is_none() && summary.steps > LISTED_IN_FULL;
    let window = window.unwrap_or(if cut_short { LISTED_START } else { WHOLE_RUN });
    let (ring, last) = (&scenario.ring, summary.steps.min(*window.end()));
    let listing = Listing::new(ring, last, Listing::terminal_width());
    let mut out = report::stdout();
    listing.legend().lines().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "\n{}", listing.header())?;
    let mut was_legal = *window.start() > 0;
    let mut row = |moment: Moment| {
        let recovers = !std::mem::replace(&mut was_legal, moment.is_legal()) && moment.is_legal();
        listing.row(&moment, recovers.then_some(moment.step))
    };

    let (mut run, mut batch) = (Run::new(scenario.clone())?, Batch::default());
    while run.next_batch(&mut batch, usize::MAX) && batch.first_step <= last {
        for moment in Moment::of_batch(ring, &batch, &window) {
            writeln!(out, "{}", row(moment))?;
        }
        ensure!(!progress::interrupted(), "interrupted");
        if out.get_ref().is_closed() {
            return Ok(());
        }
    }
    if window.contains(&summary.steps) {
        writeln!(out, "{}", row(Moment::after(ring, &batch)))?;
    }
    if cut_short {
        writeln!(out, "... `--window FROM..TO` shows any other steps")?;
    }
    writeln!(out)?;
    Ok(out.flush()?)
}
