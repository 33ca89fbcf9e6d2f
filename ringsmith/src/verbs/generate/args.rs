//! The options of `gen`.

use std::num::NonZeroU32;
use std::path::PathBuf;

use ringsmith_fpga::board::Board;
use ringsmith_sim::typed;

use crate::options::board::{SerialOptions, hertz};
use crate::options::design::DesignOptions;
use crate::options::hardware::HardwareOptions;
use crate::options::values::{List, list, positive};

/// Write a design as Verilog
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ringsmith gen three-bit -n 11 --arbiter --name bus_arbiter -o bus_arbiter.v"
)]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    #[command(flatten)]
    pub hardware: HardwareOptions,
    /// Write to this file in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub election: ElectionOptions,
    #[command(flatten)]
    pub board: WholeBoardOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Election")]
pub struct ElectionOptions {
    /// IDs that the ring must suit. They set N and the ID width; the IDs themselves are inputs
    #[arg(long, value_name = "LIST", value_parser = list::<u32>)]
    pub ids: Option<List<u32>>,

    /// Clocks after which a node that is awake but not done raises `error` [default: grows with N]
    #[arg(long, value_name = "CLOCKS", value_parser = positive)]
    pub deadline: Option<NonZeroU32>,

    /// Print the protocol's machine code in place of the Verilog
    #[arg(long)]
    pub listing: bool,
}

/// With these, `gen` writes the design that `build` would, for any FPGA's tools.
#[derive(clap::Args)]
#[group(id = "whole_board")]
#[command(next_help_heading = "Board")]
pub struct WholeBoardOptions {
    /// Write the whole design for this built-in board: demonstration, monitor and all
    #[arg(long, value_name = "B", value_parser = Board::named)]
    #[arg(conflicts_with_all = ["clock_mhz", "leds", "button", "active_low"])]
    pub board: Option<Board>,

    /// Write the whole design for a board of any make that has this clock, in MHz
    #[arg(long, visible_alias = "clock", value_name = "F", value_parser = hertz)]
    pub clock_mhz: Option<u32>,

    /// Its number of LEDs
    #[arg(long, value_name = "L", value_parser = typed::number::<usize>, default_value = "8")]
    pub leds: usize,

    /// It has a button
    #[arg(long)]
    pub button: bool,

    /// Its LEDs and its button are active low
    #[arg(long)]
    pub active_low: bool,

    /// Only this cell of multi-clock, or node of an election, with its links as ports
    #[arg(long, value_name = "I", value_parser = typed::number::<usize>)]
    pub node: Option<usize>,

    #[command(flatten)]
    pub serial: SerialOptions,
}
