//! `prove` over several sizes, parameters or schedulers.

use anyhow::{Context as _, Result};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::table::Table;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Property, Question, Subject};
use serde_json::json;

use super::{summary, with_advice};
use crate::context::{Context, Outcome};

/// Each proof has the whole of `limits`.
pub fn run(
    all: &[Hardware],
    questions: &[Question],
    limits: Limits,
    context: &Context,
) -> Result<Outcome> {
    let mut table = Table::new(["design", "scheduler", "verdict", "worst steps", "counterexample"]);
    let (mut results, mut bounds, mut assumptions) =
        (Vec::new(), Vec::new(), Assumptions::default());
    for hardware in all {
        let (subject, ring) = (Subject::read(hardware)?, hardware.ring());
        for &question in questions {
            let findings =
                subject.prove(question, limits).map_err(|error| with_advice(error, ring));
            let findings = findings.with_context(|| format!("the {ring}"))?;
            let (flaw, bound) =
                (findings.refutation().map(|it| it.1), findings.bound(Property::Convergence));
            table.row([
                ring.to_string(),
                ring.driver(question.scheduler).name().into(),
                if flaw.is_none() { "proved" } else { "refuted" }.into(),
                bound.map_or("-".into(), |bound| bound.to_string()),
                flaw.map_or(String::new(), |flaw| flaw.to_string()),
            ]);
            results.push(summary(&subject, ring, question, &findings));
            assumptions.extend(findings.assumptions);
            bounds.push(bound);
        }
    }
    let is_proved = results.iter().all(|result| result["verdict"] == "proved");
    let summary = json!({
        "verdict": if is_proved { "proved" } else { "refuted" },
        "worst_steps": bounds.into_iter().max().flatten().filter(|_| is_proved),
        "results": results,
    });
    let advice = if is_proved { "" } else { "\nProve one row alone to save its counterexample." };
    context.conclude(summary, format!("{table}{advice}"), &assumptions)?;
    Ok(Outcome::passed_if(is_proved))
}
