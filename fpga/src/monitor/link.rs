//! Carrying commands over a line that may lose or damage bytes.
//!
//! Several requests are in flight at once, so that the board never waits for the host.

use std::collections::VecDeque;
use std::io;
use std::time::Instant;

use ringsmith_hdl::board::protocol::{DEMONSTRATE, MAX_PAYLOAD, QUEUE_BYTES};
use ringsmith_sim::progress;

use super::MonitorError;
use super::frame::{self, Command, PAYLOAD_OVERHEAD, REPLY_OVERHEAD};
use super::line::Line;

/// Four such payloads fit in the board's queue.
const FULL_PAYLOAD: usize = QUEUE_BYTES / 4;
/// Replies that have been asked for fit in the buffer of a terminal driver.
const REPLY_WINDOW: usize = 4000;
/// More than a board can still owe to earlier requests.
const MAX_STALE_BYTES: u64 = 3 * REPLY_WINDOW as u64;
/// Enough zeros to complete any frame that the board has begun to read.
const FLUSH: [u8; MAX_PAYLOAD + 5] = [0; MAX_PAYLOAD + 5];
/// Failures in a row, with nothing achieved between them, before the line is given up.
const MAX_FAILURES: u32 = 12;
/// Of those, the ones in which the board could not be raised at all.
const MAX_UNANSWERED: u32 = 3;
/// Frames that were shortened grow again about this often.
const FRAMES_TO_RELAX: u8 = 16;

/// What has crossed a line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Traffic {
    /// Bytes to the board.
    pub bytes_sent: u64,
    /// Bytes from the board.
    pub bytes_received: u64,
    /// Times that a lost or damaged frame made the host start again from the last good one.
    pub retries: u64,
}

/// A request that awaits its reply.
struct InFlight<'a> {
    sequence: u8,
    commands: &'a [Command],
    payload: usize,
    reply: usize,
}

pub(super) struct Link {
    line: Box<dyn Line>,
    sequence: u8,
    received: VecDeque<u8>,
    /// Whether the next bytes from the board will answer the next request.
    in_step: bool,
    failures: u32,
    /// Frames are shorter by this power of two, since on a noisy line long ones never arrive.
    caution: u32,
    traffic: Traffic,
}

impl Link {
    pub fn new(line: Box<dyn Line>) -> Self {
        Self {
            line,
            sequence: 0,
            received: VecDeque::new(),
            in_step: false,
            failures: 0,
            caution: 0,
            traffic: Traffic::default(),
        }
    }

    pub fn name(&self) -> String {
        self.line.name()
    }

    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Runs `commands`, and returns what each has read.
    ///
    /// After a lost frame the list is short, and any of the remaining commands may have run. The
    /// caller then repairs the board's state and goes on; [`Link::made_progress`] lets it do so
    /// for as long as that gets somewhere.
    pub fn exchange(&mut self, commands: &[Command]) -> Result<Vec<Vec<u8>>, MonitorError> {
        if self.failures >= MAX_FAILURES {
            return Err(MonitorError::Noisy(self.name()));
        }
        if !self.in_step {
            self.synchronize()?;
        }
        let mut replies = Vec::with_capacity(commands.len());
        let mut in_flight = VecDeque::new();
        let mut unsent = commands;
        loop {
            while let Some(request) = self.next_request(unsent, &in_flight) {
                self.send(&frame::request(request.sequence, request.commands))?;
                unsent = &unsent[request.commands.len()..];
                in_flight.push_back(request);
            }
            let Some(oldest) = in_flight.pop_front() else {
                return Ok(replies);
            };
            let Some(data) = self.await_reply(&oldest)? else {
                self.in_step = false;
                self.blame_the_design()?;
                self.failures += 1;
                self.caution = (self.caution + 1).min(FULL_PAYLOAD.ilog2());
                self.traffic.retries += 1;
                return Ok(replies);
            };
            let mut data = data.into_iter();
            replies.extend(
                oldest.commands.iter().map(|command| data.by_ref().take(command.reads).collect()),
            );
            if oldest.sequence.is_multiple_of(FRAMES_TO_RELAX) {
                self.caution = self.caution.saturating_sub(1);
            }
        }
    }

    /// Runs a command that does no harm when repeated until it has been answered.
    pub fn insist(&mut self, command: Command) -> Result<Vec<u8>, MonitorError> {
        loop {
            if let Some(reply) = self.exchange(std::slice::from_ref(&command))?.pop() {
                self.made_progress();
                return Ok(reply);
            }
        }
    }

    /// Forgives the failures so far.
    pub fn made_progress(&mut self) {
        self.failures = 0;
    }

