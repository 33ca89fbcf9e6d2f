//! The `prove` verb.

mod many;
mod masking;
mod one;
mod theorems;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use ringsmith_sim::ring::RingModel;
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_testbench::limits::{Limits, Stop};
use ringsmith_testbench::prove::{Findings, Outcome as Answer};
use ringsmith_testbench::prove::{Property, ProveError, Question, Subject};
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
        Subject::admit(ring.n()).map_err(|error| with_advice(error, ring))?;
    }
    let ring = &rings[0];
    ensure!(
        args.scheduler.is_none() || !ring.is_arbiter(),
        "`--scheduler` does not apply to an arbiter, which is proved for any requests"
    );
    let schedulers = scheduler::several(args.scheduler.as_deref())?;
    let questions =
        schedulers.into_iter().map(|scheduler| Question { scheduler, with_wait: args.wait });
    let questions: Vec<_> = questions.collect();
    ensure!(
        !args.wait || questions[0].properties(ring).contains(&Property::Wait),
        "`--wait` takes a ring whose token circulates, with no coins"
    );
    let all = rings.iter().map(|ring| args.rtl.hardware(ring, &args.hardware));
    let all = all.collect::<Result<Vec<_>>>()?;
    let limits = args.limits.limits(Limits::default().time);
    ensure!(
        all.len() * questions.len() == 1
            || args.save_scenario.is_none() && args.vcd.is_none() && !args.theorems,
        "`--save-scenario`, `--vcd` and `--theorems` take one size and one scheduler"
    );
    let scenario = args.save_scenario.as_deref();
    for hardware in &all {
        if let Some(breach) = masking::breach(hardware)? {
            return masking::report(hardware, &breach, scenario, context);
        }
    }
    match (&all[..], &questions[..]) {
        ([hardware], [question]) if args.theorems => {
            theorems::run(hardware, question.scheduler, limits.time, scenario, context)
        }
        ([hardware], &[question]) => one::run(args, hardware, question, limits, context),
        _ => many::run(&all, &questions, limits, context),
    }
}

fn summary(subject: &Subject, ring: &RingModel, question: Question, findings: &Findings) -> Value {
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
        "flip_flops": subject.flip_flop_count(),
        "worst_steps": findings.bound(Property::Convergence),
        "worst_wait": findings.bound(Property::Wait),
        "worst_overtaking": findings.bound(Property::Overtaking),
        "properties": properties.collect::<Vec<_>>(),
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
