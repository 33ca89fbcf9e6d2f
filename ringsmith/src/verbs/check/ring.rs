//! `check` of a token ring.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::{Itertools, iproduct};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::plot::{Panel, Plot, Scale, Series};
use ringsmith_sim::ring::check::{self, Finding, Verdict};
use ringsmith_sim::ring::{Batch, CATALOGUE, RingModel, Run, Scheduler};
use ringsmith_sim::table::Table;
use ringsmith_sim::{scenario, typed};
use serde_json::{Value, json};

use super::Args;
use crate::options::design::DEFAULT_SIZE;
use crate::options::ring_run;
use crate::report::{self, Context, Outcome};
use crate::verdict::steps::StepPrinter;

#[derive(clap::Args)]
#[group(id = "ring_check")]
#[command(next_help_heading = "Rings")]
pub struct Options {
    /// `synchronous`, `central`, `distributed`, a list of them, or `all` [default: synchronous]
    #[arg(long, value_name = "S")]
    scheduler: Option<String>,

    /// Other rings to search at the same sizes, such as `dijkstra-3,five-state`
    #[arg(long, value_name = "RINGS")]
    beside: Option<String>,

    /// Plot the worst cases against N, as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Memory that a search may take, in GiB [default: 1]
    #[arg(long, value_name = "GIB", value_parser = typed::number::<u16>)]
    memory: Option<u16>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let memory = args.ring.memory.map_or(check::DEFAULT_MEMORY, |gib| u64::from(gib) << 30);
    let searches = searches(args)?;
    ensure!(
        searches.len() == 1 || args.save_scenario.is_none(),
        "`--save-scenario` saves one run: give one ring, one size and one scheduler"
    );
    // The largest come first, so that a range that ends too high is refused at once.
    for (ring, scheduler) in searches
        .iter()
        .sorted_by_key(|(ring, _)| ring.n())
        .rev()
        .unique_by(|(ring, scheduler)| (ring.name(), scheduler))
    {
        check::ensure_fits(ring, *scheduler, memory)?;
    }
    let open = |path: &Option<PathBuf>| path.as_deref().map(OutputFile::create).transpose();
    let (witness_file, plot_file) = (open(&args.save_scenario)?, open(&args.ring.plot)?);

    let search =
        |(ring, scheduler): &(RingModel, Scheduler)| check::search(ring, *scheduler, memory);
    let findings: Vec<Finding> = searches.iter().map(search).try_collect()?;
    if let Some(file) = witness_file {
        file.commit_with(scenario::to_json(&findings[0].witness))?;
    }
    if let Some(file) = plot_file {
        file.commit_with(plot(&findings).to_svg())?;
    }

    let failure = findings.iter().find(|finding| finding.verdict.worst_steps().is_none());
    let json = match findings.as_slice() {
        [only] => to_json(only),
        all => json!({
            "verdict": failure.unwrap_or(&all[0]).verdict.name(),
            "worst_steps": all.iter().map(|finding| finding.verdict.worst_steps()).max().filter(|_| failure.is_none()),
            "states": all.iter().map(|finding| finding.states).max(),
            "results": all.iter().map(to_json).collect_vec(),
        }),
    };
    match findings.as_slice() {
        all if args.csv => context.print(&json, table(all).to_csv())?,
        [only] if !context.json => explain(only)?,
        all => context.print(&json, table(all))?,
    }
    Ok(Outcome::passed_if(failure.is_none()))
}

