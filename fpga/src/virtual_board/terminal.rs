//! A pseudo-terminal that stands for a board's USB serial port.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use ringsmith_sim::files::{FileError, IoContext};
use ringsmith_testbench::tools::ToolError;
use serial2::SerialPort;

use super::VirtualBoard;

/// Bytes cross between the terminal and the board this often, in the board's time, as over USB.
const SLICES_PER_SECOND: u32 = 1000;
/// What the serial chip holds for the board. The terminal holds the rest back.
const CHIP_BUFFER_BYTES: usize = 4096;
/// A board that has fallen further behind the wall clock does not hurry to catch up.
const MAX_LAG: Duration = Duration::from_millis(20);

/// A virtual board behind a new pseudo-terminal.
///
/// The serial chip runs at whatever baud rate the host sets on the terminal. The board never runs
/// faster than a real one, and slower if Verilator cannot keep up.
pub struct Terminal {
    board: VirtualBoard,
    master: SerialPort,
    /// Held open, so that the terminal outlives each host.
    _slave: SerialPort,
    path: PathBuf,
    due: Instant,
}

impl Terminal {
    /// Makes the pseudo-terminal, which starts at `baud`.
    pub fn open(board: VirtualBoard, baud: u32) -> Result<Self, FileError> {
        let open = || -> io::Result<Self> {
            let (mut master, slave) = SerialPort::pair()?;
            let mut settings = slave.get_configuration()?;
            settings.set_raw();
            settings.set_baud_rate(baud)?;
            slave.set_configuration(&settings)?;
            master.set_read_timeout(Duration::ZERO)?;
            master.set_write_timeout(Duration::ZERO)?;
            let path = nix::unistd::ttyname(&slave)?;
            Ok(Self { board, master, _slave: slave, path, due: Instant::now() })
        };
        open().cannot("make", "a pseudo-terminal")
    }

    /// Whether standard input can be read without the shell stopping this process for it.
    pub fn may_read_keyboard() -> bool {
        let foreground = nix::unistd::tcgetpgrp(io::stdin());
        !foreground.is_ok_and(|group| group != nix::unistd::getpgrp())
    }

    /// What to give `monitor --port`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The board, for its LEDs and its button.
    pub fn board(&mut self) -> &mut VirtualBoard {
        &mut self.board
    }

    /// Runs the board for about a millisecond of its time, and returns how long that was.
    pub fn advance(&mut self) -> Result<Duration, ToolError> {
        self.take_from_host().cannot("read", &self.path)?;
        let clock_hz = self.board.board.clock_hz;
        let clocks = clock_hz.div_ceil(SLICES_PER_SECOND);
        self.board.advance(clocks as usize)?;
        // As on a real port, what no host collects in time is lost.
        let incoming = std::mem::take(&mut self.board.uart.incoming);
        if !incoming.is_empty() {
            unless_idle(self.master.write(&incoming)).cannot("write", &self.path)?;
        }

        let slice = Duration::from_secs(clocks.into()) / clock_hz;
        let now = Instant::now();
        self.due = (self.due + slice).max(now - MAX_LAG);
        thread::sleep(self.due.saturating_duration_since(now));
        Ok(slice)
    }

    fn take_from_host(&mut self) -> io::Result<()> {
        let mut buffer = [0; CHIP_BUFFER_BYTES];
        let room = CHIP_BUFFER_BYTES - self.board.uart.outgoing.len();
        let count = unless_idle(self.master.read(&mut buffer[..room]))?;
        self.board.uart.outgoing.extend(&buffer[..count]);
        // A rate of 0 means hanging up.
        let baud = self.master.get_configuration()?.get_baud_rate()?;
        self.board.set_host_baud(baud.max(1));
        Ok(())
    }
}

fn unless_idle(transfer: io::Result<usize>) -> io::Result<usize> {
    use ErrorKind::{Interrupted, TimedOut, WouldBlock};
    match transfer {
        Err(cause) if matches!(cause.kind(), TimedOut | WouldBlock | Interrupted) => Ok(0),
        other => other,
    }
}
