//! `sim` of a token ring.

use anyhow::Result;
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::progress::{self, Progress};
use ringsmith_sim::ring::view::live::{self, LiveModel, Session};
use ringsmith_sim::ring::view::{self, StepCsv, StepPrinter, WHOLE_RUN};
use ringsmith_sim::ring::{Batch, RingModel, Scenario, Summary};
use ringsmith_sim::scenario::to_json;
use ringsmith_testbench::cosim::fast_run;

use super::args::Args;
use crate::context::{Context, Outcome};
use crate::output;
use crate::verdict;
use crate::verdict::traces::Traces;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let steps = |ring: &RingModel| (2 * ring.n() as u64).max(64);
    let scenario = args.ring_run.scenario_lasting(&args.design, &args.run, steps)?;
    if args.interactive {
        return by_hand(scenario, args);
    }

    let summary = simulate(&scenario, args, context)?;
    let json = verdict::ring::json(&scenario, &summary, summary.is_safe());
    if !args.ring.csv {
        context.print(&json, view::outcome(&summary))?;
    }
    Ok(Outcome::passed_if(summary.is_safe()))
}

fn by_hand(scenario: Scenario, args: &Args) -> Result<Outcome> {
    let saved = OutputFile::create_if_named(args.run.save_scenario.as_deref())?;
    let mut model = LiveModel::new(scenario.ring.clone(), scenario.start.clone());
    let mut session = Session::new(&mut model, scenario)?;
    let (shown, made) = (live::show(&mut session), session.recording());
    // A terminal that fails midway must not cost the class its run.
    if shown.is_ok() || made.steps > 0 {
        saved.map(|file| file.commit_with(to_json(&made))).transpose()?;
    }
    shown?;
    Ok(Outcome::Passed)
}

fn simulate(scenario: &Scenario, args: &Args, context: &Context) -> Result<Summary> {
    let mut traces = Traces::open(&args.run, &args.ring_run, scenario)?;
    let mut printer = None;
    let mut rows = None;
    if args.ring.csv {
        let window = args.ring_run.window.clone().unwrap_or(WHOLE_RUN);
        rows = Some(StepCsv::start(output::stdout(), &scenario.ring, window)?);
    } else if !context.json {
        context.print(&(), format!("{}, {}", scenario.ring, scenario.describe_schedule()))?;
        printer =
            Some(StepPrinter::start(output::stdout(), scenario, args.ring_run.window.clone())?);
    }
    let progress = Progress::new("simulating", Some(scenario.steps));
    let (mut run, mut batch) = (fast_run(scenario.clone())?, Batch::default());
    while !progress::interrupted() && run.next_batch(&mut batch, usize::MAX) {
        traces.record(&batch)?;
        progress.advance(batch.steps as u64);
        printer.iter_mut().try_for_each(|printer| printer.record(&batch))?;
        rows.iter_mut().try_for_each(|rows| rows.record(&batch))?;
        let mut outputs = printer
            .iter()
            .map(StepPrinter::destination)
            .chain(rows.iter().map(StepCsv::destination));
        let is_unread = outputs.any(|out| out.get_ref().is_closed());
        if is_unread && traces.is_empty() {
            break;
        }
    }
    drop(progress);
    traces.finish()?;
    printer.map_or(Ok(()), |printer| printer.finish(&batch))?;
    rows.map_or(Ok(()), |rows| rows.finish(&batch))?;
    Ok(run.summary())
}
