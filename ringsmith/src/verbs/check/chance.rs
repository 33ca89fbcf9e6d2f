//! What `check` says of rings with coins.

use anyhow::{Result, ensure};

use ringsmith_sim::ring::check::Finding;
use ringsmith_sim::ring::check::chance::{self, Expectation, MAX_WITHIN, Request, rounded};
use ringsmith_sim::ring::{RingModel, Scheduler};

use serde_json::{Value, json};

use super::args::Args;
use crate::options::init::Init;
use crate::options::run::DEFAULT_SEED;

/// Refuses options that these searches cannot serve.
pub fn admit(searches: &[(RingModel, Scheduler)], args: &Args) -> Result<()> {
    let any_tosses = searches.iter().any(|(ring, _)| !ring.algorithm().coins.is_empty());
    for (option, is_given) in
        [("within", args.ring.within.is_some()), ("init", !args.ring.init.is_empty())]
    {
        ensure!(
            any_tosses || !is_given,
            "`check --{option}` is for a ring with coins, and this has none"
        );
    }
    ensure!(args.ring.within <= Some(MAX_WITHIN), "`--within` takes at most {MAX_WITHIN} steps");
    ensure!(
        args.ring.init.is_empty() || searches.len() == 1,
        "`--init` is one start: give one ring, one size and one scheduler"
    );
    Ok(())
}

pub fn search(ring: &RingModel, scheduler: Scheduler, memory: u64, args: &Args) -> Result<Finding> {
    let start = Init(&args.ring.init).state(ring, scheduler, DEFAULT_SEED)?;
    let (within, start) = (args.ring.within, start.as_ref());
    let request = Request { memory, within, exact: true, seed: DEFAULT_SEED, start };
    Ok(chance::search(ring, scheduler, request)?)
}

pub fn has_coins(finding: &Finding) -> bool {
    !finding.witness.ring.algorithm().coins.is_empty()
}

fn exact(expected: Option<&Expectation>) -> Option<String> {
    Some(expected?.exact.as_ref()?.to_string())
}

/// Adds the figures of the slowest of `findings`, if any of them has coins.
pub fn add_to_json(findings: &[Finding], json: &mut Value) {
    if !findings.iter().any(has_coins) {
        return;
    }
    let all_pass = findings.iter().all(|finding| finding.verdict.stabilizes());
    let all = findings.iter().filter_map(|finding| finding.expected.as_ref());
    let slowest = all.max_by(|a, b| a.steps.total_cmp(&b.steps)).filter(|_| all_pass);
    json["worst_steps"] = Value::Null;
    json["expected_steps"] = json!(slowest.map(|it| it.steps));
    json["expected_error"] = json!(slowest.map(|it| it.error));
    json["expected_exact"] = json!(exact(slowest));
    if let ([_], Some(only)) = (findings, slowest) {
        json["expected_from_random"] = json!(only.from_random);
        json["expected_from_init"] = json!(only.from_start);
        json["symmetries"] = json!(only.symmetries);
        json["classes"] = json!(only.classes);
        if !only.recovered.is_empty() {
            json["recovered_within"] = json!(only.recovered);
        }
    }
}

pub fn explain(expected: &Expectation) -> String {
    let Expectation { classes, symmetries, .. } = expected;
    let mut text = format!("Expected from the worst start: {expected}.");
    for (start, steps) in
        [("a random start", expected.from_random), ("`--init`", expected.from_start)]
    {
        text.extend(
            steps.map(|steps| format!("\nExpected from {start}: {} steps.", rounded(steps))),
        );
    }
    if !symmetries.is_empty() {
        text += &format!("\nSymmetries: {}, leaving {classes} classes.", symmetries.join(", "));
    }
    if expected.recovered.is_empty() {
        text +=
            "\n`sim --init worst` shows a run, and `--within K` the chance of recovery in K steps.";
    }
    text
}
