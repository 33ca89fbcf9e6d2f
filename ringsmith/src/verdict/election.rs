//! The verdict on an election.

use anyhow::{Result, ensure};
use itertools::Itertools;
use ringsmith_fpga::board::Contents;
use ringsmith_fpga::monitor::{ElectionBoard, Monitor};
use ringsmith_hdl::election::IdWidth;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::election::Scenario;
use ringsmith_sim::files;
use ringsmith_sim::scenario::to_json;
use ringsmith_testbench::election::{Report, judge};
use serde_json::{Value, json};

use super::{Subject, warn_of_retries};
use crate::context::{Context, Outcome};
use crate::options;
use crate::options::run::RunOptions;

/// A run of more actions than this is not listed unless it fails.
pub const ACTIONS_LISTED: usize = 60;

/// The scenario's ring, as the options that make it.
pub fn ring_options(scenario: &Scenario) -> String {
    let everyone = scenario.initiators.len() == scenario.ids.len();
    let options = [
        Some(format!("--ids {}", scenario.ids.iter().join(","))),
        (!everyone).then(|| format!("--initiators {}", scenario.initiators.iter().join(","))),
        (!scenario.swapped.is_empty())
            .then(|| format!("--swap {}", scenario.swapped.iter().join(","))),
        scenario.reorder.then(|| "--reorder".into()),
        scenario.slow_link.map(|link| format!("--slow-link {link}")),
    ];
    options.iter().flatten().join(" ")
}

/// The fields that every run on hardware reports.
pub fn json(scenario: &Scenario, report: &Report, width: IdWidth) -> Value {
    let mut json = json!(report);
    json["design"] = scenario.protocol.name().into();
    json["n"] = scenario.ids.len().into();
    json["seed"] = scenario.seed.into();
    json["id_bits"] = width.bits().into();
    json
}

/// What a run on hardware that passed does not show.
pub fn assumptions(scenario: &Scenario, report: &Report) -> Assumptions {
    if !report.passed() {
        return Assumptions::default();
    }
    let mut assumptions = scenario.assumptions();
    if !scenario.link_faults.is_empty() && report.alarms.is_empty() {
        assumptions.add(match report.fault_at {
            None => "the link fault never fired: no more bits had to cross that link",
            Some(_) => "the link fault did no harm: the election did not need what it hit",
        });
    }
    assumptions.extend(scenario.clock_ratio.is_none().then_some("all nodes shared one clock"));
    assumptions.extend(report.bits.is_none().then_some(
        "the count of messages depends on timing or draws, so it was not compared with the model's",
    ));
    assumptions.add("model and hardware were both made from the protocol's one source");
    assumptions
}

/// A board shows the end of an election, and none of its messages.
pub fn refuse_traces(run: &RunOptions) -> Result<()> {
    ensure!(
        run.vcd.is_none() && run.svg.is_none(),
        "a board's pins show only an election's results; for `--vcd` and `--svg`, use `cosim` \
         at the rtl or gates level"
    );
    Ok(())
}

/// Holds the scenario's election on a board, and prints the verdict.
pub fn elect(
    monitor: Monitor,
    scenario: &Scenario,
    run: &RunOptions,
    subject: Subject,
    context: &Context,
) -> Result<Outcome> {
    let election = options::board::election(scenario, run)?;
    let mut board = ElectionBoard::new(monitor, &election)?;
    let result = board.elect(&election.contest)?;
    warn_of_retries(board.traffic());
    if let Some(path) = &run.save_scenario {
        files::write(path, to_json(scenario))?;
    }
    let report = judge(scenario, &result.nodes, result.messages, result.clocks)?;

    let mut json = json(scenario, &report, election.width);
    subject.add_to(&mut json);
    let (ring, seed) = (ring_options(scenario), scenario.seed);
    let text = format!(
        "{}, seed {seed}\n{ring}\n{}\n\n{report}",
        Contents::Election(election),
        subject.text
    );
    context.conclude(json, text, &assumptions(scenario, &report))?;
    Ok(Outcome::passed_if(report.passed()))
}
