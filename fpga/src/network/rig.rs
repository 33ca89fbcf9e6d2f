//! The boards, their clocks and the cables between them.

use rand::Rng;
use ringsmith_hdl::board::protocol::RUN;
use ringsmith_hdl::board::{Conductor, Role};
use ringsmith_sim::progress;
use ringsmith_testbench::tools::ToolError;

use super::{Halt, TrialError};
use crate::monitor::frame::{self, Command, REPLY_OVERHEAD};
use crate::monitor::{Monitor, MonitorError};
use crate::virtual_board::{Configured, VirtualBoard};

/// The period of the fastest clock, in the rig's own units of time.
const FASTEST_PERIOD: u64 = 1 << 16;
/// Even equal crystals drift apart. This is more than they do, so that every phase comes round.
const MOST_DRIFT: u64 = FASTEST_PERIOD / 500;
/// Far more bytes' time than any request and its reply take.
const PATIENCE_BYTES: u64 = 200;

/// One thing that a hand does to the rig.
#[derive(Debug, Clone, Copy)]
pub(super) enum Action {
    PowerOn(usize),
    /// A board's pins then read high or low, as its pull-ups or its protection diodes win.
    PowerOff {
        board: usize,
        pins_read_high: bool,
    },
    /// One wire of the cable from a board to the next.
    Connect {
        cable: usize,
        wire: usize,
        is_connected: bool,
    },
}

/// Sees every clock of every board.
pub(super) trait Watcher {
    /// Whether boards are told to move at full speed, in place of the demonstration's.
    const AT_FULL_SPEED: bool = false;

    fn powered_on(&mut self, _index: usize) {}

    /// `board` has just had a clock edge.
    fn ticked(&mut self, _index: usize, _board: &VirtualBoard, _clocks: u64) -> Result<(), Halt> {
        Ok(())
    }
}

struct Station {
    board: Option<VirtualBoard>,
    pins_read_high: bool,
    period: u64,
    next_edge: u64,
    /// A bit for each wire of the cable to the next board that is pulled out.
    pulled: u32,
}

pub(super) struct Rig<'a, W> {
    pub watcher: W,
    configured: &'a [Configured],
    cable: &'static [Conductor],
    stations: Vec<Station>,
    now: u64,
    slowest_period: u64,
    sequence: u8,
}

impl<'a, W: Watcher> Rig<'a, W> {
    pub fn new(
        configured: &'a [Configured],
        clock_ratio: f64,
        watcher: W,
        random: &mut impl Rng,
    ) -> Self {
        let slowest_period = (FASTEST_PERIOD as f64 * clock_ratio) as u64;
        let (n, first) = (configured.len(), random.random_range(0..configured.len() as u32));
        let station = |index: usize| {
            let period = match (index + first as usize) % n {
                0 => FASTEST_PERIOD,
                1 => slowest_period + random.random_range(1..MOST_DRIFT),
                _ => random.random_range(FASTEST_PERIOD..slowest_period + MOST_DRIFT),
            };
            let next_edge = random.random_range(0..period);
            Station { board: None, pins_read_high: true, period, next_edge, pulled: 0 }
        };
        let (stations, cable) = ((0..n).map(station).collect(), configured[0].cable());
        Self { watcher, configured, cable, stations, now: 0, slowest_period, sequence: 0 }
    }

    /// The time, in cycles of the fastest clock.
    pub fn clocks(&self) -> u64 {
        self.now / FASTEST_PERIOD
    }

    /// So many cycles of the slowest clock, counted in the fastest.
    pub fn slow(&self, clocks: u64) -> u64 {
        clocks * self.slowest_period / FASTEST_PERIOD
    }

    /// The boards that are on.
    pub fn boards(&self) -> impl Iterator<Item = &VirtualBoard> {
        self.stations.iter().filter_map(|station| station.board.as_ref())
    }

    /// Asks each board, on its own, whether it holds the node that it should.
    pub fn identify(&self) -> Result<(), Halt> {
        for (index, configured) in self.configured.iter().enumerate() {
            let monitor = Monitor::connect(configured.power_on()?);
            match monitor.and_then(|monitor| monitor.expect(configured.identity())) {
                Ok(()) => {}
                Err(MonitorError::Faulty(_)) => return Err(silent(index)),
                Err(cause) => return Err(TrialError::Monitor { index, cause }.into()),
            }
        }
        Ok(())
    }

