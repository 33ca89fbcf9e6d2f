//! The verdict on a run of a token ring.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::FileError;
use ringsmith_sim::ring::{Scenario, Summary, view};
use ringsmith_sim::scenario;
use ringsmith_testbench::cosim::{Device, Exploration, Flip, LockstepError, Report, lockstep};
use serde_json::{Value, json};

use super::traces::Traces;
use super::{Subject, replay};
use crate::context::{Context, Outcome};
use crate::options::run::RunOptions;
use crate::output::note;

pub fn json(scenario: &Scenario, summary: &Summary, passed: bool) -> Value {
    json!({
        "verdict": if passed { "pass" } else { "fail" },
        "design": scenario.ring.name(),
        "n": scenario.ring.n(),
        "scheduler": scenario.scheduler,
        "seed": scenario.seed,
        "steps": summary.steps,
        "holders": summary.holders,
        "state": summary.ring.values(&summary.state).collect::<BTreeMap<_, _>>(),
        "stabilized_at": summary.stabilized_at,
        "stuck": summary.stuck,
        "double_grants": summary.double_grants,
    })
}

/// What stands behind a verdict, beyond the run that is shown.
#[derive(Default)]
pub struct Background {
    /// What the hardware's side took for granted.
    pub assumptions: Assumptions,
    /// The user's name for `go`, if that differs.
    pub input: Option<String>,
    /// The run's upsets of flip-flops that are not on the state path.
    pub flips: Vec<Flip>,
    /// Runs that were made after it.
    pub further: Exploration,
    /// Whether those have tried other inputs and states than it did.
    pub is_explored: bool,
}

/// Runs a device against the model, finishes the traces however that ends, and prints the verdict.
pub fn drive<D: Device<Error: Error + Send + Sync + 'static> + ?Sized>(
    device: &mut D,
    scenario: &Scenario,
    traces: Traces,
    options: &RunOptions,
    subject: Subject,
    context: &Context,
) -> Result<Outcome> {
    let report = record(device, scenario, traces)?;
    announce(scenario, &report, Background::default(), options, subject, context)
}

/// Runs a device against the model, and finishes the traces however that ends.
pub fn record<D: Device<Error: Error + Send + Sync + 'static> + ?Sized>(
    device: &mut D,
    scenario: &Scenario,
    mut traces: Traces,
) -> Result<Report> {
    match lockstep(scenario, device, |batch| traces.record(batch)) {
        Ok(report) => Ok(traces.finish().map(|()| report)?),
        Err(LockstepError::Device(error)) => {
            // The device's failure is the news, even if the traces fail too.
            traces.finish().unwrap_or_else(|unsaved| note(format_args!("warning: {unsaved}")));
            Err(error.into())
        }
        Err(interruption @ LockstepError::Interrupted) => {
            traces.finish()?;
            bail!(interruption)
        }
        Err(error) => bail!(error),
    }
}

/// Prints the verdict on `run`.
pub fn announce(
    run: &Scenario,
    report: &Report,
    background: Background,
    options: &RunOptions,
    subject: Subject,
    context: &Context,
) -> Result<Outcome> {
    let Report { scenario, summary, .. } = report;
    let Background { mut assumptions, input, flips, further, is_explored } = background;
    let passed = report.passed() && further.failure.is_none();
    ensure!(!passed || run.steps > 0, "a run of 0 steps compares no clock edge, so it cannot pass");
    let mut json = json(scenario, summary, passed);
    subject.add_to(&mut json);
    json["further"] = json!({ "runs": further.runs, "steps": further.steps });
    let outcome = view::outcome(summary);
    let outcome = outcome.trim_end();
    let ending = match (&report.mismatch, &further.failure) {
        (Some(_), _) => failure(report, replay::file(run, scenario, options), &flips, &mut json)?,
        (None, Some((report, flips))) => {
            let saved = replay::save(&scenario::to_json(&report.scenario));
            format!(
                "{outcome}\nThe hardware matches the model in this run, but not in a further one, {}:\n{}",
                circumstances(report, flips),
                failure(report, saved, flips, &mut json)?
            )
        }
        (None, None) if is_explored => format!(
            "{outcome}\n{report}It also does in {} further runs of {} steps in all, with random inputs{}.",
            further.runs,
            further.steps,
            if subject.json["compared"] == "state" { ", starts and upsets" } else { "" }
        ),
        (None, None) => format!("{outcome}\n{report}"),
    };
    assumptions.extend(further.assumptions);
    if passed {
        if !is_explored {
            assumptions.extend(report.untried(input.as_deref().unwrap_or(run.ring.input_name())));
        }
        assumptions.extend(report.surprises());
        let late = flips.iter().filter(|flip| flip.step >= summary.steps);
        assumptions.extend(late.map(|flip| format!("the run ended before the flip `{flip}`")));
        assumptions.add("the result is sampled: other states and inputs were not tried");
    }
    let (ring, schedule) = (&scenario.ring, scenario.describe_schedule());
    context.conclude(
        json,
        format!("{ring}, {schedule}\n{}\n\n{ending}", subject.text),
        &assumptions,
    )?;
    Ok(Outcome::passed_if(passed))
}

fn failure(
    report: &Report,
    saved: Result<PathBuf, FileError>,
    flips: &[Flip],
    json: &mut Value,
) -> Result<String> {
    json["mismatch"] = json!(report.mismatch);
    let flips: Vec<_> = flips.iter().map(Flip::to_string).collect();
    Ok(format!("{report}\n{}", replay::advice_with_flips(saved, &flips, json)?))
}

/// What sets a further run apart.
fn circumstances(Report { scenario, .. }: &Report, flips: &[Flip]) -> String {
    match flips.first() {
        Some(Flip { step, name }) => format!("with `{name}` upset before step {step}"),
        None if scenario.start != scenario.ring.power_on() => "from a random state".to_owned(),
        None if !scenario.faults.is_empty() => "with an upset".to_owned(),
        None if scenario.schedule.is_empty() => "just after a reset".to_owned(),
        None => "with random inputs".to_owned(),
    }
}
