//! `check` of a ring.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::{Itertools, iproduct};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::ring::check::{self, Finding, Measure};
use ringsmith_sim::ring::view::{Findings, ParameterSweep, StepPrinter};
use ringsmith_sim::ring::{Batch, RingModel, RuleFile, Run, Scheduler, builtin};

use ringsmith_sim::{scenario, typed};
use serde_json::{Value, json};

use super::args::Args;
use super::chance;
use super::mark::Mark;
use crate::context::{Context, Outcome};
use crate::options::design::{DesignOptions, read_rules};
use crate::options::scheduler;
use crate::output::{self, note};

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let (searches, measure) =
        (searches(&args.design, args)?, args.ring.measure.unwrap_or_default());
    ensure!(
        searches.len() == 1 || args.save_scenario.is_none(),
        "`--save-scenario` saves one run: give one ring, one size and one scheduler"
    );
    let witness_file = OutputFile::create_if_named(args.save_scenario.as_deref())?;
    let plot_file = OutputFile::create_if_named(args.ring.svg.as_deref())?;
    let findings = search_all(&searches, args)?;
    if let Some(file) = witness_file {
        file.commit_with(scenario::to_json(&findings[0].witness))?;
    }
    if let Some(file) = plot_file {
        let side_by_side = Findings::new(&findings, measure);
        let plot = match ParameterSweep::of(&findings) {
            _ if args.ring.within.is_some() => side_by_side.recovery_plot(),
            Some(sweep) => sweep.plot(),
            None => side_by_side.plot(),
        };
        file.commit_with(plot.to_svg())?;
    }

    let all_stabilize = findings.iter().all(|finding| finding.verdict.stabilizes());
    let too_slow = findings.iter().find_map(|it| shortfall(it, args)).filter(|_| all_stabilize);
    if context.json {
        let mut json = all_to_json(&findings, measure);
        if let Some((verdict, reason)) = &too_slow {
            (json["verdict"], json["failure"]) = ((*verdict).into(), reason.as_str().into());
        }
        context.print(&json, "")?;
    } else if args.csv {
        let side_by_side = Findings::new(&findings, measure);
        let table = side_by_side.recovery_table().unwrap_or_else(|| side_by_side.table());
        context.print_verbatim(&(), table.to_csv())?;
        too_slow.iter().for_each(|(_, reason)| note(format_args!("too slow: {reason}")));
    } else {
        describe(&findings, measure, context)?;
        if let Some((_, reason)) = &too_slow {
            context.print(&(), format!("Too slow: {reason}."))?;
        }
    }
    Ok(Outcome::passed_if(all_stabilize && too_slow.is_none()))
}

pub fn mark(design: &DesignOptions, args: &Args) -> Result<Mark> {
    let findings = search_all(&searches(design, args)?, args)?;
    let failure = findings.iter().find_map(|it| Some((it, shortfall(it, args)?)));
    let slowest = findings.iter().max_by_key(|it| (it.witness.ring.n(), it.verdict.worst_steps()));
    let shown = failure.as_ref().map(|it| it.0).or(slowest).expect("there is a search");
    Ok(Mark {
        verdict: failure.as_ref().map_or(shown.verdict.name(), |(_, (verdict, _))| verdict).into(),
        passed: failure.is_none(),
        n: Some(shown.witness.ring.n()),
        worst_steps: shown.verdict.worst_steps(),
        expected_steps: shown.expected.as_ref().map(|expected| expected.steps),
        reason: failure.map(|(_, (_, reason))| reason),
        assumptions: [format!(
            "the scheduler was {}",
            findings.iter().map(|it| it.witness.scheduler).unique().join(", or ")
        )]
        .into_iter()
        .collect(),
        ..Mark::default()
    })
}

/// The verdict on a ring that does not pass, and why.
fn shortfall(finding: &Finding, args: &Args) -> Option<(&'static str, String)> {
    let (n, scheduler) = (finding.witness.ring.n(), finding.witness.scheduler);
    if !finding.verdict.stabilizes() {
        return Some((
            finding.verdict.name(),
            format!("{scheduler} scheduler: {}", finding.moral()),
        ));
    }
    let (worst, limit) = (finding.verdict.worst_steps(), args.ring.max_steps?);
    if let Some(expected) = &finding.expected {
        let reason = format!(
            "{n} cells are expected to take {expected}, under the {scheduler} scheduler, and the limit is {limit}"
        );
        return (expected.steps > limit as f64).then_some(("too_slow", reason));
    }
    let steps = worst.map_or("any number of".into(), |steps| steps.to_string());
    let reason = format!(
        "{n} cells can take {steps} steps under the {scheduler} scheduler, and the limit is {limit}"
    );
    worst.is_none_or(|steps| steps > limit).then_some(("too_slow", reason))
}

