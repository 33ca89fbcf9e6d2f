//! Turning the number of a scenario that failed into something that can be replayed.

use ringsmith_sim::ring::Scenario;
use ringsmith_sim::scenario;

use super::population::Population;
use super::record::Recorder;
use super::shrink;
use crate::campaign::workers::poll_interrupt;
use crate::campaign::{CampaignError, Failure};
use crate::cosim::{Flip, Report, Simulator};
use crate::hardware::Hardware;

/// Runs a failed scenario again under Verilator, which has had no part in a widened campaign.
pub(super) fn mismatch(
    hardware: &Hardware,
    population: &Population,
    (number, step): (u64, u64),
) -> Result<Failure, CampaignError> {
    let (whole, flips) =
        Recorder::new(population)?.record(population, number..number + 1, step + 1)?.remove(0);
    let unconfirmed = |description| failure((number, step), false, description, &whole, &flips);
    let rerun = Simulator::rtl(hardware)
        .and_then(|simulator| Ok((simulator.run_with_flips(&whole, &flips)?, simulator)));
    match rerun {
        Err(error) => {
            poll_interrupt()?;
            Ok(unconfirmed(format!("it could not be run again: {error}")))
        }
        Ok((report, _)) if report.passed() => Ok(unconfirmed(
            "it passes under Verilator. Either Yosys reads this Verilog otherwise (look for races \
             and `ifdef SYNTHESIS`), or the fault builds up over more than a million steps"
                .to_owned(),
        )),
        Ok((report, simulator)) => confirmed(&simulator, (number, step), report, flips),
    }
}

/// Shrinks a run that has failed under Verilator.
pub(super) fn confirmed(
    simulator: &Simulator,
    place: (u64, u64),
    report: Report,
    flips: Vec<Flip>,
) -> Result<Failure, CampaignError> {
    let (report, flips) = shrink::shrink(simulator, report, flips)?;
    let upsets = flips.iter().map(|Flip { step, name }| {
        format!("`{name}`, which is not on the state path, is upset before step {step}\n")
    });
    let description = upsets.collect::<String>() + report.to_string().trim_end();
    Ok(failure(place, true, description, &report.scenario, &flips))
}

/// The scenario in which hardware and model, alike, were still not legal at `step`.
pub(super) fn slow_recovery(
    population: &Population,
    (number, step): (u64, u64),
) -> Result<Failure, CampaignError> {
    let (whole, flips) =
        Recorder::new(population)?.record(population, number..number + 1, step.max(1))?.remove(0);
    let limit = population.recover_within.unwrap_or_default();
    let description = format!("it matches the model, but does not recover within {limit} steps");
    Ok(failure((number, step), false, description, &whole, &flips))
}

fn failure(
    (scenario, step): (u64, u64),
    confirmed: bool,
    description: String,
    replay: &Scenario,
    flips: &[Flip],
) -> Failure {
    let flips = flips.iter().map(Flip::to_string).collect();
    Failure { scenario, step, confirmed, description, replay: scenario::to_value(replay), flips }
}
