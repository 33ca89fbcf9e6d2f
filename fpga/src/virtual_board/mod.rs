//! A board under Verilator, reached only through its pins.
//!
//! It runs either the top module that `build` synthesizes or an unpacked bitstream. It is a
//! [`Line`] for a monitor in the same process, and a [`Terminal`] offers it to any other.

mod configured;
mod links;
mod terminal;
mod uart;

use std::io;
use std::time::Duration;

pub use configured::Configured;
use links::Links;
use ringsmith_hdl::board::{Polarity, Role};
use ringsmith_testbench::tools::ToolError;
use ringsmith_testbench::verilator::{Clock, Cycle, Effort, Library, Model, Signal};
pub use terminal::Terminal;
use uart::HostUart;

use crate::board::{Assembly, Board, BoardError};
use crate::monitor::Line;

/// After this many bytes' time with nothing on either wire, the board has nothing more to say.
const SILENT_BYTES: usize = 128;
/// The bytes' time that is simulated at once.
const BYTES_AT_ONCE: usize = 8;
/// Each request starts one clock later than the last in a cycle of this many, as a real host keeps
/// no step with the board.
const PHASES: usize = 12;

/// A simulated board, with a serial chip on its `rx` and `tx` pins.
pub struct VirtualBoard {
    board: Board,
    model: Model,
    cycle: Cycle,
    leds: Vec<Signal>,
    button: Option<Signal>,
    links: Links,
    uart: HostUart,
    /// The levels on `rx` and on `tx` at each clock of the last advance.
    levels: [Vec<u64>; 2],
    /// The clocks since the last request started, in the cycle of [`PHASES`].
    phase: usize,
}

impl VirtualBoard {
    /// Powers on the Verilog of an assembly.
    pub fn from_rtl(assembly: &Assembly) -> Result<Self, BoardError> {
        Ok(Configured::from_verilog(&assembly.simulated()?, assembly, Effort::FastRun)?
            .power_on()?)
    }

    fn new(
        library: &Library,
        assembly: &Assembly,
        port: impl Fn(Role) -> Option<String>,
    ) -> Result<Self, ToolError> {
        let (model, board, baud) = (library.instantiate()?, assembly.board(), assembly.baud());
        let pin = |role| port(role).map(|name| model.port(&name)).transpose();
        let cycle = Cycle {
            clock: Clock::Every(model.bus([pin(Role::Clock)?])),
            inputs: model.bus([pin(Role::Rx)?]),
            outputs: model.bus([pin(Role::Tx)?]),
            before_edge: None,
        };
        let leds = (0..board.pins.leds().len()).filter_map(|led| pin(Role::Led(led)).transpose());
        let (leds, button) = (leds.collect::<Result<_, _>>()?, pin(Role::Button)?);
        let links = Links::new(&model, assembly, |role| Ok(pin(role)?))?;
        let uart = HostUart::new(board.clock_hz, baud.unwrap_or(board.clock_hz));
        let levels = Default::default();
        let mut this = Self {
            board: board.clone(),
            model,
            cycle,
            leds,
            button,
            links,
            uart,
            levels,
            phase: 0,
        };
        this.drive_links(u32::MAX);
        this.press(false);
        Ok(this)
    }

    /// Sets the rate of the host's serial chip, which need not be the board's.
    pub fn set_host_baud(&mut self, baud: u32) {
        self.uart.set_baud(self.board.clock_hz, baud);
    }

    /// Presses or releases the button, if there is one.
    pub fn press(&mut self, pressed: bool) {
        if let (Some(pin), Some(polarity)) = (self.button, self.board.pins.button()) {
            self.model.set(pin, u64::from(pressed == (polarity == Polarity::ActiveHigh)));
        }
    }

    /// Which LEDs are lit.
    pub fn leds(&self) -> Vec<bool> {
        let is_lit =
            |(&pin, polarity)| (self.model.get(pin) == 1) == (polarity == Polarity::ActiveHigh);
        self.leds.iter().zip(self.board.pins.leds()).map(is_lit).collect()
    }

    /// Lets `clocks` cycles of the oscillator pass.
    pub fn advance(&mut self, clocks: usize) -> Result<(), ToolError> {
        let [rx, tx] = &mut self.levels;
        rx.clear();
        rx.extend((0..clocks).map(|_| u64::from(self.uart.drive())));
        tx.clear();
        tx.resize(clocks, 1);
        self.model.run(&self.cycle, clocks, rx, tx)?;
        tx.iter().for_each(|&level| self.uart.listen(level == 1));
        self.links.sample(&self.model);
        self.phase = (self.phase + clocks) % PHASES;
        Ok(())
    }

    /// Sets the levels on the link pins that are inputs. Until then they are pulled up.
    pub(crate) fn drive_links(&mut self, levels: u32) {
        self.links.drive(&mut self.model, levels);
    }

    /// The levels on all link pins after the last clock.
    pub(crate) fn links(&self) -> u32 {
        self.links.levels()
    }

    /// Whether the first LED was lit after the last clock.
    pub(crate) fn first_led(&self) -> bool {
        self.links.is_led_lit()
    }

    /// Starts to send `bytes`, and forgets what the board has said so far.
    pub(crate) fn post(&mut self, bytes: &[u8]) {
        self.uart.incoming.clear();
        self.uart.outgoing.extend(bytes);
    }

    /// What the board has said since [`Self::post`].
    pub(crate) fn received(&self) -> &[u8] {
        &self.uart.incoming
    }

    pub(crate) fn clocks_per_byte(&self) -> usize {
        self.uart.clocks_per_byte()
    }
}

impl Line for VirtualBoard {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.advance(PHASES + 1 - self.phase).map_err(io::Error::other)?;
        self.phase = 0;
        self.uart.outgoing.extend(bytes);
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut silent = 0;
        while self.uart.incoming.is_empty() && silent < SILENT_BYTES {
            silent += if self.uart.outgoing.is_empty() { BYTES_AT_ONCE } else { 0 };
            self.advance(BYTES_AT_ONCE * self.uart.clocks_per_byte()).map_err(io::Error::other)?;
        }
        let count = buffer.len().min(self.uart.incoming.len());
        buffer[..count].copy_from_slice(self.uart.incoming.drain(..count).as_slice());
        Ok(count)
    }

    fn patience(&self) -> Option<Duration> {
        None
    }

    fn name(&self) -> String {
        format!("the simulated {}", self.board.name)
    }
}