fn search_all(searches: &[(RingModel, Scheduler)], args: &Args) -> Result<Vec<Finding>> {
    let memory = args.ring.memory.map_or(check::DEFAULT_MEMORY, |gib| u64::from(gib) << 30);
    let measure = args.ring.measure.unwrap_or_default();
    // The largest come first, so that a range that ends too high is refused at once.
    let largest_first = searches.iter().sorted_by_key(|(ring, _)| ring.n() * ring.planes()).rev();
    for (ring, scheduler) in
        largest_first.unique_by(|(ring, scheduler)| (ring.algorithm().file.path(), scheduler))
    {
        check::ensure_fits(ring, *scheduler, measure, memory)?;
    }
    chance::admit(searches, args)?;
    let search = |(ring, scheduler): &(RingModel, Scheduler)| match ring.algorithm().coins[..] {
        [] => Ok(check::search(ring, *scheduler, measure, memory)?),
        _ => chance::search(ring, *scheduler, memory, args),
    };
    searches.iter().map(search).collect()
}

fn searches(design: &DesignOptions, args: &Args) -> Result<Vec<(RingModel, Scheduler)>> {
    let schedulers = scheduler::several(args.ring.scheduler.as_deref())?;
    let mut designs = vec![design.rings()?];
    for text in &args.ring.beside {
        let items = if Path::new(text).is_file() {
            vec![text.as_str()]
        } else {
            typed::items(text).collect()
        };
        for item in items {
            designs.push(design.rings_of(&name_or_file(item)?)?);
        }
    }
    let runs = iproduct!(&designs, schedulers);
    Ok(runs
        .flat_map(|(rings, scheduler)| rings.iter().map(move |ring| (ring.clone(), scheduler)))
        .collect())
}

fn name_or_file(text: &str) -> Result<RuleFile> {
    match builtin(text) {
        Err(_) if text.contains(['.', '/']) || Path::new(text).exists() => {
            read_rules(Path::new(text))
        }
        named => Ok(named?),
    }
}

/// The first failure, or else the largest figures.
fn all_to_json(all: &[Finding], measure: Measure) -> Value {
    if let [only] = all {
        return to_json(only, measure);
    }
    let failure = all.iter().find(|finding| !finding.verdict.stabilizes());
    let largest =
        |of: fn(&Finding) -> Option<u64>| all.iter().map(of).max().filter(|_| failure.is_none());
    let mut json = json!({
        "verdict": failure.unwrap_or(&all[0]).verdict.name(),
        "worst_steps": largest(|finding| finding.verdict.worst_steps()),
        format!("worst_{measure}"): largest(|finding| finding.worst),
        "states": all.iter().map(|finding| finding.states).max(),
        "results": all.iter().map(|finding| to_json(finding, measure)).collect_vec(),
    });
    chance::add_to_json(all, &mut json);
    json
}

fn to_json(finding: &Finding, measure: Measure) -> Value {
    let Finding { verdict, worst, states, witness, .. } = finding;
    let mut json = json!({
        "verdict": verdict.name(),
        "design": witness.ring.name(),
        "n": witness.ring.n(),
        "params": Value::from_iter(witness.ring.algorithm().params.iter().copied()),
        "scheduler": witness.scheduler,
        "worst_steps": verdict.worst_steps(),
        format!("worst_{measure}"): worst,
        "states": states,
    });
    chance::add_to_json(std::slice::from_ref(finding), &mut json);
    json
}

fn describe(findings: &[Finding], measure: Measure, context: &Context) -> Result<()> {
    let side_by_side = Findings::new(findings, measure);
    match findings {
        [only] => explain(only, measure, context)?,
        _ => context.print(&(), side_by_side.table())?,
    }
    if let Some(sweep) = ParameterSweep::of(findings) {
        context.print(&(), sweep.best())?;
    }
    side_by_side.recovery_table().map_or(Ok(()), |table| context.print(&(), format!("\n{table}")))
}

fn explain(finding: &Finding, measure: Measure, context: &Context) -> Result<()> {
    let Finding { verdict, states, witness, .. } = finding;
    let say = |text: &str| context.print(&(), text);
    let (ring, scheduler) = (&witness.ring, witness.scheduler);
    say(&format!("{ring}, {scheduler} scheduler: {}", verdict.name()))?;
    let coins = if chance::has_coins(finding) { " and every fall of the coins" } else { "" };
    say(&format!("Searched all {states} states under every schedule{coins}."))?;
    if !verdict.stabilizes() {
        let mut printer = StepPrinter::start(output::stdout(), witness, None)?;
        let (mut run, mut batch) = (Run::new(witness.clone())?, Batch::default());
        while run.next_batch(&mut batch, usize::MAX) {
            printer.record(&batch)?;
        }
        printer.finish(&batch)?;
    }
    say(&finding.moral())?;
    match (finding.worst, measure) {
        (None, _) => finding.expected.as_ref().map_or(Ok(()), |it| say(&chance::explain(it))),
        (Some(worst), Measure::Steps) => {
            say(&format!("Worst case: {worst} steps; `sim --init worst` shows that run."))
        }
        (Some(worst), _) => {
            say(&format!("Worst case: {worst} {measure}; `--save-scenario` keeps that run."))
        }
    }
}
