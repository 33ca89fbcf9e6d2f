//! The byte stream between host and board.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serial2::SerialPort;

use super::MonitorError;

/// Anything that carries bytes to a board's `rx` pin and from its `tx` pin.
pub trait Line {
    /// Sends all of `bytes`.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Waits for some bytes, and returns how many came. None means that the board is silent.
    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize>;

    /// How long to look for an answer on a line that carries something else.
    ///
    /// A simulated line has `None`: it loses nothing, so a missing answer is the design's fault.
    fn patience(&self) -> Option<Duration>;

    /// What messages call this line.
    fn name(&self) -> String;
}

/// A serial port, held exclusively.
#[derive(Debug)]
pub struct SerialLine {
    port: SerialPort,
    path: PathBuf,
    timeout: Duration,
    _lock: File,
}

/// A board is silent while it reads the zeros that close a broken frame, and a request.
const LONGEST_SILENCE_BITS: u32 = 10 * 600;

impl SerialLine {
    /// Opens `path` at `baud`. The board counts as silent after `timeout` without a byte.
    pub fn open(path: &Path, baud: u32, timeout: Duration) -> Result<Self, MonitorError> {
        let unopened = |cause: io::Error| match cause.kind() {
            ErrorKind::ResourceBusy => MonitorError::Busy(path.into()),
            _ => MonitorError::Open { path: path.into(), cause },
        };
        // The settings stay as they are until the lock is ours, so as not to disturb its holder.
        let mut port = SerialPort::open(path, serial2::KeepSettings).map_err(unopened)?;
        let lock = File::from(port.as_fd().try_clone_to_owned().map_err(unopened)?);
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::WouldBlock => MonitorError::Busy(path.into()),
            TryLockError::Error(cause) => unopened(cause),
        })?;
        let timeout = timeout + Duration::from_secs(LONGEST_SILENCE_BITS.into()) / baud.max(1);
        configure(&mut port, baud, timeout).map_err(unopened)?;
        Ok(Self { port, path: path.into(), timeout, _lock: lock })
    }
}

fn configure(port: &mut SerialPort, baud: u32, timeout: Duration) -> io::Result<()> {
    // Changing the settings waits for pending output, which a stuck port never delivers.
    port.discard_buffers()?;
    let mut settings = port.get_configuration()?;
    settings.set_raw();
    settings.set_baud_rate(baud)?;
    port.set_configuration(&settings)?;
    port.set_read_timeout(timeout)?;
    port.set_write_timeout(timeout)
}

impl Line for SerialLine {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.port.write_all(bytes)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            return match self.port.read(buffer) {
                Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
                Err(cause) if cause.kind() == ErrorKind::TimedOut => Ok(0),
                // A signal came, or another program took the bytes first.
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) =>
                {
                    continue;
                }
                other => other,
            };
        }
    }

    fn patience(&self) -> Option<Duration> {
        Some(2 * self.timeout)
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }
}
