//! The first property of a protected ring, on which the others rest.

use std::path::Path;

use anyhow::Result;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::scenario::to_json;
use ringsmith_testbench::gates::{Breach, GatesError};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Property, ProveError, check_masking};
use serde_json::json;

use crate::context::{Context, Outcome};
use crate::verdict::replay;

/// An upset that gets past the votes, if the ring should be protected and there is one.
pub fn breach(hardware: &Hardware) -> Result<Option<Box<Breach>>, ProveError> {
    match check_masking(hardware) {
        Err(ProveError::Gates(GatesError::Unmasked(breach))) => Ok(Some(breach)),
        other => other.map(|()| None),
    }
}

pub fn report(
    hardware: &Hardware,
    breach: &Breach,
    scenario: Option<&Path>,
    context: &Context,
) -> Result<Outcome> {
    let (ring, property) = (hardware.ring(), Property::Masking);
    let mut summary = json!({
        "verdict": "refuted",
        "design": ring.name(),
        "n": ring.n(),
        "properties": [{ "property": property, "verdict": "refuted", "bound": null }],
        "counterexample": { "property": property, "shows": breach.shows, "steps": 1 },
    });
    let saved = OutputFile::create_if_named(scenario)
        .and_then(|named| replay::save_to(named, &to_json(&breach.scenario)));
    let (top, advice) = (hardware.verilog().top(), replay::advice(saved, &mut summary)?);
    let text = format!("{ring} in module {top}\n\nrefuted: {breach}\n{advice}");
    let assumptions = Assumptions::from_iter(["each register should be the vote of three copies"]);
    context.conclude(summary, text, &assumptions)?;
    Ok(Outcome::Failed)
}
