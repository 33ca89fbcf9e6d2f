//! The election node under Verilator and Icarus, against the reference model.

mod faults;
mod generated;
mod planted;
mod protocols;

use ringsmith_hdl::election::{Image, compile};
use ringsmith_protocol::Source;
use ringsmith_sim::election::{Protocol, Scenario};
use ringsmith_testbench::election::{Report, Simulator, width_for};

fn scenario(design: &str, ids: &[u32]) -> Scenario {
    Scenario::new(Protocol::named(design).unwrap(), ids.to_vec())
}

fn program(text: &str, ids: &[u32]) -> Scenario {
    let source = Source { name: "test.rs".into(), text: text.into() };
    Scenario::new(Protocol::parse(source).unwrap(), ids.to_vec())
}

fn image(scenario: &Scenario) -> Image {
    compile(scenario.protocol.program()).unwrap()
}

fn hardware(scenario: &Scenario) -> Simulator {
    Simulator::rtl(&image(scenario), width_for(scenario).unwrap()).unwrap()
}

/// Runs a scenario in which every node must learn the leader.
#[track_caller]
fn elects(scenario: &Scenario) -> Report {
    let report = hardware(scenario).run(scenario).unwrap();
    let elected = report.passed() && report.nodes.iter().all(|node| node.done);
    assert!(elected, "{report}\n{}", serde_json::to_string(scenario).unwrap());
    report
}
