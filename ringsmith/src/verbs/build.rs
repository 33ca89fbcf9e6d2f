//! The `build` verb.

use std::fs;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use itertools::Itertools;
use ringsmith_fpga::board::{Assembly, Board, ClockSource, Contact, Pins, Wire, wiring};
use ringsmith_fpga::flow::{self, Build};
use ringsmith_hdl::board::Role;
use ringsmith_sim::files::{IoContext, OutputFolder};
use ringsmith_sim::table::Table;
use ringsmith_sim::terminal;
use ringsmith_testbench::tools::Tool;
use serde_json::{Map, Value, json};

use crate::context::{Context, Outcome};
use crate::options::board::{AssemblyOptions, PlacementOptions};

/// Make a bitstream for a board, and load it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith build three-bit -n 8 --board icestick -o build --flash
  ringsmith build stages -n 5 --node 2 --board icebreaker -o build
  ringsmith build stages --ids 5,2,9 --pins my.pcf --device up5k --package sg48 --clock-mhz 16 -o build")]
pub struct Args {
    /// The folder for board.bin, and the board.v, board.pcf and board.asc that it was made from
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Load the bitstream onto the board with iceprog
    #[arg(long)]
    flash: bool,

    #[command(flatten)]
    assembly: AssemblyOptions,
    #[command(flatten)]
    placement: PlacementOptions,
}

const WIRING_ADVICE: &str = "Each entry is a header's pin and, in brackets, the FPGA's. Join the \
    grounds first, and never the boards' 3.3 V. Nothing here has run on silicon: check the pins \
    against your board's manual.";

const BITSTREAM: &str = "board.bin";

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let assembly = args.assembly.assembly(context)?;
    if args.flash {
        Tool::Iceprog.path()?;
    }
    let folder = &args.output;
    let build = build_into(folder, &assembly, args.placement.placement_seed)?;
    let (bitstream, board) = (folder.join(BITSTREAM), assembly.board());
    if args.flash {
        flow::flash(&bitstream, board)
            .with_context(|| format!("{} was built, but not loaded", bitstream.display()))?;
    }

    let (json, text) =
        (json(&assembly, &build, &bitstream, args), summary(&assembly, &build, &bitstream, args));
    match assembly.contents().index() {
        None => context.print(&json, text)?,
        Some(index) => print_with_wiring(&assembly, index, json, &text, context)?,
    }
    Ok(Outcome::Passed)
}

fn fmax_mhz(build: &Build) -> Option<f64> {
    build.placement.fmax_mhz.map(|mhz| (mhz * 100.0).round() / 100.0)
}

fn json(assembly: &Assembly, build: &Build, bitstream: &Path, args: &Args) -> Value {
    let (board, usage) = (assembly.board(), build.placement.usage);
    let used = board.pins.used().collect_vec();
    let unused_leds = board.pins.unused_leds().map(|pin| &pin.name).collect_vec();
    let pins: Map<_, _> = (used.iter())
        .map(|(role, pin)| (role.to_string(), json!({ "name": pin.name, "pin": pin.location })))
        .collect();
    json!({
        "bitstream": bitstream.to_string_lossy(),
        "board": board.name,
        "n": assembly.contents().n(),
        "logic_cells": usage.logic_cells,
        "flip_flops": usage.flip_flops,
        "brams": usage.brams,
        "fmax_mhz": fmax_mhz(build),
        "baud": assembly.baud(),
        "pins": pins,
        "unused_leds": unused_leds,
        "flashed": args.flash,
    })
}

