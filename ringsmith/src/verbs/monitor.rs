//! The `monitor` verb.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use ringsmith_fpga::board::{DEFAULT_BAUD, Design};
use ringsmith_fpga::monitor::{ElectionBoard, Identity, Monitor, RingBoard, SerialLine, Traffic};
use ringsmith_sim::election::{Protocol, Scenario};
use ringsmith_sim::ring::view::live;

use ringsmith_testbench::election::judge;
use serde_json::json;

use super::election::sim::ring_options;
use super::ring::cosim::Subject;
use super::{ELECTIONS_ONLY, RINGS_ONLY, board, ring};
use crate::options::{self, board::baud};
use crate::options::design::DesignOptions;
use crate::options::election_run::{self, ElectionRun};
use crate::options::ring_run::{RingRun, Traces};
use crate::options::run::RunOptions;
use crate::report::{Context, Outcome};

/// Watch and step a board, or run it in lockstep with the reference model
///
/// The board says which design it holds, so DESIGN may be left out. In a terminal, with no run
/// options, a ring is shown live.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith monitor --port /dev/ttyUSB1
  ringsmith monitor --port /dev/ttyUSB1 --init random --steps 1e5 --vcd board.vcd")]
pub struct Args {
    /// The board's serial port, or the path that `ringsmith board` printed
    #[arg(long, value_name = "PATH")]
    port: PathBuf,

    /// The baud rate that the design was built for
    #[arg(long, value_name = "RATE", value_parser = baud, default_value_t = DEFAULT_BAUD)]
    baud: u32,

    /// Seconds of silence after which a request is sent again
    #[arg(long, value_name = "T", value_parser = board::seconds, default_value = "1")]
    timeout: Duration,

    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    run: RunOptions,
    #[command(flatten)]
    ring_run: RingRun,
    #[command(flatten)]
    election_run: ElectionRun,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    args.design.named()?;
    let monitor = Monitor::connect(SerialLine::open(&args.port, args.baud, args.timeout)?)?;
    let held = monitor.identity().clone();
    let implied = match &held {
        Identity::Ring { design, n, states, arbiter } => args.design.or_else(design, *n, *states, *arbiter),
        Identity::Election { design, n, .. } => {
            let is_named = args.design.named()?.is_some() || args.run.scenario.is_some();
            let is_known = is_named || Protocol::named(design).is_ok();
            ensure!(is_known, "the board holds the {held}; give its source with `--program`");
            args.design.or_else(design, *n, None, false)
        }
    };
    let design = if args.run.scenario.is_some() { &args.design } else { &implied };
    let port = args.port.to_string_lossy();
let mut subject = Subject {
text: format!("the board on {port}, at {} baud", args.baud),
json: json!({ "level": "board", "port": port, "baud": args.baud }),
};
    match (&held, args.run.is_ring(&args.design).ok()) {
        (Identity::Ring { .. }, Some(false)) => bail!("the board holds the {held}, not an election"),
        (Identity::Election { .. }, Some(true)) => bail!("the board holds the {held}, not a token ring"),
        (Identity::Ring { .. }, _) => {
            context.refuse::<ElectionRun>(ELECTIONS_ONLY)?;
            let scenario = args.ring_run.scenario(design, &args.run)?;
            let mut board = RingBoard::new(monitor, &scenario.ring)?;
            if is_live(context) {
                let disagreements = live::run(&mut board, scenario)?;
                return Ok(Outcome::passed_if(disagreements == 0));
            }
            subject.json["bytes_per_step"] = board.bytes_per_step().into();
let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
let outcome = ring::cosim::drive(&mut board, &scenario, traces, &args.run, subject, context);
warn_of_retries(board.traffic());
outcome
        }
        (&Identity::Election { n, id_bits, swapped, .. }, _) => {
            context.refuse::<RingRun>(RINGS_ONLY)?;
            let mut scenario = args.election_run.scenario(design, &args.run)?;
            scenario.id_bits.get_or_insert(id_bits as u32);
            if scenario.swapped.is_empty() && scenario.ids.len() == n && args.run.scenario.is_none() {
                scenario.swapped = (0..n.min(64)).filter(|node| swapped >> node & 1 == 1).collect();
            }
            refuse_traces(&args.run)?;
            elect(monitor, &scenario, &args.run, subject, context)
        }
    }
}

fn warn_of_retries(traffic: Traffic) {
if traffic.retries > 0 {
let _ = writeln!(io::stderr(), "warning: frames lost or damaged, and sent again: {}", traffic.retries);
}
}

fn is_live(context: &Context) -> bool {
    let typed = context.first_typed::<RunOptions>().or(context.first_typed::<RingRun>());
    typed.is_none() && !context.json && io::stdin().is_terminal() && io::stdout().is_terminal()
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
    subject: Subject, context: &Context,
) -> Result<Outcome> {
    let election = options::board::election(scenario, run)?;
    let mut board = ElectionBoard::new(monitor, &election)?;
let result = board.elect(&election.contest)?;
warn_of_retries(board.traffic());
    if let Some(path) = &run.save_scenario {
        election_run::save(scenario, path)?;
    }
    let report = judge(scenario, &result.nodes, result.messages, result.clocks)?;

let mut json = json!(report);
json["design"] = election.name.as_str().into();
json["n"] = scenario.ids.len().into();
json["seed"] = scenario.seed.into();
json["id_bits"] = election.width.bits().into();
for (name, value) in subject.json.as_object().into_iter().flatten() {
json[name] = value.clone();
}
let (ring, seed) = (ring_options(scenario), scenario.seed);
let text = format!("{}, seed {seed}\n{ring}\n{}\n\n{report}", Design::Election(election), subject.text);
context.print(&json, text)?;
Ok(Outcome::passed_if(report.passed()))
}