fn searches(args: &Args) -> Result<Vec<(RingModel, Scheduler)>> {
    let schedulers = match args.ring.scheduler.as_deref() {
        None => vec![Scheduler::default()],
        Some(text) if text.trim().eq_ignore_ascii_case("all") => Scheduler::ALL.to_vec(),
        Some(text) => typed::items(text).map(str::parse).try_collect()?,
    };
    ensure!(!schedulers.is_empty(), "`--scheduler` names no scheduler");
    let sizes = args.design.sizes().unwrap_or(&[DEFAULT_SIZE]);
    let mut designs: Vec<Vec<_>> =
        vec![sizes.iter().map(|&n| ring_run::model(&args.design, n)).try_collect()?];
    for text in args.ring.beside.iter().flat_map(|text| typed::items(text)) {
        let name = typed::name("ring", text, CATALOGUE.iter().map(|about| about.name))?;
        designs.push(sizes.iter().map(|&n| RingModel::new(name, n, None)).try_collect()?);
    }
    let runs = iproduct!(&designs, schedulers);
    Ok(runs
        .flat_map(|(rings, scheduler)| rings.iter().map(move |ring| (ring.clone(), scheduler)))
        .collect())
}

fn to_json(Finding { verdict, states, witness }: &Finding) -> Value {
    json!({
        "verdict": verdict.name(),
        "design": witness.ring.name(),
        "n": witness.ring.n(),
        "scheduler": witness.scheduler,
        "worst_steps": verdict.worst_steps(),
        "states": states,
    })
}

fn table(findings: &[Finding]) -> Table {
    let mut table = Table::new(["design", "scheduler", "n", "states", "verdict", "worst_steps"]);
    for Finding { verdict, states, witness } in findings {
        let (ring, worst) = (&witness.ring, verdict.worst_steps().into_iter().join(""));
        let (n, states) = (ring.n().to_string(), states.to_string());
        table.row([ring.name(), witness.scheduler.name(), &n, &states, verdict.name(), &worst]);
    }
    table
}

fn plot(findings: &[Finding]) -> Plot {
    let panel = |scheduler: Scheduler| {
        let findings = findings.iter().filter(|finding| finding.witness.scheduler == scheduler);
        let by_design = findings.chunk_by(|finding| finding.witness.ring.name());
        let series = by_design.into_iter().map(|(name, findings)| {
            let point = |found: &Finding| {
                Some((found.witness.ring.n() as f64, found.verdict.worst_steps()? as f64))
            };
            Series {
                name: name.into(),
                points: findings.filter_map(point).collect(),
                ..Series::default()
            }
        });
        Panel { title: format!("{scheduler} scheduler"), series: series.collect() }
    };
    Plot {
        title: "Exact worst-case stabilization time".into(),
        x_label: "cells, N".into(),
        y_label: "steps to the first legal state".into(),
        x_scale: Scale::Linear,
        y_scale: Scale::Log,
        panels: findings
            .iter()
            .map(|finding| finding.witness.scheduler)
            .unique()
            .map(panel)
            .collect(),
    }
}

fn explain(Finding { verdict, states, witness }: &Finding) -> Result<()> {
    let mut out = report::stdout();
    let (ring, scheduler) = (&witness.ring, witness.scheduler);
    writeln!(out, "{ring}, {scheduler} scheduler: {}", verdict.name())?;
    writeln!(out, "Searched all {states} states under every schedule.")?;
    let again = format!("Step {} is step 0 again, so this can repeat for ever", witness.steps);
    let moral = match verdict {
        Verdict::Stabilizes { worst_steps } => {
            writeln!(out, "Convergence, closure and circulation hold.")?;
            writeln!(out, "Worst case: {worst_steps} steps; `sim --init worst` shows that run.")?;
            return Ok(out.flush()?);
        }
        Verdict::NeverLegal => format!("{again}:\nthe ring never gets down to one token."),
        Verdict::Starves { cell } => format!("{again}:\nthe token never reaches P{cell}."),
        Verdict::LeavesLegal => "This step leads from a legal state to an illegal one.".into(),
        Verdict::Deadlocks => "In the last state no cell is enabled: a dead end.".into(),
    };
    out.flush()?;
    let mut printer = StepPrinter::start(witness, None)?;
    let (mut run, mut batch) = (Run::new(witness.clone())?, Batch::default());
    while run.next_batch(&mut batch, usize::MAX) {
        printer.print(&batch)?;
    }
    printer.finish(&batch)?;
    writeln!(out, "{moral}")?;
    Ok(out.flush()?)
}
