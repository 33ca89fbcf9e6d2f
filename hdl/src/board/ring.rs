//! A ring on a board.

use ringsmith_sim::ring::{RingModel, Scheduler};

use super::demonstration::Demonstration;
use super::timer::Timer;
use super::top::{Outputs, Top, lowest_first};
use super::{Fittings, MonitorSettings, TOP, coins};
use crate::Error;
use crate::netlist::{Design, Expr, ReduceOp};
use crate::ring::Ring;

/// How often a token that moves in every step passes from one LED to the next.
const LEDS_PER_SECOND: usize = 6;
/// On a board with no button, the time from one corruption to the next.
const SECONDS_BETWEEN_UPSETS: usize = 16;

/// The values on the instrumented ring's inputs.
struct Drive {
    /// `go` or `req`, and then the coins.
    inputs: Vec<Expr>,
    tick: Expr,
    /// For each byte of the state, whether to invert it where `mask` is 1.
    flip_byte: Vec<Expr>,
    mask: Expr,
}

/// The board design that holds `ring`.
///
/// With a monitor, the ring must be within the limits of [`super::protocol`].
pub fn ring_board(ring: &Ring, fittings: &Fittings) -> Result<Design, Error> {
    let design = ring.instrumented(&format!("{TOP}_ring"))?;
    Ok(assemble(design, ring.model(), fittings))
}

fn state_bits(ring: &RingModel) -> usize {
    ring.n() * ring.planes()
}

fn assemble(design: Design, ring: &RingModel, fittings: &Fittings) -> Design {
    let ring_module = design.top().name.clone();
    let doc = match ring.has_token() {
        true => {
            "A token ring with its tokens on the LEDs. It is corrupted now and then, and heals."
        }
        false => "A ring that is shown on the LEDs. It is corrupted now and then, and heals.",
    };
    let mut top = Top::new(design, fittings, doc);
    let mut drive = demonstrate(&mut top, ring, fittings);
    let monitor = fittings.monitor.as_ref().map(|settings| host(&mut top, ring, settings));
    if let Some(monitor) = &monitor {
        drive = drive.unless_hosted(monitor, ring);
    }

    let mask = top.module.wire("flip_mask", drive.mask);
    let bytes = drive.flip_byte.iter().map(|chosen| chosen.repeat(8) & mask.clone());
    let flip = top.module.wire("flip", lowest_first(bytes)).slice(0, state_bits(ring));
    let mut inputs = Vec::new();
    for (index, (port, value)) in ring.inputs().iter().zip(drive.inputs).enumerate() {
        let name = if index == 0 { port.name.into() } else { format!("coin_{}", port.name) };
        inputs.push((port.name, top.module.wire(&name, value)));
    }
    inputs.extend([("tick", top.module.wire("tick", drive.tick)), ("flip", flip)]);
    if ring.has_reset() {
        inputs.push(("reset", top.first_clock()));
    }
    let outputs = top.instance(&ring_module, "ring", &inputs);
    let ports = || ring.outputs().iter().map(|port| outputs[port.name].clone());
    if let Some(monitor) = &monitor {
        top.observe(monitor, [outputs["state"].clone()].into_iter().chain(ports()));
    }

    // A flag, such as a token, lights its LED. Of anything wider the LED shows the parity, so that
    // every bit counts and synthesis keeps it.
    let (shown, fold) = match (ring.outputs().first(), ports().next()) {
        (Some(port), Some(flags)) if port.bits == 1 => (flags, ReduceOp::Any),
        (_, output) => (output.unwrap_or_else(|| outputs["state"].clone()), ReduceOp::Parity),
    };
    // Where there are more cells than LEDs, each LED stands for an arc of the ring.
    let (n, arcs) = (ring.n(), arcs(fittings).min(ring.n()));
    let start = |arc: usize| (arc.min(arcs) * n).div_ceil(arcs);
    top.finish(|led| match start(led + 1) - start(led) {
        0 => Expr::bit_constant(false),
        cells => {
            let planes = (0..shown.width()).step_by(n);
            lowest_first(planes.map(|plane| shown.slice(plane + start(led), cells))).reduce(fold)
        }
    })
}

/// A lone LED shows half the ring. The whole always holds a token, which synthesis can see.
fn arcs(fittings: &Fittings) -> usize {
    fittings.leds.len().max(2)
}

fn demonstrate(top: &mut Top, ring: &RingModel, fittings: &Fittings) -> Drive {
    let steps_per_second = LEDS_PER_SECOND * ring.n().div_ceil(arcs(fittings));
    let clocks_per_step = (fittings.clock_hz / steps_per_second as u32).max(2);
    let inputs = [("upset", Expr::net("upset", 1))];
    let demo = top.block(&Demonstration::new(clocks_per_step), "demo", &inputs);
    let upset = top.button().unwrap_or_else(|| {
        let timer = Timer::new((SECONDS_BETWEEN_UPSETS * steps_per_second) as u32);
        let inputs = [("advance", demo["step"].clone()), ("restart", Expr::bit_constant(false))];
        top.block(&timer, "upset_timer", &inputs)["strobe"].clone()
    });
    top.module.wire("upset", upset);

    // An arbiter whose requests were all high would never pass its grant on, and some rings
    // heal only if their cells do not all move at once.
    let heals_under = |scheduler| ring.shown().failure_under(scheduler).is_none();
    let needs_turns = !heals_under(Scheduler::Synchronous) && heals_under(Scheduler::Central);
    let scheduler = if needs_turns { Scheduler::Distributed } else { Scheduler::Synchronous };
    let input = if !ring.driver(scheduler).ties_go_high() {
        let copies =
            (0..ring.n()).step_by(8).map(|cell| demo["noise"].resize(8.min(ring.n() - cell)));
        lowest_first(copies)
    } else {
        Expr::bit_constant(true).repeat(ring.n())
    };
    Drive {
        inputs: [input].into_iter().chain(coins::toss(top, ring)).collect(),
        tick: demo["step"].repeat(ring.n()),
        flip_byte: vec![demo["corrupt"].clone(); state_bits(ring).div_ceil(8)],
        mask: demo["noise"].clone(),
    }
}

fn host(top: &mut Top, ring: &RingModel, settings: &MonitorSettings) -> Outputs {
    let control =
        vec![false; ring.n() * (ring.inputs().len() + usize::from(ring.has_own_clocks()))];
    top.monitor(settings, &control, state_bits(ring) + ring.n() * ring.output_bits())
}

impl Drive {
    fn unless_hosted(self, monitor: &Outputs, ring: &RingModel) -> Self {
        let (hosted, control) = (&monitor["hosted"], &monitor["control"]);
        let mut tick = (monitor["step"].clone() | monitor["run"].clone()).repeat(ring.n());
        if ring.has_own_clocks() {
            tick = tick & control.slice(ring.inputs().len() * ring.n(), ring.n());
        }
        let inputs = self.inputs.iter().enumerate().map(|(port, by_demonstration)| {
            hosted.mux(&control.slice(port * ring.n(), ring.n()), by_demonstration)
        });
        let address = monitor["address"].slice(0, 8);
        let flip_byte = (0..).zip(&self.flip_byte).map(|(byte, by_demonstration)| {
            let by_host = monitor["flip"].clone() & address.equals(&Expr::constant(byte, 8));
            hosted.mux(&by_host, by_demonstration)
        });
        Self {
            inputs: inputs.collect(),
            tick: hosted.mux(&tick, &self.tick),
            flip_byte: flip_byte.collect(),
            mask: hosted.mux(&monitor["operand"], &self.mask),
        }
    }
}