    /// As many of `unsent` as make a frame, if the board and the host have room for it.
    fn next_request<'a>(
        &mut self,
        unsent: &'a [Command],
        in_flight: &VecDeque<InFlight>,
    ) -> Option<InFlight<'a>> {
        let (mut count, mut payload, mut reply) = (0, PAYLOAD_OVERHEAD, REPLY_OVERHEAD);
        for command in unsent {
            let full = payload + command.bytes.len() > FULL_PAYLOAD >> self.caution
                || reply + command.reads > (REPLY_WINDOW / 4) >> self.caution;
            if full && count > 0 {
                break;
            }
            count += 1;
            payload += command.bytes.len();
            reply += command.reads;
        }
        let queued: usize = in_flight.iter().map(|request| request.payload).sum();
        let awaited: usize = in_flight.iter().map(|request| request.reply).sum();
        let room = queued + payload <= QUEUE_BYTES && awaited + reply <= REPLY_WINDOW;
        (count > 0 && room).then(|| InFlight {
            sequence: self.next_sequence(),
            commands: &unsent[..count],
            payload,
            reply,
        })
    }

    fn next_sequence(&mut self) -> u8 {
        self.sequence = self.sequence.wrapping_add(1);
        self.sequence
    }

    fn await_reply(&mut self, request: &InFlight) -> Result<Option<Vec<u8>>, MonitorError> {
        while self.received.len() < request.reply {
            if !self.receive()? {
                return Ok(None);
            }
        }
        let reply: Vec<u8> = self.received.drain(..request.reply).collect();
        Ok(frame::reply_data(request.sequence, &reply).map(<[u8]>::to_vec))
    }

    /// Sends an empty request, and discards all that comes before its reply.
    fn synchronize(&mut self) -> Result<(), MonitorError> {
        let heard_before = self.traffic.bytes_received;
        for _ in 0..MAX_UNANSWERED {
            let sequence = self.next_sequence();
            self.received.clear();
            self.send(&FLUSH)?;
            self.send(&frame::request(sequence, &[]))?;
            let (start, enough) = (Instant::now(), self.traffic.bytes_received + MAX_STALE_BYTES);
            while self.line.patience().is_none_or(|patience| start.elapsed() < patience)
                && self.traffic.bytes_received < enough
                && self.receive()?
            {
                let stream = self.received.make_contiguous();
                let is_reply = |window| frame::reply_data(sequence, window).is_some();
                if let Some(at) = stream.windows(REPLY_OVERHEAD).position(is_reply) {
                    self.received.drain(..at + REPLY_OVERHEAD);
                    self.in_step = true;
                    return Ok(());
                }
                self.received.drain(..self.received.len().saturating_sub(REPLY_OVERHEAD));
            }
            self.blame_the_design()?;
        }
        Err(if self.traffic.bytes_received == heard_before {
            MonitorError::Silent(self.name())
        } else {
            MonitorError::Garbled(self.name())
        })
    }

    /// Retrying on a line that loses nothing would only hide a fault in the monitor.
    fn blame_the_design(&self) -> Result<(), MonitorError> {
        self.line.patience().map(drop).ok_or_else(|| MonitorError::Faulty(self.name()))
    }

    fn send(&mut self, bytes: &[u8]) -> Result<(), MonitorError> {
        self.traffic.bytes_sent += bytes.len() as u64;
        self.line.send(bytes).map_err(|cause| self.lost(cause))
    }

    /// Whether anything came.
    fn receive(&mut self) -> Result<bool, MonitorError> {
        let mut buffer = [0; REPLY_WINDOW];
        let count = self.line.receive(&mut buffer).map_err(|cause| self.lost(cause))?;
        // While the board answers, Ctrl-C is left to the caller, which can finish its files.
        if count == 0 && progress::interrupted() {
            return Err(MonitorError::Interrupted);
        }
        self.received.extend(&buffer[..count]);
        self.traffic.bytes_received += count as u64;
        Ok(count > 0)
    }

    fn lost(&self, cause: io::Error) -> MonitorError {
        match cause.kind() {
            io::ErrorKind::TimedOut => MonitorError::Silent(self.name()),
            _ => MonitorError::Lost { line: self.name(), cause },
        }
    }
}

/// Hands the board back to its demonstration.
impl Drop for Link {
    fn drop(&mut self) {
        if self.in_step {
            let farewell = Command { bytes: vec![DEMONSTRATE], reads: 0 };
            let request = frame::request(self.next_sequence(), &[farewell]);
            // If this is lost, the ring merely stays as the host left it.
            let _ = self.line.send(&request);
        }
    }
}
