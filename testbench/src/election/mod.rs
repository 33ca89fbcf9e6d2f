//! Co-simulation of elections: real nodes under Verilator, against the reference model.
//!
//! One node is compiled, and a ring is as many running copies of it. So a build serves any ring,
//! and each node can have its own clock. Every message is decoded from the wires of its link and
//! compared with the model's, and so are the outputs of every node.
//!
//! ```
//! use ringsmith_hdl::election::compile;
//! use ringsmith_sim::election::{Protocol, Scenario};
//! use ringsmith_testbench::election::{Simulator, width_for};
//!
//! let scenario = Scenario::new(Protocol::named("stages")?, vec![5, 2, 9, 7]);
//! let image = compile(scenario.protocol.program())?;
//! let report = Simulator::rtl(&image, width_for(&scenario)?)?.run(&scenario)?;
//! assert!(report.passed(), "{report}");
//! assert_eq!(report.leader().unwrap().id, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bench;
mod board;
mod fixture;
mod line;
mod pins;
mod referee;
mod report;
mod simulator;
mod sniffer;
mod timing;
mod trace;

use ringsmith_hdl::election::{IdWidth, MAX_NODES, WidthError, default_deadline};
use ringsmith_protocol::Port;
use ringsmith_sim::election::{ElectionError, Event, Packet, Scenario};
use ringsmith_sim::progress::Progress;

use crate::tools::ToolError;
pub(crate) use bench::{Bench, Stop};
pub use board::judge;
pub(crate) use pins::{INPUT_PORTS, OUTPUT_PORTS, Outputs};
pub use pins::{Pins, Wire};
pub use report::{Alarm, Difference, Mismatch, NodeOutputs, Report};
use simulator::Chip;
pub(crate) use simulator::RAM_START_UP;
pub use simulator::Simulator;
pub use timing::MAX_CLOCK_RATIO;
pub use trace::Trace;

/// A slow link holds each edge back this long, which makes it about thirty times as slow.
const SLOW_LINK_DELAY: u64 = 200;
const SLOW_LINK_PATIENCE: u32 = 32;
/// Node-clocks between updates of the progress bar. A shorter run has no need of one.
const PROGRESS_INTERVAL: u64 = 1 << 20;

/// Why an election could not be co-simulated.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    Model(#[from] ElectionError),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Width(#[from] WidthError),
    #[error("the hardware takes up to {MAX_NODES} nodes, not {0}; `sim` runs larger rings")]
    TooManyNodes(usize),
    #[error("the hardware's links keep their order, so only `sim` and `check` can reorder")]
    Reorder,
    #[error("the clock ratio must be from 1 to {MAX_CLOCK_RATIO}, not {0}")]
    ClockRatio(f64),
    #[error("the deadline must be at least 1 clock")]
    NoTime,
    #[error("the scenario has {scenario}-bit IDs, but the hardware was built for {hardware}")]
    OtherWidth { scenario: usize, hardware: usize },
}

/// Something that a run shows as it goes.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Sight {
    /// The model followed the hardware with this event.
    Model(Event),
    /// The wires of this node's port finished carrying a packet away.
    Carried { node: usize, port: Port, packet: Packet },
    /// A pin of this node changed.
    Pins { node: usize, pins: Pins },
}

/// Harsher treatment than a scenario can ask for.
#[derive(Clone, Copy, Debug)]
pub struct Stress {
    /// The clocks for which the scenario's slow link holds back each edge.
    pub slow_link_delay: u64,
    /// A pulse of noise.
    pub glitch: Option<Glitch>,
    /// Whether a protocol that fails runs on to the deadline, to see that the nodes raise `error`.
    pub awaits_deadline: bool,
}

impl Default for Stress {
    fn default() -> Self {
        Self { slow_link_delay: SLOW_LINK_DELAY, glitch: None, awaits_deadline: true }
    }
}

/// One wire that leaves a port, inverted for one clock.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Glitch {
    pub clock: u64,
    pub node: usize,
    pub port: Port,
    pub wire: Wire,
}