    pub fn act(&mut self, action: Action) -> Result<(), Halt> {
        match action {
            Action::PowerOn(index) => {
                self.stations[index].board = Some(self.configured[index].power_on()?);
                self.watcher.powered_on(index);
                self.set_going(index);
            }
            Action::PowerOff { board, pins_read_high } => {
                let station = &mut self.stations[board];
                (station.board, station.pins_read_high) = (None, pins_read_high);
            }
            Action::Connect { cable, wire, is_connected } => {
                let pulled = &mut self.stations[cable].pulled;
                *pulled = *pulled & !(1 << wire) | u32::from(!is_connected) << wire;
            }
        }
        Ok(())
    }

    /// Gives a board the full speed that a request has taken from it.
    pub fn set_going(&mut self, index: usize) {
        if let Some(board) = self.stations[index].board.as_mut().filter(|_| W::AT_FULL_SPEED) {
            board.post(&frame::request(0, &[Command { bytes: vec![RUN], reads: 0 }]));
        }
    }

    /// Lets so many cycles of the slowest clock pass.
    pub fn wait(&mut self, clocks: u64) -> Result<(), Halt> {
        if progress::interrupted() {
            return Err(ToolError::Interrupted.into());
        }
        let end = self.now + clocks * self.slowest_period;
        loop {
            let edges = self.stations.iter().map(|station| station.next_edge).zip(0..);
            let (time, index) = edges.min().expect("a ring has boards");
            self.now = time.min(end);
            if time >= end {
                return Ok(());
            }
            self.tick(index)?;
        }
    }

    fn tick(&mut self, index: usize) -> Result<(), Halt> {
        let (n, clocks) = (self.stations.len(), self.clocks());
        let (before, after) = ((index + n - 1) % n, (index + 1) % n);
        let left = self.levels(before, before, |wire| wire.right, self.cable.len());
        let right = self.levels(index, after, |wire| wire.left, 0);
        let station = &mut self.stations[index];
        station.next_edge += station.period;
        let Some(board) = &mut station.board else { return Ok(()) };
        board.drive_links(left | right << self.cable.len());
        board.advance(1)?;
        self.watcher.ticked(index, board, clocks)
    }

    /// What a cable brings from the board `from`, whose ends of it start at its link pin `first`.
    fn levels(&self, cable: usize, from: usize, end: fn(&Conductor) -> Role, first: usize) -> u32 {
        let Station { board, pins_read_high, .. } = &self.stations[from];
        let driven = match board {
            Some(board) => board.links() >> first,
            None if *pins_read_high => u32::MAX,
            None => 0,
        };
        let outputs = self.cable.iter().map(|wire| matches!(end(wire), Role::LinkOut(_)));
        let mask = outputs.rev().fold(0, |mask, is_output| mask << 1 | u32::from(is_output));
        (driven | self.stations[cable].pulled) & mask
    }

    /// Sends a command to every board's monitor at once, and returns what each has read.
    pub fn ask(&mut self, command: u8, reads: usize) -> Result<Vec<Vec<u8>>, Halt> {
        // The sequence number 0 is that of requests whose replies nobody waits for.
        self.sequence = self.sequence % u8::MAX + 1;
        let sequence = self.sequence;
        let request = frame::request(sequence, &[Command { bytes: vec![command], reads }]);
        for board in self.stations.iter_mut().filter_map(|station| station.board.as_mut()) {
            board.post(&request);
        }
        let reply = |board: &VirtualBoard| {
            let mut frames = board.received().windows(reads + REPLY_OVERHEAD);
            frames.find_map(|frame| frame::reply_data(sequence, frame)).map(<[u8]>::to_vec)
        };
        let byte_time = self.boards().map(VirtualBoard::clocks_per_byte).max().unwrap_or(1);
        for _ in 0..PATIENCE_BYTES {
            self.wait(byte_time as u64)?;
            if let Some(replies) = self.boards().map(reply).collect() {
                return Ok(replies);
            }
        }
        Err(silent(self.boards().position(|board| reply(board).is_none()).unwrap_or(0)))
    }
}

fn silent(index: usize) -> Halt {
    Halt::Failed(format!("the monitor of board {index} gave no valid reply"))
}
