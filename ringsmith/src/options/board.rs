//! Which board, and what goes onto it.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use itertools::Itertools;
use ringsmith_fpga::board::{
    Assembly, Board, CLOCK_HZ, ClockSource, Contents, DEFAULT_BAUD, Election, PinChoice, Serial,
};
use ringsmith_fpga::flow;
use ringsmith_sim::{election, ring, typed};

use super::additions::AdditionOptions;
use super::design::DesignOptions;
use super::election_run::ElectionRun;
use super::run::RunOptions;
use super::values::baud;
use crate::context::Context;
use crate::output;

/// A built-in board or the user's own, and its serial line.
#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct BoardChoice {
    /// A board, as named by `ringsmith list`; with `--node all`, a list to take in turn
    #[arg(long, value_name = "B", conflicts_with = "pins")]
    board: Option<String>,

    /// Your own board's pin file, which names clk, led0, led1, ..., rx, tx and button
    #[arg(long, visible_alias = "pcf", value_name = "FILE")]
    #[arg(requires_all = ["device", "package", "clock_mhz"])]
    pins: Option<PathBuf>,

    /// The pin file's name for one of those, or for a link's wire: led0=LED_R. Repeatable
    #[arg(long, value_name = "ROLE=NAME", requires = "pins", conflicts_with = "board")]
    pin: Vec<PinChoice>,

    /// Its FPGA, such as hx1k or up5k
    #[arg(long, value_name = "D", requires = "pins", conflicts_with = "board")]
    device: Option<String>,

    /// Its FPGA's package, such as tq144 or sg48
    #[arg(long, value_name = "P", requires = "pins", conflicts_with = "board")]
    package: Option<String>,

    /// Its clock, in MHz
    #[arg(long, visible_alias = "clock", value_name = "F", value_parser = hertz)]
    #[arg(requires = "pins", conflicts_with = "board")]
    clock_mhz: Option<u32>,

    /// Only this cell of multi-clock, or node of an election, with its links on pins; `cosim` takes `all`
    #[arg(long, value_name = "I", value_parser = node)]
    node: Option<NodeChoice>,

    /// Take the clock from the oscillator inside a UP5K: 48, 24, 12 or 6 MHz
    #[arg(long, visible_alias = "internal-clock")]
    oscillator: bool,

    #[command(flatten)]
    serial: SerialOptions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeChoice {
    One(usize),
    All,
}

fn node(text: &str) -> Result<NodeChoice> {
    if text.trim().eq_ignore_ascii_case("all") {
        return Ok(NodeChoice::All);
    }
    Ok(NodeChoice::One(typed::number(text)?))
}

/// The monitor's line.
#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct SerialOptions {
    /// The monitor's baud rate [default: 1000000]
    #[arg(long, value_name = "RATE", value_parser = baud, conflicts_with = "no_monitor")]
    baud: Option<u32>,

    /// Leave out the serial monitor
    #[arg(long)]
    no_monitor: bool,
}

/// Reads `12`, `12.5` or `12 MHz`.
pub fn hertz(text: &str) -> Result<u32> {
    let number = text.trim().to_lowercase();
    let mhz: f64 = (number.trim_end_matches("mhz").trim().parse().ok())
        .context("write the clock in MHz, such as 12 or 12.5")?;
    let hertz = (mhz * 1e6).round() as u32;
    ensure!(CLOCK_HZ.contains(&hertz), "the clock is in MHz, from 0.001 to 500");
    Ok(hertz)
}

impl SerialOptions {
    pub fn serial(&self) -> Serial {
        if self.no_monitor {
            Serial::Unused
        } else {
            Serial::Monitor(self.baud.unwrap_or(DEFAULT_BAUD))
        }
    }
}

impl BoardChoice {
    /// Whether `--node` was given.
    pub fn has_node(&self) -> bool {
        self.node.is_some()
    }

    /// `contents`, or the node of it that was chosen, on the chosen board.
    pub fn assemble(&self, contents: Contents) -> Result<Assembly> {
        let contents = match self.node {
            None => contents,
            Some(NodeChoice::One(index)) => contents.node(index)?,
            Some(NodeChoice::All) => {
                bail!("`--node all` is for `cosim`; name one, as in `--node 0`")
            }
        };
        let Ok(board) = self.boards()?.into_iter().exactly_one() else {
            bail!("name one board; several are for `cosim --node all`")
        };
        Ok(self.assemble_all([(contents, board)])?.remove(0))
    }

    /// Each node of `contents` on a board of its own.
    pub fn assemble_each(&self, contents: &Contents) -> Result<Vec<Assembly>> {
        ensure!(
            self.node == Some(NodeChoice::All),
            "a node needs its neighbours; use `--node all`"
        );
        let nodes: Vec<Contents> =
            (0..contents.n()).map(|index| contents.node(index)).try_collect()?;
        self.assemble_all(nodes.into_iter().zip(self.boards()?.into_iter().cycle()))
    }

