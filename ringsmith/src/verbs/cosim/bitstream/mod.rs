//! `cosim --level bitstream`: the board's `.bin`, unpacked again and reached through its monitor.

mod network;

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use ringsmith_fpga::board::{Assembly, Contents};
use ringsmith_fpga::flow;
use ringsmith_fpga::monitor::{Monitor, MonitorError, RingBoard};
use ringsmith_fpga::virtual_board::Configured;
use ringsmith_sim::files;
use serde_json::json;

use super::args::{Args, ElectionOptions};
use super::election;
use crate::context::{Context, Outcome};
use crate::options::rtl::RtlOptions;
use crate::verdict::Subject;
use crate::verdict::election::{elect, refuse_traces};
use crate::verdict::ring::drive;
use crate::verdict::traces::Traces;

/// Several times the bitstream of the largest iCE40.
const MAX_BITSTREAM_BYTES: u64 = 1 << 20;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let reason = "cannot be used with `--level bitstream`, which runs what `build` makes";
    args.hardware.refuse_name_and_style(reason)?;
    context.refuse::<RtlOptions>(reason)?;
    if args.board.choice.has_node() {
        ensure!(args.election.deadline.is_none(), "`--deadline` {reason}");
        return network::run(args, context);
    }
    context.refuse::<ElectionOptions>(reason)?;
    // Nothing is lost between pins that are simulated, so only the design can be at fault.
    validate(args, context).or_else(|error| match error.downcast_ref() {
        Some(cause @ MonitorError::Faulty(_)) => {
            let json = json!({ "verdict": "fail", "mismatch": null, "cause": cause.to_string() });
            context.print(&json, format_args!("fail: {cause}"))?;
            Ok(Outcome::Failed)
        }
        _ => Err(error),
    })
}

fn validate(args: &Args, context: &Context) -> Result<Outcome> {
    if args.run.is_ring(&args.design)? {
        args.hardware.for_ring()?;
        let scenario = args.ring_run.scenario(&args.design, &args.run)?;
        let traces = Traces::open(&args.run, &args.ring_run, &scenario)?;
        let (monitor, subject) = connect(args, Contents::Ring(scenario.ring.clone()))?;
        let mut board = RingBoard::new(monitor, &scenario.ring)?;
        return drive(&mut board, &scenario, traces, &args.run, subject, context);
    }
    refuse_traces(&args.run)?;
    let scenario = election::scenario(args)?;
    let (monitor, subject) =
        connect(args, Contents::Election(crate::options::board::election(&scenario, &args.run)?))?;
    elect(monitor, &scenario, &args.run, subject, context)
}

/// Builds or reads the bitstream, and gives it to a simulated chip.
fn configure(args: &Args, assembly: &Assembly, file: Option<&Path>) -> Result<Configured> {
    ensure!(
        assembly.baud().is_some(),
        "`--level bitstream` reaches the design through its monitor, so leave out `--no-monitor`"
    );
    let bitstream = match file {
        Some(path) => files::read(path, MAX_BITSTREAM_BYTES)?,
        None => flow::build(assembly, args.board.placement.placement_seed)?.bitstream,
    };
    let configured = Configured::new(&bitstream, assembly).and_then(|it| it.power_on().map(|_| it));
    configured.with_context(|| {
        format!("cannot run the bitstream as one for the {}", assembly.board().name)
    })
}

/// Raises the monitor of a simulated chip that holds `contents`.
fn connect(args: &Args, contents: Contents) -> Result<(Monitor, Subject)> {
    let assembly = args.board.choice.assemble(contents)?;
    let chip = configure(args, &assembly, args.board.bitstreams(1)?[0])?.power_on()?;
    let board = assembly.board();
    let subject = Subject {
        text: format!("the bitstream for the {}, unpacked and driven through its pins", board.name),
        json: json!({ "level": "bitstream", "board": board.name }),
    };
    Ok((Monitor::connect(chip)?, subject))
}
