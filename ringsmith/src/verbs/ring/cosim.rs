//! `cosim` of a token ring, and the verdict that every device shares.

use std::error::Error;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ringsmith_sim::files::{self, FileError};
use ringsmith_sim::ring::{Scenario, view};
use ringsmith_sim::scenario;
use ringsmith_testbench::cosim::{Device, LockstepError, Report, Simulator, lockstep};
use ringsmith_testbench::tools::cache::Key;
use serde_json::{Value, json};

use crate::options::ring_run::Traces;
use crate::options::run::{Level, RunOptions};
use crate::report::{Context, Outcome};
use crate::verbs::cosim::Args;

#[derive(clap::Args)]
#[group(id = "ring_cosim")]
pub struct Options {}

/// What was run against the model.
pub struct Subject {
    /// A line or two for the report.
    pub text: String,
    /// An object whose fields join those of the verdict.
    pub json: Value,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let scenario = args.ring_run.scenario(&args.design, &args.run)?;
    let hardware = args.rtl.hardware(&scenario.ring, &args.hardware)?;
    hardware.ensure_it_can_run(&scenario)?;
    let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
    let (simulator, level, form) = match args.level {
        Level::Gates => (Simulator::gates(&hardware)?, "gates", "iCE40 netlist"),
        _ => (Simulator::rtl(&hardware)?, "rtl", "RTL"),
    };
    let (compared, extent) = match (hardware.state_path(), simulator.bits_left_out()) {
        (None, _) => (
            "ports",
            "only the ports, as there is no `--state-path`; any state shown is the model's".into(),
        ),
        (_, 0) => ("state", "every state bit and output".into()),
        (_, dropped) => (
            "state",
            format!("every output, and every state bit but {dropped} that synthesis dropped"),
        ),
    };
    let subject = Subject {
        text: format!(
            "{form} of `{}` under Verilator, comparing {extent}",
            hardware.verilog().top()
        ),
        json: json!({ "level": level, "compared": compared }),
    };
    if args.run.vcd.is_some() || args.run.svg.is_some() {
        let mut device = simulator.device(&scenario)?;
        return drive(&mut *device, &scenario, traces, &args.run, subject, context);
    }
    conclude(&simulator.run(&scenario)?, traces, &args.run, subject, context)
}

/// Runs a device against the model, finishes the traces however that ends, and prints the verdict.
pub fn drive<D: Device<Error: Error + Send + Sync + 'static> + ?Sized>(
    device: &mut D,
    scenario: &Scenario,
    mut traces: Traces,
    options: &RunOptions,
    subject: Subject,
    context: &Context,
) -> Result<Outcome> {
    match lockstep(scenario, device, |batch| traces.record(batch)) {
        Ok(report) => conclude(&report, traces, options, subject, context),
        Err(LockstepError::Device(error)) => Err(error.into()),
        Err(interruption @ LockstepError::Interrupted) => {
            traces.finish()?;
            bail!(interruption)
        }
        Err(error) => bail!(error),
    }
}

fn conclude(
    report: &Report,
    traces: Traces,
    options: &RunOptions,
    subject: Subject,
    context: &Context,
) -> Result<Outcome> {
    traces.finish()?;
    let Report { scenario, summary, .. } = report;
    let mut json = json!({
        "verdict": if report.passed() { "pass" } else { "fail" },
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
    for (name, value) in subject.json.as_object().into_iter().flatten() {
        json[name] = value.clone();
    }
    let mut text =
        format!("{}, {}\n{}\n\n", scenario.ring, scenario.describe_schedule(), subject.text);
    match &report.mismatch {
        None => text += &format!("{}\n{report}", view::outcome(summary).trim_end()),
        Some(mismatch) => {
            json["mismatch"] = json!(mismatch);
            text += &match replay_file(&scenario::to_json(scenario), options) {
                Ok(path) => {
                    let path = path.display().to_string();
                    json["scenario"] = json!(path);
                    format!(
                        "{report}\nReplay it on the same hardware with `--scenario {}`.",
                        shlex::try_quote(&path)?
                    )
                }
                // The verdict stands even where nothing can be written.
                Err(error) => format!("{report}\nThe scenario was not saved: {error}"),
            };
        }
    }
    context.print(&json, text)?;
    Ok(Outcome::passed_if(report.passed()))
}

/// The file that replays a mismatch: one that the options name, or else a new one holding `json`.
pub fn replay_file(json: &str, options: &RunOptions) -> Result<PathBuf, FileError> {
    match options.save_scenario.as_ref().or(options.scenario.as_ref()) {
        Some(path) => Ok(path.clone()),
        None => save_mismatch(json),
    }
}

/// Saves a scenario in the current folder. It is named after its contents, so it replaces no other.
pub fn save_mismatch(json: &str) -> Result<PathBuf, FileError> {
    let name = format!("mismatch-{}.json", &Key::new("scenario").with(json).digest()[..8]);
    files::write(Path::new(&name), json).map(|()| name.into())
}