    fn assemble_all(
        &self,
        pairs: impl IntoIterator<Item = (Contents, Board)>,
    ) -> Result<Vec<Assembly>> {
        let assemble = |(contents, mut board): (Contents, Board)| {
            if self.oscillator {
                board.clock_source = ClockSource::Internal;
            }
            Assembly::new(contents, board, self.serial.serial())
        };
        let assemblies: Vec<Assembly> = pairs.into_iter().map(assemble).try_collect()?;
        for warning in assemblies.iter().flat_map(Assembly::warnings).unique() {
            output::note(format_args!("warning: {warning}"));
        }
        Ok(assemblies)
    }

    /// At least one.
    fn boards(&self) -> Result<Vec<Board>> {
        Ok(match (&self.board, &self.pins, &self.device, &self.package, self.clock_mhz) {
            (Some(names), ..) => names.split(',').map(Board::named).try_collect()?,
            (_, Some(pins), Some(device), Some(package), Some(clock_hz)) => {
                vec![Board::from_pin_file(pins, &self.pin, device, package, clock_hz)?]
            }
            _ => bail!("name a board, as in `--board icestick`, or give your own with `--pins`"),
        })
    }
}

/// How the design is placed.
#[derive(clap::Args)]
#[command(next_help_heading = "Board")]
pub struct PlacementOptions {
    /// Seed of the placer; another may give a faster design
    #[arg(long, value_name = "S", value_parser = typed::number::<u16>)]
    #[arg(default_value_t = flow::DEFAULT_SEED)]
    pub placement_seed: u16,
}

/// The board of `cosim --level bitstream`.
#[derive(clap::Args)]
pub struct BoardOptions {
    #[command(flatten)]
    pub choice: BoardChoice,
    #[command(flatten)]
    pub placement: PlacementOptions,

    /// Run this .bin file, and do not build one; with `--node all`, give one for each node
    #[arg(long, value_name = "FILE", conflicts_with = "placement_seed", help_heading = "Board")]
    bitstream: Vec<PathBuf>,

    /// With `--node all`: how many reboots and pulled cables [default: each board and cable once]
    #[arg(long, value_name = "K", value_parser = typed::number::<usize>, requires = "node")]
    #[arg(help_heading = "Board")]
    pub troubles: Option<usize>,
}

impl BoardOptions {
    /// The file to run on each of `boards`, unless its bitstream is to be built.
    pub fn bitstreams(&self, boards: usize) -> Result<Vec<Option<&Path>>> {
        match self.bitstream.len() {
            0 => Ok(vec![None; boards]),
            given if given == boards => Ok(self.bitstream.iter().map(|it| Some(&**it)).collect()),
            given => bail!("give `--bitstream` once for each board: {boards} times, not {given}"),
        }
    }
}

/// A design and the board that holds it.
#[derive(clap::Args)]
pub struct AssemblyOptions {
    #[command(flatten)]
    design: DesignOptions,
    /// In place of DESIGN: the design that a saved scenario runs
    #[arg(long, value_name = "FILE", conflicts_with_all = ["design", "sizes", "states", "rules"])]
    #[arg(conflicts_with_all = AdditionOptions::IDS)]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    election: ElectionOnBoard,
    #[command(flatten)]
    board: BoardChoice,
}

/// The election that a board holds at power-on.
#[derive(clap::Args)]
struct ElectionOnBoard {
    #[command(flatten)]
    run: ElectionRun,

    /// Width of the IDs, 8 or 16 [default: the smaller that fits]
    #[arg(long, value_name = "B", value_parser = typed::number::<u32>)]
    id_bits: Option<u32>,

    /// Seed of the order of IDs [default: 1]
    #[arg(long, value_name = "S", value_parser = typed::number::<u64>)]
    seed: Option<u64>,
}

impl AssemblyOptions {
    pub fn assembly(&self, context: &Context) -> Result<Assembly> {
        let run = RunOptions::unrecorded(self.election.seed, self.scenario.clone());
        let contents = if run.is_ring(&self.design)? {
            context.refuse::<ElectionOnBoard>("is for the election that a board starts with")?;
            Contents::Ring(match run.stored::<ring::Scenario>()? {
                Some(scenario) => scenario.ring,
                None => self.design.ring()?,
            })
        } else {
            let mut scenario = self.election.run.scenario(&self.design, &run)?;
            scenario.id_bits = self.election.id_bits.or(scenario.id_bits);
            Contents::Election(election(&scenario, &run)?)
        };
        self.board.assemble(contents)
    }
}

/// The nodes for a scenario. A saved one may have had other timing, which changes no verdict.
pub fn election(scenario: &election::Scenario, run: &RunOptions) -> Result<Election> {
    ensure!(
        run.scenario.is_some() || (!scenario.reorder && scenario.slow_link.is_none()),
        "a board's links keep their order and speed; `--reorder` and `--slow-link` are for `sim`"
    );
    Ok(Election::of(scenario)?)
}
