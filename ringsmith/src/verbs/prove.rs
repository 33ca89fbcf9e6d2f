//! The `prove` verb.

mod many;
pub(super) mod masking;

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use ringsmith_sim::files::{self, OutputFile};
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_sim::scenario;
use ringsmith_sim::table::Table;
use ringsmith_testbench::gates::check_assertions;
use ringsmith_testbench::prove::{Design, Findings, Limits, Outcome as Answer};
use ringsmith_testbench::prove::{Property, ProveError, Question, Stop};
use ringsmith_testbench::tools::cache::Key;
use serde_json::{Value, json};

use crate::context::{Context, Outcome};
use crate::options::design::{DesignOptions, Named};
use crate::options::hardware::HardwareOptions;
use crate::options::proof::LimitOptions;
use crate::options::rtl::RtlOptions;
use crate::options::scheduler;

/// Prove a ring's Verilog from every state, and find its exact recovery time
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringsmith prove three-bit -n 16\n  \
    ringsmith prove three-bit -n 6 --arbiter --vcd slowest.vcd\n  \
    ringsmith prove three-bit -n 1000 --theorems\n  \
    ringsmith prove three-bit -n 8 --rtl ring.v --top ring --state-path 'g[{i}].c.{field}'")]
pub struct Args {
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    rtl: RtlOptions,

    #[arg(long, value_name = "S", help = scheduler::help_for_several(), help_heading = "Proof")]
    scheduler: Option<String>,
    /// Also find the longest wait for the token; an arbiter's is always found
    #[arg(long, help_heading = "Proof")]
    wait: bool,
    /// Prove that the Verilog follows the rule, and take upper bounds from the theorems for every N
    #[arg(long, conflicts_with_all = ["vcd", "memory"], help_heading = "Proof")]
    theorems: bool,
    /// Save the slowest recovery, or the counterexample [default for that: counterexample-HASH.json]
    #[arg(long, value_name = "FILE", help_heading = "Proof")]
    save_scenario: Option<PathBuf>,
    /// Write that run's waveform [default for a counterexample: counterexample-HASH.vcd]
    #[arg(long, value_name = "FILE", help_heading = "Proof")]
    vcd: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitOptions,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let Named::Ring(_) = args.design.required()? else {
        bail!(
            "`prove` works on token rings and rule files; `check` searches every run of an election"
        );
    };
    let rings = args.design.rings()?;
    for ring in rings.iter().filter(|_| !args.theorems) {
        Design::admit(ring.n()).map_err(|error| with_advice(error, ring))?;
    }
    let ring = rings[0].clone();
    ensure!(
        args.scheduler.is_none() || !ring.is_arbiter(),
        "`--scheduler` does not apply to an arbiter, which is proved for any requests"
    );
    let schedulers = scheduler::several(args.scheduler.as_deref())?;
    let questions =
        schedulers.into_iter().map(|scheduler| Question { scheduler, with_wait: args.wait });
    let questions: Vec<_> = questions.collect();
    ensure!(
        !args.wait || questions[0].properties(&ring).contains(&Property::Wait),
        "`--wait` takes a ring whose token circulates, with no coins"
    );
    let all = rings.iter().map(|ring| args.rtl.hardware(ring, &args.hardware));
    let all = all.collect::<Result<Vec<_>>>()?;
    let limits = args.limits.limits(Limits::default().time);
    let ([hardware], &[question]) = (&all[..], &questions[..]) else {
        ensure!(
            args.save_scenario.is_none() && args.vcd.is_none() && !args.theorems,
            "`--save-scenario`, `--vcd` and `--theorems` take one size and one scheduler"
        );
        return many::run(&all, &questions, limits, context);
    };
    let scheduler = question.scheduler;
    if let Some(refuted) = masking::refute(hardware, args.save_scenario.as_deref(), context)? {
        return Ok(refuted);
    }
    if args.theorems {
        let scenario = args.save_scenario.as_deref();
        return super::prove_theorems::run(hardware, scheduler, limits.time, scenario, context);
    }
    ensure!(
        args.save_scenario.is_none() || hardware.state_path().is_some(),
        "`--save-scenario` needs `--state-path`, to name the flip-flops of the start state"
    );
    // Better to learn of an unwritable file now than after a long proof.
    let named = args.save_scenario.iter().chain(&args.vcd);
    named.map(|path| OutputFile::create(path)).collect::<Result<Vec<_>, _>>()?;

