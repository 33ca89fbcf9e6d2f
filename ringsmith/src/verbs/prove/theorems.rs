//! `prove --theorems`: equivalence at this N, and the rest from the theorem about the rule.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use ringsmith_sim::ring::Scheduler;
use ringsmith_sim::ring::theorems::Theorem;
use ringsmith_sim::table::Table;
use ringsmith_testbench::equiv::Claim;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Property, Question};
use serde_json::json;

use crate::context::{Context, Outcome};
use crate::options::proof::ProofLevel;
use crate::verbs::equiv::{self, Report};

/// A protected ring has been shown to mask its upsets.
pub fn run(
    hardware: &Hardware,
    scheduler: Scheduler,
    time: Duration,
    scenario: Option<&Path>,
    context: &Context,
) -> Result<Outcome> {
    let ring = hardware.ring();
    let theorem = Theorem::about(ring).with_context(|| {
        format!(
            "no theorem is about the rules of the {ring}: there is one for those of `three-bit` \
             and one for those of `dijkstra-4`, under any names. Without `--theorems`, `prove` \
             decides this N"
        )
    })?;
    let Report { is_equivalent, mut summary, text, mut assumptions } =
        equiv::compare(hardware, ProofLevel::Rtl, time, scenario)?;

    let question = Question { scheduler, with_wait: true };
    let masking = ring.is_protected().then_some(Property::Masking);
    let properties = masking.into_iter().chain(question.properties(ring));
    let claim = |property| Some((property, Claim::about(ring, scheduler, property)?.bound));
    let claims = properties.filter_map(claim).filter(|_| is_equivalent).collect_vec();
    let at_this_size = |wanted| {
        claims.iter().find(|(property, _)| *property == wanted)?.1.map(|it| it.at(ring.n()))
    };
    let mut table = Table::new(["property", "verdict", "claim", "for every N"]);
    let mut listed = Vec::new();
    for &(property, formula) in &claims {
        let (bound, formula) = (at_this_size(property), formula.map(|it| it.to_string()));
        listed.push(json!({ "property": property, "verdict": "proved", "bound": bound, "formula": formula }));
        table.row([
            property.name(),
            "proved",
            &property.claim(ring, bound),
            &formula.unwrap_or_default(),
        ]);
    }
    summary["verdict"] = json!(if is_equivalent { "proved" } else { "refuted" });
    summary["scheduler"] = json!(ring.driver(scheduler).scheduler());
    summary["theorem"] = json!({ "name": theorem.name, "digest": theorem.digest });
    summary["bound_steps"] = json!(at_this_size(Property::Convergence));
    summary["bound_wait"] = json!(at_this_size(Property::Wait));
    summary["bound_overtaking"] = json!(at_this_size(Property::Overtaking));
    summary["properties"] = json!(listed);

    let text = if is_equivalent {
        let driver = ring.driver(scheduler);
        assumptions.add(driver.fairness().unwrap_or(match driver.ties_go_high() {
            true => "`go` was tied high; `--scheduler distributed` covers any",
            false => "clocks in which no enabled cell gets `go` do not count",
        }));
        assumptions.add("Coq checks the theorem in Ringsmith's tests, and did not run now");
        format!(
            "{text}\n\n{table}\nproved by `{}`: each figure is an upper bound, and the worst case \
             may be less",
            theorem.name
        )
    } else {
        format!(
            "{text}\n\nrefuted: the Verilog does not follow the rule, so the theorem says nothing \
             of it. Without `--theorems`, `prove` decides whether it stabilizes all the same"
        )
    };
    context.conclude(summary, text, &assumptions)?;
    Ok(Outcome::passed_if(is_equivalent))
}
