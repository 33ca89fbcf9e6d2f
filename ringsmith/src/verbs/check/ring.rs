//! `check` of a token ring.

use anyhow::{Result, ensure};
use itertools::{Itertools, iproduct};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::plot::{Panel, Plot, Scale, Series};
use ringsmith_sim::ring::check::{self, Finding, Verdict};
use ringsmith_sim::ring::{Batch, CATALOGUE, RingModel, Run, Scheduler};
use ringsmith_sim::table::Table;
use ringsmith_sim::{scenario, typed};
use serde_json::{Value, json};

use super::args::Args;
use crate::context::{Context, Outcome};
use crate::options::design::DEFAULT_SIZE;

use crate::verdict::steps::StepPrinter;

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
    let witness_file = OutputFile::create_if_named(args.save_scenario.as_deref())?;
    let plot_file = OutputFile::create_if_named(args.ring.svg.as_deref())?;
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
        all if args.csv => context.print_verbatim(&json, table(all).to_csv())?,
        [only] if !context.json => explain(only, context)?,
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
        vec![sizes.iter().map(|&n| args.design.ring_of(n)).try_collect()?];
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
    let any = |steps| findings.iter().any(|finding| finding.verdict.worst_steps() == steps);
    let gaps = [(Some(0), "bounds of 0 steps"), (None, "sizes that do not stabilize")];
    let gaps = gaps.into_iter().filter(|gap| any(gap.0)).map(|gap| gap.1).join(", and ");
    Plot {
        title: "Exact worst-case stabilization time".into(),
        footnote: if gaps.is_empty() { gaps } else { format!("Not drawn: {gaps}.") },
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

fn explain(Finding { verdict, states, witness }: &Finding, context: &Context) -> Result<()> {
    let say = |text: &str| context.print(&(), text);
    let (ring, scheduler) = (&witness.ring, witness.scheduler);
    say(&format!("{ring}, {scheduler} scheduler: {}", verdict.name()))?;
    say(&format!("Searched all {states} states under every schedule."))?;
    let again = format!("Step {} is step 0 again, so this can repeat for ever", witness.steps);
    let moral = match verdict {
        Verdict::Stabilizes { worst_steps } => {
            say("Convergence, closure and circulation hold.")?;
            return say(&format!(
                "Worst case: {worst_steps} steps; `sim --init worst` shows that run."
            ));
        }
        Verdict::NeverLegal => format!("{again}:\nthe ring never gets down to one token."),
        Verdict::Starves { cell } => format!("{again}:\nthe token never reaches P{cell}."),
        Verdict::LeavesLegal => "This step leads from a legal state to an illegal one.".into(),
        Verdict::Deadlocks => "In the last state no cell is enabled: a dead end.".into(),
    };
    let mut printer = StepPrinter::start(witness, None)?;
    let (mut run, mut batch) = (Run::new(witness.clone())?, Batch::default());
    while run.next_batch(&mut batch, usize::MAX) {
        printer.print(&batch)?;
    }
    printer.finish(&batch)?;
    say(&moral)
}