    let design = Design::read(&hardware.through_votes())?;
    let mut assumptions = design.assumptions(question);
    let go_high = question.ties_go_high(&ring);
    assumptions.extend(check_assertions(
        hardware,
        go_high,
        Instant::now().checked_add(limits.time),
    )?);
    let findings = design.prove(question, limits).map_err(|error| with_advice(error, &ring))?;
    // Named after the job, so that a counterexample replaces no other file.
    let job = hardware.verilog().add_to(Key::new("proof").with(format!("{ring} {question:?}")));
    let stem = PathBuf::from(format!("counterexample-{}", &job.digest()[..8]));
    let refutation = findings.refutation();
    let mut saved = Saved::default();
    match save(args, &design, &ring, &findings, scheduler, &stem, &mut saved) {
        // A refutation stands even where nothing can be written.
        Err(error) if refutation.is_some() => saved.failure = Some(error.to_string()),
        other => other?,
    }

    let mut summary = summary(&design, &ring, question, &findings);
    summary["scenario"] = saved.scenario.as_deref().map(Path::to_string_lossy).into();
    summary["vcd"] = saved.vcd.as_deref().map(Path::to_string_lossy).into();
    let condition = ring.driver(scheduler);
    let heading = format!(
        "{ring} in module {}, {condition}, from all 2^{} states",
        hardware.verilog().top(),
        summary["flip_flops"]
    );
    let text = format!("{heading}\n\n{}", describe(&ring, &findings, &saved)?);
    context.conclude(summary, text, &assumptions)?;
    Ok(Outcome::passed_if(refutation.is_none()))
}

fn summary(design: &Design, ring: &RingModel, question: Question, findings: &Findings) -> Value {
    let refutation = findings.refutation();
    let properties = findings.iter().map(|(property, answer)| {
        json!({ "property": property, "verdict": verdict_on(answer), "bound": answer.bound() })
    });
    json!({
        "verdict": if refutation.is_none() { "proved" } else { "refuted" },
        "design": ring.name(),
        "n": ring.n(),
        "params": Value::from_iter(ring.algorithm().params.iter().copied()),
        "scheduler": ring.driver(question.scheduler).scheduler(),
        "flip_flops": design.flip_flop_count() * ring.planes() / ring.planes_of_a_copy(),
        "worst_steps": findings.bound(Property::Convergence),
        "worst_wait": findings.bound(Property::Wait),
        "worst_overtaking": findings.bound(Property::Overtaking),
        "properties": masking::listed(ring).into_iter().chain(properties).collect::<Vec<_>>(),
        "counterexample": refutation.map(|(property, flaw, trace)| {
            json!({ "property": property, "shows": flaw.to_string(), "steps": trace.steps() })
        }),
    })
}

fn with_advice(error: ProveError, ring: &RingModel) -> anyhow::Error {
    let or_theorems =
        Theorem::about(ring).map_or("", |_| "; `--theorems` gives upper bounds at any N");
    match error {
        ProveError::Undecided { stop: Stop::Time, .. } => {
            anyhow!("{error}; raise `--timeout`, or try a smaller N{or_theorems}")
        }
        ProveError::Undecided { stop: Stop::Memory, .. } => {
            anyhow!("{error}; raise `--memory`, or try a smaller N{or_theorems}")
        }
        ProveError::TooManyCells(_) => anyhow!("{error}{or_theorems}"),
        error => error.into(),
    }
}

fn verdict_on(answer: &Answer) -> &'static str {
    if matches!(answer, Answer::Refuted(..)) { "refuted" } else { "proved" }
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
    design: &Design,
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
        && let Some(run) = design.scenario(trace, scheduler)
    {
        files::write(&path, scenario::to_json(&run.on(ring)))?;
        saved.scenario = Some(path);
    }
    if let Some(path) = args.vcd.clone().or(by_default("vcd")) {
        design.write_vcd(trace, &path)?;
        saved.vcd = Some(path);
    }
    Ok(())
}

fn describe(ring: &RingModel, findings: &Findings, saved: &Saved) -> Result<String> {
    let mut table = Table::new(["property", "verdict", "claim"]);
    masking::row(ring).into_iter().for_each(|row| table.row(row));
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
