//! The `monitor` verb.

mod node;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use ringsmith_fpga::board::{DEFAULT_BAUD, Identity};
use ringsmith_fpga::monitor::{Monitor, RingBoard, SerialLine};
use ringsmith_sim::bits::ones;
use ringsmith_sim::election::Protocol;
use ringsmith_sim::ring::view::live;
use ringsmith_sim::ring::{Additions, Scenario};
use serde_json::json;

use crate::context::{Context, Outcome};
use crate::options::design::DesignOptions;
use crate::options::election_run::ElectionRun;
use crate::options::ring_run::RingRun;
use crate::options::run::RunOptions;
use crate::options::values::{baud, seconds};
use crate::verdict::election::{elect, refuse_traces};
use crate::verdict::ring::drive;
use crate::verdict::traces::Traces;
use crate::verdict::{Subject, warn_of_retries};

/// Watch and step a board, or run it in lockstep with the reference model
///
/// The board says which design it holds, so DESIGN may be left out. In a terminal, with no run
/// options, a ring is shown live. A board that holds one node shows that node.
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
    #[arg(long, value_name = "T", value_parser = seconds, default_value = "1")]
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
    let is_named = args.design.named()?.is_some() || args.run.scenario.is_some();
    let monitor = Monitor::connect(SerialLine::open(&args.port, args.baud, args.timeout)?)?;
    let held = monitor.identity().clone();
    let wants_a_ring = args.run.is_ring(&args.design).ok();
    match &held {
        Identity::Cell { .. } | Identity::Node { .. } => node::run(args, monitor, context),
        Identity::Ring { design, n, states, additions, rules } => {
            ensure!(
                is_named || rules.is_none(),
                "the board holds the {held}; give its `--rules`, and any `--param`"
            );
            ensure!(wants_a_ring != Some(false), "the board holds the {held}, not an election");
            context.refuse_election_options::<ElectionRun>()?;
            let implied = args.design.or_else(design, *n, *states, *additions);
            let scenario = args.ring_run.scenario(args.design_or(&implied), &args.run)?;
            ring(args, monitor, scenario, context)
        }
        Identity::Election { design, n, id_bits, swapped, .. } => {
            let is_known = is_named || Protocol::named(design).is_ok();
            ensure!(is_known, "the board holds the {held}; give its source with `--program`");
            ensure!(wants_a_ring != Some(true), "the board holds the {held}, not a token ring");
            context.refuse_ring_options::<RingRun>()?;
            let implied = args.design.or_else(design, *n, None, Additions::default());
            let mut scenario = args.election_run.scenario(args.design_or(&implied), &args.run)?;
            scenario.id_bits.get_or_insert(*id_bits as u32);
            let is_new = args.run.scenario.is_none();
            if is_new && scenario.swapped.is_empty() && scenario.ids.len() == *n {
                scenario.swapped = ones(*swapped).collect();
            }
            refuse_traces(&args.run)?;
            elect(monitor, &scenario, &args.run, args.subject(), context)
        }
    }
}

fn ring(args: &Args, monitor: Monitor, scenario: Scenario, context: &Context) -> Result<Outcome> {
    let mut board = RingBoard::new(monitor, &scenario.ring)?;
    if is_live(context) {
        let disagreements = live::run(&mut board, scenario)?;
        return Ok(Outcome::passed_if(disagreements == 0));
    }
    let mut subject = args.subject();
    subject.json["bytes_per_step"] = board.bytes_per_step().into();
    let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
    let outcome = drive(&mut board, &scenario, traces, &args.run, subject, context);
    warn_of_retries(board.traffic());
    outcome
}

impl Args {
    /// A saved scenario names its own design, and otherwise the board fills in what was left out.
    fn design_or<'a>(&'a self, implied: &'a DesignOptions) -> &'a DesignOptions {
        if self.run.scenario.is_some() { &self.design } else { implied }
    }

    fn subject(&self) -> Subject {
        let (port, baud) = (self.port.to_string_lossy(), self.baud);
        Subject {
            text: format!("the board on {port}, at {baud} baud"),
            json: json!({ "level": "board", "port": port, "baud": baud }),
        }
    }
}

fn is_live(context: &Context) -> bool {
    let typed = context.first_typed::<RunOptions>().or(context.first_typed::<RingRun>());
    typed.is_none() && !context.json && io::stdin().is_terminal() && io::stdout().is_terminal()
}
