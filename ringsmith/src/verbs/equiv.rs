//! The `equiv` verb.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::scenario::to_json;
use ringsmith_testbench::equiv::{self, Difference, EquivError, When};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Stop;
use ringsmith_testbench::tools::ice40;
use serde_json::{Value, json};

use crate::context::{Context, Outcome};
use crate::options::design::{DesignOptions, Named};
use crate::options::hardware::HardwareOptions;
use crate::options::proof::{ProofLevel, TimeLimit};
use crate::options::rtl::RtlOptions;
use crate::verdict::replay;

/// Prove that a ring's Verilog follows its rule, from every state and for all inputs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringsmith equiv three-bit -n 1024\n  \
    ringsmith equiv three-bit -n 8 --arbiter --level gates\n  \
    ringsmith equiv three-bit -n 8 --rtl ring.v --top ring --state-path 'g[{i}].c.{field}'")]
pub struct Args {
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    hardware: HardwareOptions,
    #[command(flatten)]
    rtl: RtlOptions,

    /// What to compare with the rule
    #[arg(
        long,
        value_name = "L",
        default_value = "rtl",
        ignore_case = true,
        help_heading = "Proof"
    )]
    level: ProofLevel,
    /// Save the step that shows a difference here [default: mismatch-HASH.json]
    #[arg(long, value_name = "FILE", help_heading = "Proof")]
    save_scenario: Option<PathBuf>,
    #[command(flatten)]
    time: TimeLimit,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    if !matches!(args.design.required()?, Named::Ring(_)) {
        bail!(
            "`equiv` works on token rings; `cosim` and `campaign` compare an election's hardware"
        );
    }
    let ring = args.design.ring()?;
    let hardware = args.rtl.hardware(&ring, &args.hardware)?;
    let Report { is_equivalent, summary, text, mut assumptions } =
        compare(&hardware, args.level, args.time.or_usual(), args.save_scenario.as_deref())?;
    assumptions.add("whether the rule itself stabilizes is left to `check` and `prove`");
    context.conclude(summary, text, &assumptions)?;
    Ok(Outcome::passed_if(is_equivalent))
}

pub(super) struct Report {
    pub is_equivalent: bool,
    pub summary: Value,
    pub text: String,
    pub assumptions: Assumptions,
}

/// Compares the hardware with its rule, and saves the scenario of a difference.
pub(super) fn compare(
    hardware: &Hardware,
    stage: ProofLevel,
    time: Duration,
    scenario: Option<&Path>,
) -> Result<Report> {
    let (ring, named_file) = (hardware.ring(), OutputFile::create_if_named(scenario)?);
    let level = stage.with_options(ice40::OPTIONS);
    let comparison = equiv::compare(hardware, level, time).map_err(|error| match error {
        EquivError::Undecided(Stop::Time) => anyhow!("{error}; raise `--timeout`"),
        error => error.into(),
    })?;

    let (top, difference) = (hardware.verilog().top(), comparison.difference.as_ref());
    let mut summary = json!({
        "verdict": if difference.is_none() { "equivalent" } else { "differs" },
        "design": ring.name(),
        "n": ring.n(),
        "top": top,
        "level": stage,
        "flip_flops": comparison.compared,
        "hidden_flip_flops": comparison.hidden,
        "difference": difference.map(|it| json!({
            "when": it.when,
            "cell": it.cell,
            "signal": it.signal,
            "expected": u8::from(it.expected),
            "actual": u8::from(!it.expected),
            "hidden": it.hidden.iter().map(|(name, value)| json!({ "name": name, "value": u8::from(*value) })).collect_vec(),
        })),
        "scenario": null,
    });
    let form = if stage == ProofLevel::Gates { "the iCE40 netlist of module" } else { "module" };
    let verdict = match difference {
        None => {
            let (compared, hidden) = (comparison.compared, comparison.hidden);
            let others = if hidden > 0 {
                format!(", whatever {hidden} other(s) hold")
            } else {
                String::new()
            };
            format!(
                "equivalent: it starts as the model does, and has the same outputs and next state \
                 for all inputs and all values of its {compared} flip-flops{others}"
            )
        }
        Some(difference) => {
            let scenario = to_json(&difference.scenario);
            let saved = replay::save_to(named_file, &scenario);
            describe(difference, &replay::advice(saved, &mut summary)?)
        }
    };
    let text = format!("{form} {top} against the rule of the {ring}\n\n{verdict}");
    Ok(Report {
        is_equivalent: difference.is_none(),
        summary,
        text,
        assumptions: comparison.assumptions,
    })
}

fn describe(difference: &Difference, replay: &str) -> String {
    let Difference { cell, signal, hidden, .. } = difference;
    let (expected, actual) = (u8::from(difference.expected), u8::from(!difference.expected));
    let what = match difference.when {
        When::PowerOn => "powers on as",
        When::Reset => "can come out of reset as",
        When::Output => "can be",
        When::NextState => "can become",
    };
    let text = format!(
        "differs: `{signal}` of cell {cell} {what} {actual}, where the model has {expected}"
    );
    if hidden.is_empty() {
        return format!("{text}\nThat fails in `cosim`. {replay}");
    }
    let needed =
        hidden.iter().map(|(name, value)| format!("`{name}` = {}", u8::from(*value))).join(", ");
    format!(
        "{text}\nThat needs {needed}, off the state path. An upset can bring that about, but a \
         scenario holds only the rest of the state, so `cosim` may pass it.\n{replay}"
    )
}