fn summary(assembly: &Assembly, build: &Build, bitstream: &Path, args: &Args) -> String {
    let (board, usage) = (assembly.board(), build.placement.usage);
    let (chip, unused_leds) = (board.chip, board.pins.unused_leds().collect_vec());
    let fmax = fmax_mhz(build).map_or("no limit".into(), |mhz| format!("{mhz} MHz"));
    let monitor = assembly.baud().map_or("none".into(), |baud| format!("{baud} baud"));
    let clock = match board.clock_source {
        ClockSource::Pin => format!("a clock of {} MHz", board.clock_mhz()),
        ClockSource::Internal => format!("its own oscillator at {} MHz", board.clock_mhz()),
    };
    let mut lines = vec![
        format!("{} on the {} ({chip})", assembly.contents(), board.name),
        format!("  logic cells  {} of {}", usage.logic_cells, chip.logic_cells),
        format!("  flip-flops   {}", usage.flip_flops),
        format!("  block RAMs   {} of {}", usage.brams, chip.brams),
        format!("  Fmax         {fmax}, for {clock}"),
        format!("  monitor      {monitor}"),
        format!("  pins         {}", describe(&board.pins)),
    ];
    if !unused_leds.is_empty() {
        let names = unused_leds.iter().map(|pin| pin.name.escape_debug()).join(", ");
        lines.push(format!("  not used     {names}; `--pin ledK=NAME` adds an LED"));
    }
    let loaded =
        if args.flash { format!(", loaded\n\n{}", flow::DETACHED_PORT) } else { String::new() };
    lines.push(format!("  bitstream    {}{loaded}", bitstream.display()));
    lines.join("\n")
}

/// The table is as wide as it needs, and only the text around it is wrapped.
fn print_with_wiring(
    assembly: &Assembly,
    index: usize,
    mut json: Value,
    summary: &str,
    context: &Context,
) -> Result<()> {
    let (wires, table) = wiring_table(assembly, index);
    (json["node"], json["wiring"]) = (index.into(), json!(wires));
    let (summary, advice) = (terminal::wrap(summary), terminal::wrap(WIRING_ADVICE));
    context.print_verbatim(&json, format!("{}\n\n{table}\n{advice}", summary.trim_end()))
}

/// Such as "clk 35, led0 41 (led_r)". The links have a table of their own.
fn describe(pins: &Pins) -> String {
    let own = pins.used().filter(|(role, _)| !matches!(role, Role::LinkIn(_) | Role::LinkOut(_)));
    let mut each = own.map(|(role, pin)| {
        let port = pins.port(role).expect("it is used");
        let is_renamed = !pin.name.eq_ignore_ascii_case(&port);
        let name = is_renamed.then(|| format!(" ({})", pin.name.escape_debug()));
        format!("{port} {}{}", pin.location, name.unwrap_or_default())
    });
    each.join(", ")
}

/// The node's wires on every built-in board, since its neighbours may be any, and on the user's own.
fn wiring_table(assembly: &Assembly, index: usize) -> (Vec<Wire>, Table) {
    let boards = Board::all().chain([assembly.board().clone()]);
    let boards = boards.unique_by(|board| board.name.clone()).collect_vec();
    let contents = assembly.contents();
    let wires = wiring(contents.cable(), index, contents.n(), &boards);
    let names = boards.iter().map(|board| &*board.name);
    let mut table = Table::new(["wire", "way", "joins"].into_iter().chain(names)).all_left();
    for Wire { wire, direction, to_node, to_wire, contacts } in &wires {
        let places =
            boards.iter().map(|board| match contacts.iter().find(|it| it.board == board.name) {
                Some(Contact { header, pin: Some(pin), .. }) => format!("{header} ({pin})"),
                Some(Contact { header, .. }) => header.clone(),
                None => "any".into(),
            });
        let joins = format!("node {to_node} {to_wire}");
        table.row([wire.clone(), direction.to_string(), joins].into_iter().chain(places));
    }
    (wires, table)
}

fn build_into(folder: &Path, assembly: &Assembly, seed: u16) -> Result<Build> {
    let names = ["board.v", "board.pcf", "board.asc", BITSTREAM];
    let folder = OutputFolder::open(folder, names)?;
    let build = flow::build(assembly, seed)?;
    let asc = build.placement.asc_path();
    let routed = fs::read(&asc).cannot("read", &asc)?;
    let (verilog, pins) = (assembly.text()?, assembly.board().pins.to_pcf());
    let contents = [verilog.as_bytes(), pins.as_bytes(), &routed, &build.bitstream];
    folder.write(names.into_iter().zip(contents))?;
    Ok(build)
}
