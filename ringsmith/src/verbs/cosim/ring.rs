//! `cosim` of a token ring, at the level of RTL or of gates.

use anyhow::Result;
use ringsmith_testbench::cosim::Simulator;
use serde_json::json;

use super::args::{Args, Level};
use crate::verdict::traces::Traces;

use crate::context::{Context, Outcome};
use crate::verdict::Subject;
use crate::verdict::ring::{conclude, drive};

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
    if args.run.vcd.is_some() || args.run.svg.is_some() {
        let mut device = simulator.device(&scenario)?;
        return drive(&mut *device, &scenario, traces, &args.run, subject, context);
    }
    conclude(&scenario, &simulator.run(&scenario)?, traces, &args.run, subject, context)
}
