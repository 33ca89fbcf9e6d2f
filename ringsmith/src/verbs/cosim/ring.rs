//! `cosim` of a token ring, at the level of RTL or of gates.

use anyhow::Result;
use ringsmith_testbench::cosim::{Exploration, Simulator};
use serde_json::json;

use super::args::{Args, Level};
use crate::verdict::traces::Traces;

use crate::context::{Context, Outcome};
use crate::verdict::Subject;
use crate::verdict::ring::{Background, announce, record};

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let scenario = args.ring_run.scenario(&args.design, &args.run)?;
    let hardware = args.rtl.hardware(&scenario.ring, &args.hardware)?;
    hardware.ensure_it_can_run(&scenario)?;
    let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
    let (simulator, level, form) = match args.level {
        Level::Gates => (Simulator::gates(&hardware)?, "gates", "iCE40 netlist"),
        _ => (Simulator::rtl(&hardware)?, "rtl", "RTL"),
    };
    let (compared, extent) = match (hardware.state_path(), simulator.bits_left_out()) {
        (None, _) => (
            "ports",
            "only the ports, as there is no `--state-path`; any state shown is the model's".into(),
        ),
        (_, 0) => ("state", "every state bit and output".into()),
        (_, dropped) => (
            "state",
            format!("every output, and every state bit but {dropped} that synthesis dropped"),
        ),
    };
    let subject = Subject {
        text: format!(
            "{form} of `{}` under Verilator, comparing {extent}",
            hardware.verilog().top()
        ),
        json: json!({ "level": level, "compared": compared }),
    };
    let report = if traces.is_empty() {
        let report = simulator.run_with_flips(&scenario, &args.flip)?;
        traces.finish().map(|()| report)?
    } else {
        record(&mut *simulator.device_with_flips(&scenario, &args.flip)?, &scenario, traces)?
    };
    let is_explored = report.passed() && hardware.style().is_none() && !chooses_a_run(args);
    let further = match (is_explored, report.passed()) {
        (true, _) => simulator.explore(scenario.seed)?,
        (false, true) => simulator.explore_reset()?,
        (false, false) => Exploration::default(),
    };
    let background = Background {
        assumptions: simulator.assumptions().clone(),
        input: Some(hardware.ports().name(scenario.ring.input_name()).to_owned()),
        flips: args.flip.clone(),
        further,
        is_explored,
    };
    announce(&scenario, &report, background, &args.run, subject, context)
}

fn chooses_a_run(Args { ring_run, run, flip, .. }: &Args) -> bool {
    let is_plain = ring_run.init.is_empty() && ring_run.fault.is_empty() && flip.is_empty();
    !is_plain || ring_run.scheduler.is_some() || run.scenario.is_some()
}
