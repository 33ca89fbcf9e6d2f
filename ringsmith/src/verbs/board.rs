//! The `board` verb.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use ringsmith_fpga::board::DEFAULT_BAUD;
use ringsmith_fpga::virtual_board::{Terminal, VirtualBoard};
use ringsmith_sim::progress;
use serde_json::json;

use crate::context::{Context, Outcome};
use crate::options::board::AssemblyOptions;
use crate::options::values::seconds;
use crate::output;

/// Run a board design under Verilator, behind a pseudo-terminal for `monitor`
///
/// It prints the terminal's path first, and then the LEDs as they change. Enter presses the
/// board's button, if it has one. Ctrl-C switches it off.
#[derive(clap::Args)]
#[command(after_help = "Example:
  ringsmith board three-bit -n 8 --board icestick")]
pub struct Args {
    /// Switch off after this much of the board's own time
    #[arg(long, value_name = "T", value_parser = seconds)]
    seconds: Option<Duration>,

    #[command(flatten)]
    assembly: AssemblyOptions,
}

/// How often the LEDs are looked at, and how long a press lasts.
const GLANCE: Duration = Duration::from_millis(40);
const LINES_HELD: usize = 64;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let assembly = args.assembly.assembly(context)?;
    let board = VirtualBoard::from_rtl(&assembly)?;
    let mut terminal = Terminal::open(board, assembly.baud().unwrap_or(DEFAULT_BAUD))?;
    let port = terminal.path().to_string_lossy().into_owned();
    context.print(&json!({ "port": port, "baud": assembly.baud() }), &port)?;

    let (lines, printer) = led_printer();
    let presses = presses();
    let (mut time, mut next_glance, mut shown) = (Duration::ZERO, Duration::ZERO, Vec::new());
    while args.seconds.is_none_or(|end| time < end) && !progress::interrupted() {
        time += terminal.advance()?;
        if time < next_glance {
            continue;
        }
        next_glance += GLANCE;
        terminal.board().press(presses.try_recv().is_ok());
        let leds = terminal.board().leds();
        if leds != shown && !context.json {
            let lamps = leds.iter().map(|&lit| if lit { '*' } else { '.' }).join(" ");
            // A reader that has stopped reading must not stop the board.
            let _ = lines.try_send(format!("{:8.2} s  {lamps}", time.as_secs_f64()));
            shown = leds;
        }
    }
    drop(lines);
    if !progress::interrupted() {
        let _ = printer.join();
    }
    Ok(Outcome::Passed)
}

/// Prints each line, on a terminal over the one before.
fn led_printer() -> (SyncSender<String>, JoinHandle<io::Result<()>>) {
    let (sender, lines) = mpsc::sync_channel(LINES_HELD);
    let printer = thread::spawn(move || {
        let (mut out, in_place) = (output::stdout(), io::stdout().is_terminal());
        for line in lines {
            write!(out, "{line}{}", if in_place { '\r' } else { '\n' })?;
            out.flush()?;
        }
        if in_place { writeln!(out) } else { Ok(()) }
    });
    (sender, printer)
}

/// One message for each line of input. A job in the background would be stopped for reading.
fn presses() -> Receiver<()> {
    let (sender, presses) = mpsc::sync_channel(0);
    if io::stdin().is_terminal() && Terminal::may_read_keyboard() {
        thread::spawn(move || {
            io::stdin().lines().map_while(Result::ok).try_for_each(|_| sender.send(()))
        });
    }
    presses
}
