//! The first property of a protected ring, on which the others rest.

use std::path::Path;

use anyhow::{Result, ensure};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::RingModel;
use ringsmith_sim::{files, scenario};
use ringsmith_testbench::gates::{GatesError, RingCircuit};
use ringsmith_testbench::hardware::Hardware;
use serde_json::{Value, json};

use crate::context::{Context, Outcome};
use crate::verdict::replay;

const NAME: &str = "masking";

/// Reports an upset that gets past the votes, if the ring should be protected and there is one.
pub fn refute(
    hardware: &Hardware,
    save_to: Option<&Path>,
    context: &Context,
) -> Result<Option<Outcome>> {
    let ring = hardware.ring();
    if !ring.is_protected() {
        return Ok(None);
    }
    ensure!(
        hardware.state_path().is_some(),
        "`--protect` needs `--state-path`, to find the copies; `ringsmith upsets` needs none"
    );
    let breach = match RingCircuit::read(&hardware.through_votes()) {
        Err(GatesError::Unmasked(breach)) => breach,
        other => return Ok(other.map(|_| None)?),
    };
    let mut summary = json!({
        "verdict": "refuted",
        "design": ring.name(),
        "n": ring.n(),
        "properties": [{ "property": NAME, "verdict": "refuted", "bound": null }],
        "counterexample": { "property": NAME, "shows": breach.shows, "steps": 1 },
    });
    let run = scenario::to_json(&breach.scenario);
    let saved = match save_to {
        Some(path) => files::write(path, run).map(|()| path.into()),
        None => replay::save(&run),
    };
    let (top, advice) = (hardware.verilog().top(), replay::advice(saved, &mut summary)?);
    let text = format!("{ring} in module {top}\n\nrefuted: {breach}\n{advice}");
    let assumptions = Assumptions::from_iter(["each register should be the vote of three copies"]);
    context.conclude(summary, text, &assumptions)?;
    Ok(Some(Outcome::Failed))
}

/// Its row in the table of a ring that [`refute`] has let pass.
pub fn row(ring: &RingModel) -> Option<[&'static str; 3]> {
    let claim = "one upset changes no output but `upset`, and is gone after the next edge";
    ring.is_protected().then_some([NAME, "proved", claim])
}

/// The same for `--json`.
pub fn listed(ring: &RingModel) -> Option<Value> {
    ring.is_protected().then(|| json!({ "property": NAME, "verdict": "proved", "bound": null }))
}
