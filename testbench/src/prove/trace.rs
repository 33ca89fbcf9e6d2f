//! One run of the gates, and its forms as a scenario and as a waveform.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use ringsmith_sim::files::FileError;
use ringsmith_sim::ring::{Fault, Scenario, Scheduler, Stimulus};
use ringsmith_sim::waveform::{Row, Waveform, change, declare, shown_as};
use vcd::VarType;

use super::Subject;

const HALF_PERIOD_NS: u64 = 5;

/// A counterexample, or a run that takes as long as a bound allows.
#[derive(Clone, Debug)]
pub struct Trace {
    /// One for each clock, and one for the state that the last leads to.
    pub(super) snapshots: Vec<Snapshot>,
}

/// What the design holds and shows before a clock edge.
#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    /// The flip-flop that an upset has just flipped. `state` shows it flipped.
    pub flipped: Option<usize>,
    pub state: Vec<bool>,
    pub inputs: Vec<bool>,
    pub ticks: Vec<bool>,
    pub outputs: Vec<bool>,
    pub legal: bool,
}

impl Trace {
    /// The number of clocks.
    pub fn steps(&self) -> usize {
        self.snapshots.len() - 1
    }
}

impl Subject {
    /// The run as a scenario for the simulators. That takes a state path, to name the flip-flops.
    pub fn scenario(&self, trace: &Trace, scheduler: Scheduler) -> Option<Scenario> {
        let (ring, clocks) = (self.ring(), &trace.snapshots[..trace.steps()]);
        let mut scenario = Scenario::new(ring.clone(), clocks.len() as u64);
        let mut named = false;
        for (index, flip_flop) in self.flip_flops.iter().enumerate() {
            let Some((cell, plane)) = flip_flop.place else { continue };
            named = true;
            if clocks[0].state[index] != (clocks[0].flipped == Some(index)) {
                scenario.start.flip(cell, plane);
            }
            let upsets = (0..).zip(clocks).filter(|(_, snapshot)| snapshot.flipped == Some(index));
            scenario.faults.extend(upsets.map(|(step, _)| Fault { step, cell, plane }));
        }
        let stimulus = |snapshot: &Snapshot| {
            let on_port = |port, cell| snapshot.inputs[port * ring.n() + cell];
            Stimulus::from_fn(ring, on_port, |cell| snapshot.ticks[cell])
        };
        scenario.schedule = clocks.iter().map(stimulus).collect();
        scenario.scheduler = scheduler;
        named.then_some(scenario)
    }

    /// Writes the run as a VCD of the ports and flip-flops, with the values that the gates have.
    pub fn write_vcd(&self, trace: &Trace, path: &Path) -> Result<(), FileError> {
        let ring = self.ring();
        let (n, clocks) = (ring.n(), ring.clocks());
        let inputs = ring.inputs().iter().map(|port| (port.name, n));
        let outputs = ring.outputs().iter().map(|port| (port.name, n * port.bits));
        let ports: Vec<_> = [("clk", clocks)]
            .into_iter()
            .chain(inputs)
            .chain(outputs)
            .chain([("legal", 1)])
            .collect();
        let real = || self.flip_flops.iter().filter(|bit| !bit.is_ghost);
        let mut waveform = Waveform::create(path)?;
        waveform.write(|vcd| {
            vcd.add_module("ring")?;
            let mut codes = Vec::new();
            for &(name, width) in &ports {
                codes.push(declare(vcd, VarType::Wire, width, name)?);
            }
            vcd.add_module("state")?;
            for flip_flop in real() {
                codes.push(declare(vcd, VarType::Reg, 1, &vcd_name(&flip_flop.name))?);
            }
            vcd.upscope()?;
            vcd.upscope()?;
            vcd.enddefinitions()?;

            let mut shown = vec![Vec::new(); codes.len()];
            let mut show = |time: u64, values: Vec<&[bool]>| {
                vcd.timestamp(time * HALF_PERIOD_NS)?;
                for ((&code, shown), bits) in codes.iter().zip(&mut shown).zip(values) {
                    if bits != shown {
                        change(vcd, code, 0..bits.len(), |at| bits[at])?;
                        bits.clone_into(shown);
                    }
                }
                std::io::Result::Ok(())
            };
            let low = vec![false; clocks];
            let mut rising = low.as_slice();
            for (step, snapshot) in (0..).zip(&trace.snapshots) {
                let legal = [snapshot.legal];
                let bus = |planes: Range<usize>| -> Vec<_> {
                    let bits = (0..n).cartesian_product(planes);
                    bits.map(|(cell, plane)| snapshot.outputs[plane * n + cell]).collect()
                };
                let outputs: Vec<_> = ring.output_planes().map(|(_, planes)| bus(planes)).collect();
                let outputs = outputs.iter().map(Vec::as_slice);
                let ports = [rising]
                    .into_iter()
                    .chain(snapshot.inputs.chunks(n))
                    .chain(outputs)
                    .chain([&legal[..]]);
                let state = snapshot.state.chunks(1).zip(&self.flip_flops);
                let state = state.filter(|(_, bit)| !bit.is_ghost).map(|(value, _)| value);
                show(2 * step, ports.chain(state).collect())?;
                show(2 * step + 1, vec![&low])?;
                rising = if snapshot.ticks.is_empty() { &[true] } else { &snapshot.ticks };
            }
            Ok(())
        })?;
        let ports = ports.into_iter().map(|(name, width)| shown_as(&format!("ring.{name}"), width));
        let state = real().map(|bit| format!("ring.state.{}", vcd_name(&bit.name)));
        waveform.finish(&ports.chain(state).map(Row::Binary).collect::<Vec<_>>())
    }
}

/// `g[3].c.ready` becomes `g_3_c_ready`.
fn vcd_name(path: &str) -> String {
    let words = path.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}
