//! `prove` at one size and under one scheduler, with each property and the run that matters most.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ringsmith_sim::files::{self, OutputFile};
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_sim::scenario;
use ringsmith_sim::table::Table;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Findings, Property, Question, Subject};
use ringsmith_testbench::tools::cache::Key;

use super::{Args, summary, verdict_on, with_advice};
use crate::context::{Context, Outcome};

pub fn run(
    args: &Args,
    hardware: &Hardware,
    question: Question,
    limits: Limits,
    context: &Context,
) -> Result<Outcome> {
    ensure!(
        args.save_scenario.is_none() || hardware.state_path().is_some(),
        "`--save-scenario` needs `--state-path`, to name the flip-flops of the start state"
    );
    // Better to learn of an unwritable file now than after a long proof.
    let named = args.save_scenario.iter().chain(&args.vcd);
    named.map(|path| OutputFile::create(path)).collect::<Result<Vec<_>, _>>()?;

    let (subject, ring) = (Subject::read(hardware)?, hardware.ring());
    let findings = subject.prove(question, limits).map_err(|error| with_advice(error, ring))?;
    // Named after the job, so that a counterexample replaces no other file.
    let job = hardware.verilog().add_to(Key::new("proof").with(format!("{ring} {question:?}")));
    let stem = PathBuf::from(format!("counterexample-{}", &job.digest()[..8]));
    let is_refuted = findings.refutation().is_some();
    let mut saved = Saved::default();
    match save(args, &subject, ring, &findings, question.scheduler, &stem, &mut saved) {
        // A refutation stands even where nothing can be written.
        Err(error) if is_refuted => saved.failure = Some(error.to_string()),
        other => other?,
    }

    let mut summary = summary(&subject, ring, question, &findings);
    summary["scenario"] = saved.scenario.as_deref().map(Path::to_string_lossy).into();
    summary["vcd"] = saved.vcd.as_deref().map(Path::to_string_lossy).into();
    let text = format!(
        "{ring} in module {}, {}, from all 2^{} states\n\n{}",
        hardware.verilog().top(),
        ring.driver(question.scheduler),
        subject.flip_flop_count(),
        describe(ring, &findings, &saved)?
    );
    context.conclude(summary, text, &findings.assumptions)?;
    Ok(Outcome::passed_if(!is_refuted))
}

#[derive(Default)]
struct Saved {
    scenario: Option<PathBuf>,
    vcd: Option<PathBuf>,
    failure: Option<String>,
}

/// Saves the counterexample, by default under `stem`, or else the slowest recovery if asked to.
fn save(
    args: &Args,
    subject: &Subject,
    ring: &RingModel,
    findings: &Findings,
    scheduler: Scheduler,
    stem: &Path,
    saved: &mut Saved,
) -> Result<()> {
    let Some(trace) = findings.iter().last().and_then(|(_, answer)| answer.trace()) else {
        return Ok(());
    };
    let by_default = |extension| findings.refutation().map(|_| stem.with_extension(extension));
    if let Some(path) = args.save_scenario.clone().or(by_default("json"))
        && let Some(run) = subject.scenario(trace, scheduler)
    {
        files::write(&path, scenario::to_json(&run.on(ring)))?;
        saved.scenario = Some(path);
    }
    if let Some(path) = args.vcd.clone().or(by_default("vcd")) {
        subject.write_vcd(trace, &path)?;
        saved.vcd = Some(path);
    }
    Ok(())
}

fn describe(ring: &RingModel, findings: &Findings, saved: &Saved) -> Result<String> {
    let mut table = Table::new(["property", "verdict", "claim"]);
    for (property, answer) in findings.iter() {
        table.row([property.name(), verdict_on(answer), &property.claim(ring, answer.bound())]);
    }
    let mut text = format!("{table}\n");
    match (findings.refutation(), findings.bound(Property::Convergence)) {
        (Some((_, flaw, trace)), _) => {
            let plural = if trace.steps() == 1 { "" } else { "s" };
            writeln!(text, "refuted: {flaw} (a run of {} clock{plural})", trace.steps())?;
            if let Some(failure) = &saved.failure {
                writeln!(text, "that run was not saved: {failure}")?;
            } else if saved.scenario.is_none() {
                writeln!(text, "with `--state-path`, that run is saved as a scenario too")?;
            }
        }
        (None, Some(0)) => {
            writeln!(text, "proved: recovery takes no time, so there is no slowest run")?
        }
        (None, None) => writeln!(
            text,
            "proved: with coins no bound holds, but `check` finds the expected time"
        )?,
        (None, _) => writeln!(text, "proved: each bound is exact, since some run takes that long")?,
    }
    for (kind, path) in [("scenario", &saved.scenario), ("waveform", &saved.vcd)] {
        path.as_ref().map_or(Ok(()), |path| writeln!(text, "{kind}: {}", path.display()))?;
    }
    Ok(text)
}
