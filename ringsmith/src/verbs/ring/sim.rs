//! `sim` of a token ring.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, ensure};
use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::view::live::{self, LiveModel};
use ringsmith_sim::ring::view::{self, Listing, Moment, WHOLE_RUN, Window};
use ringsmith_sim::ring::{Batch, RingModel, Run, Scenario, Summary};
use serde_json::json;

use crate::options::ring_run::Traces;
use crate::report::{self, Context, Outcome, Stdout};
use crate::verbs::sim::Args;

/// A longer run is listed only at its start and at powers of ten, unless `--window` is given.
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

    let summary = simulate(&scenario, args, context)?;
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

fn simulate(scenario: &Scenario, args: &Args, context: &Context) -> Result<Summary> {
    let mut traces = Traces::open(&args.run, &args.ring_run, scenario)?;
    let mut printer = None;
    if !context.json {
        context.print(&(), format!("{}, {}", scenario.ring, scenario.describe_schedule()))?;
        printer = Some(StepPrinter::start(scenario, args.ring_run.window.clone())?);
    }
    let progress = Progress::new("simulating", Some(scenario.steps));
    let (mut run, mut batch) = (Run::new(scenario.clone())?, Batch::default());
    while !progress::interrupted() && run.next_batch(&mut batch, usize::MAX) {
        traces.record(&batch)?;
        progress.advance(batch.steps as u64);
        if let Some(printer) = &mut printer {
            printer.print(&batch)?;
            if printer.out.get_ref().is_closed() && traces.is_empty() {
                break;
            }
        }
    }
    drop(progress);
    traces.finish()?;
    printer.map_or(Ok(()), |printer| printer.finish(&batch))?;
    Ok(run.summary())
}

/// Lists the steps of a run on standard output as they come.
pub struct StepPrinter {
    out: BufWriter<Stdout>,
    ring: RingModel,
    listing: Listing,
    window: Window,
    /// Whether the window is our choice, for a run too long to list.
    abridged: bool,
    was_legal: bool,
}

impl StepPrinter {
    pub fn start(scenario: &Scenario, window: Option<Window>) -> io::Result<Self> {
        let abridged = window.is_none() && scenario.steps > LISTED_IN_FULL;
        let window = window.unwrap_or(if abridged { LISTED_START } else { WHOLE_RUN });
        let listing = Listing::new(&scenario.ring, scenario.steps, Listing::terminal_width());
        let mut out = report::stdout();
        listing.legend().lines().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "\n{}", listing.header())?;
        let was_legal = *window.start() > 0;
        Ok(Self { out, ring: scenario.ring.clone(), listing, window, abridged, was_legal })
    }

    pub fn print(&mut self, batch: &Batch) -> io::Result<()> {
        for moment in Moment::of_batch(&self.ring, batch, &self.window) {
            let was_legal = std::mem::replace(&mut self.was_legal, moment.is_legal());
            let legal_at = (moment.is_legal() && !was_legal).then_some(moment.step);
            writeln!(self.out, "{}", self.listing.row(&moment, legal_at))?;
        }
        if self.abridged {
            for step in (2..=u64::MAX.ilog10()).map(|power| 10u64.pow(power)) {
                for moment in Moment::of_batch(&self.ring, batch, &(step..=step)) {
                    writeln!(self.out, "{}\n...", self.listing.row(&moment, None))?;
                }
            }
        }
        self.out.flush()
    }

    /// Adds the state after `last`, the run's last batch.
    pub fn finish(mut self, last: &Batch) -> io::Result<()> {
        let end = (!last.start.is_empty()).then(|| Moment::after(&self.ring, last));
        if let Some(end) = end.filter(|end| self.abridged || self.window.contains(&end.step)) {
            let recovers = end.is_legal() && !self.was_legal && !self.abridged;
            writeln!(self.out, "{}", self.listing.row(&end, recovers.then_some(end.step)))?;
        }
        if self.abridged {
            writeln!(self.out, "`--window FROM..TO` lists the steps left out.")?;
        }
        writeln!(self.out)?;
        self.out.flush()
    }
}