/// Refuses a ring that has too many nodes.
pub fn admit(nodes: usize) -> Result<(), Error> {
    if nodes > MAX_NODES { Err(Error::TooManyNodes(nodes)) } else { Ok(()) }
}

/// The width of the hardware that runs a scenario, or why none can.
pub fn width_for(scenario: &Scenario) -> Result<IdWidth, Error> {
    let largest_id = scenario.largest_word();
    admit(scenario.ids.len())?;
    let width = IdWidth::choose(scenario.id_bits.map(|bits| bits as usize), largest_id)?;
    scenario.validate()?;
    match scenario.clock_ratio {
        Some(ratio) if !(1.0..=MAX_CLOCK_RATIO).contains(&ratio) => Err(Error::ClockRatio(ratio)),
        _ if scenario.reorder => Err(Error::Reorder),
        _ if scenario.deadline == Some(0) => Err(Error::NoTime),
        _ => Ok(width),
    }
}

/// The scenario's own deadline, or else that of `gen`, stretched to allow for slow links and clocks.
pub fn deadline(scenario: &Scenario, width: IdWidth) -> u32 {
    let for_link = scenario.slow_link.map_or(1, |_| SLOW_LINK_PATIENCE);
    let for_clocks = scenario.clock_ratio.map_or(1, |ratio| ratio.ceil() as u32);
    let usual = default_deadline(scenario.ids.len(), width).get();
    scenario.deadline.unwrap_or(usual.saturating_mul(for_link).saturating_mul(for_clocks))
}

impl Simulator {
    /// Runs one election, whose protocol must be the one that this hardware was given.
    pub fn run(&self, scenario: &Scenario) -> Result<Report, Error> {
        self.run_with(scenario, &Stress::default(), |_, _| {})
    }

    /// The same under `stress`, showing `see` all that happens and its clock.
    pub fn run_with(
        &self,
        scenario: &Scenario,
        stress: &Stress,
        see: impl FnMut(u64, Sight),
    ) -> Result<Report, Error> {
        let (needed, built) = (width_for(scenario)?.bits(), self.width().bits());
        if needed != built {
            return Err(Error::OtherWidth { scenario: needed, hardware: built });
        }
        let mut bench = Bench::new(self.width(), scenario, stress, see)?;
        let (n, deadline) = (scenario.ids.len(), deadline(scenario, self.width()));
        let mut chips = Vec::new();
        for (node, &id) in scenario.ids.iter().enumerate() {
            chips.push_mut(self.power_on(id, n, deadline)?).offer(|| bench.random_word(node));
        }
        let ending = run_to_rest(&mut bench, &mut chips);
        bench.conclude(ending, chips.iter().map(Chip::leader_id))
    }
}

fn run_to_rest(bench: &mut Bench<impl FnMut(u64, Sight)>, chips: &mut [Chip]) -> Result<(), Stop> {
    let (mut inputs, mut progress) = (Vec::new(), None);
    let interval = PROGRESS_INTERVAL / chips.len() as u64;
    loop {
        bench.watch_damage();
        inputs.clear();
        inputs.extend((0..chips.len()).map(|node| bench.sense(node)));
        for (node, chip) in chips.iter_mut().enumerate() {
            if !bench.ticks(node) {
                continue;
            }
            bench.stir_if(!chip.has_started());
            let (before, outputs) = (bench.outputs(node), chip.tick(inputs[node])?);
            if outputs != before {
                bench.observe(node, outputs, || chip.leader_id())?;
            }
            if outputs.has_drawn_since(before) {
                chip.offer(|| bench.random_word(node));
            }
        }
        if bench.end_clock()? {
            return Ok(());
        }
        if bench.clock().is_multiple_of(interval) {
            let progress = progress.get_or_insert_with(|| Progress::new("electing", None));
            progress.relabel(format!("electing: {} messages", bench.messages()));
        }
    }
}
