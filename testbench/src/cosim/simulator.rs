//! Hardware that has been compiled, and can run any number of scenarios.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{Fault, RingModel, Scenario, Scheduler};

use super::bench::{self, Bench};
use super::verilated::{Ports, Verilated, Wiring};
use super::{CosimError, Device, Hardware, Report, StateBit, lockstep};
use crate::tools::yosys::Module;
use crate::tools::{BitRange, StatePath, StatePathError, Verilog, ice40};
use crate::verilator::{self, Effort, Library, Model, Options, Signal};

/// The largest chain. Verilator needs minutes and gigabytes for many more instances.
const MAX_CHAIN_CELLS: usize = 4096;
/// The largest ring to simulate as gates, about what the largest iCE40 holds.
const MAX_GATE_CELLS: usize = 2048;
/// How many steps [`Simulator::exercise`] runs between faults, on average, for each cell.
const STEPS_BETWEEN_FAULTS_PER_CELL: u64 = 8;
const MAX_FAULTS_PER_RUN: u64 = 1000;

/// A ring's Verilog, compiled by Verilator. Threads may share one.
#[derive(Debug)]
pub struct Simulator {
    hardware: Hardware,
    library: Library,
    access: Access,
}

/// How the flip-flops are reached.
#[derive(Debug)]
enum Access {
    InPlace(Wiring),
    ThroughBench,
}

impl Simulator {
    /// Compiles the Verilog as it is written.
    pub fn rtl(hardware: &Hardware) -> Result<Self, CosimError> {
        let (ring, mut options) = (hardware.ring(), Options::default());
        match (hardware.style(), hardware.state_path()) {
            (Some(Style::Vector), _) => options = options.effort(Effort::FastRun),
            (Some(Style::Chain), _) if ring.n() > MAX_CHAIN_CELLS => {
                return Err(too_large(ring, "a chain", MAX_CHAIN_CELLS, "use the vector style"));
            }
            (Some(Style::Chain), Some(path)) if !ring.is_arbiter() && !ring.has_own_clocks() => {
                let library = verilator::compile(&bench::wrap(hardware, path), &options)?;
                return Ok(Self {
                    hardware: hardware.clone(),
                    library,
                    access: Access::ThroughBench,
                });
            }
            _ => {}
        }
        if let Some(path) = hardware.state_path() {
            let variable = |bit: StateBit| path.variable(bit.cell, bit.field, bit.bit, bit.width);
            let variables: HashSet<String> = hardware.state_bits().map(variable).collect();
            options = variables.iter().fold(options, |options, name| options.public("*", name));
        }
        let library = verilator::compile(hardware.verilog(), &options)?;
        Self::wire(hardware, library, |model, path, bit| {
            let (signal, position) =
                path.locate(bit.cell, bit.field, bit.bit, bit.width, |name| {
                    let signal = model.signal(name).ok()?;
                    let variable = model.variable(signal);
                    Some((signal, BitRange { left: variable.left, right: variable.right }))
                })?;
            Ok(signal.bit(position))
        })
    }

    /// Synthesizes the Verilog for the iCE40, and compiles the netlist of LUTs and flip-flops.
    pub fn gates(hardware: &Hardware) -> Result<Self, CosimError> {
        if hardware.ring().n() > MAX_GATE_CELLS {
            return Err(too_large(hardware.ring(), "gates", MAX_GATE_CELLS, "use the RTL"));
        }
        let netlist = ice40::synthesize(hardware.verilog())?;
        Self::netlist(hardware, &netlist.simulation()?, &netlist.module()?)
    }

    /// Compiles `gates`, a netlist of the hardware whose cells are named as in `module`.
    pub fn netlist(
        hardware: &Hardware,
        gates: &Verilog,
        module: &Module,
    ) -> Result<Self, CosimError> {
        let library = verilator::compile(gates, &Options::default().public("SB_DFF*", "Q"))?;
        let flip_flops = module.cells.iter().filter(|(_, cell)| cell.kind.starts_with("SB_DFF"));
        let drivers: HashMap<_, _> = flip_flops
            .filter_map(|(name, cell)| Some((*cell.connections.get("Q")?.first()?, name)))
            .collect();
        Self::wire(hardware, library, |model, path, bit| {
            let (bits, position) =
                path.locate(bit.cell, bit.field, bit.bit, bit.width, |name| module.look_up(name))?;
            let cell = drivers
                .get(&bits[position])
                .ok_or_else(|| StatePathError::NotRegister(name(path, bit)))?;
            Ok(model.signal(&format!("{cell}.Q"))?)
        })
    }

    /// Finds the ports and flip-flops, and tries each flip-flop on a model that is then dropped.
    fn wire(
        hardware: &Hardware,
        library: Library,
        find: impl Fn(&Model, &StatePath, StateBit) -> Result<Signal, CosimError>,
    ) -> Result<Self, CosimError> {
        let mut model = library.instantiate()?;
        let ports = Ports::find(&model, hardware)?;
        let mut state = Vec::new();
        if let Some(path) = hardware.state_path() {
            let mut taken = HashSet::new();
            for bit in hardware.state_bits() {
                let signal = find(&model, path, bit)?;
                if !taken.insert(signal) {
                    return Err(StatePathError::Shared(name(path, bit)).into());
                }
                state.push((bit, signal));
            }
            if let Some(bit) = first_that_forgets(&mut model, &state)? {
                return Err(StatePathError::NotRegister(name(path, bit)).into());
            }
        }
        let wiring = Wiring::new(hardware.ring(), ports, &state);
        Ok(Self { hardware: hardware.clone(), library, access: Access::InPlace(wiring) })
    }

    /// The ring that the hardware is compared with.
    pub fn ring(&self) -> &RingModel {
        self.hardware.ring()
    }

    /// The hardware, freshly powered on, for one run of [`lockstep()`] with this scenario.
    pub fn device(
        &self,
        scenario: &Scenario,
    ) -> Result<Box<dyn Device<Error = CosimError> + '_>, CosimError> {
        self.hardware.ensure_it_can_run(scenario)?;
        let model = self.library.instantiate()?;
        Ok(match &self.access {
            Access::InPlace(wiring) => Box::new(Verilated::new(model, &self.hardware, wiring)),
            Access::ThroughBench => Box::new(Bench::new(model, self.ring())?),
        })
    }

    /// Runs a scenario. A mismatch is no error here, but part of the report.
    pub fn run(&self, scenario: &Scenario) -> Result<Report, CosimError> {
        Ok(lockstep(scenario, &mut *self.device(scenario)?, |_| Ok::<(), Infallible>(()))?)
    }

    /// Runs a scenario, and gives [`CosimError::Failed`] unless it passes.
    pub fn check(&self, scenario: &Scenario) -> Result<(), CosimError> {
        let report = self.run(scenario)?;
        if report.passed() { Ok(()) } else { Err(CosimError::Failed(Box::new(report))) }
    }

    /// Checks `runs` runs of `steps` steps under each scheduler, and always the same ones.
    ///
    /// The first is from power-on. Where there is a state path, the others start from random
    /// states and suffer random faults.
    pub fn exercise(&self, runs: u64, steps: u64) -> Result<(), CosimError> {
        let ring = self.ring();
        let bits: Vec<StateBit> = self.hardware.state_bits().collect();
        for seed in 0..runs {
            let mut scenario = Scenario { seed, ..Scenario::new(ring.clone(), steps) };
            if seed > 0 && self.hardware.state_path().is_some() {
                let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
                let faults = steps.div_ceil(STEPS_BETWEEN_FAULTS_PER_CELL * ring.n() as u64);
                scenario.start = ring.random_state(seed);
                scenario.faults.resize_with(faults.min(MAX_FAULTS_PER_RUN) as usize, || {
                    let StateBit { cell, plane, .. } = bits[random.random_range(0..bits.len())];
                    Fault { step: random.random_range(0..steps), cell, plane }
                });
            }
            for scheduler in Scheduler::ALL {
                scenario.scheduler = scheduler;
                self.check(&scenario)?;
            }
        }
        Ok(())
    }
}

fn too_large(
    ring: &RingModel,
    form: &'static str,
    most: usize,
    advice: &'static str,
) -> CosimError {
    CosimError::TooLarge { form, most, cells: ring.n(), advice }
}

fn name(path: &StatePath, bit: StateBit) -> String {
    path.expand(bit.cell, bit.field, bit.bit, bit.width)
}

/// A wire takes a deposit too, but loses it to its driver as soon as the logic settles.
fn first_that_forgets(
    model: &mut Model,
    state: &[(StateBit, Signal)],
) -> Result<Option<StateBit>, CosimError> {
    let bus = model.bus([state.iter().map(|&(_, signal)| signal)]);
    let mut kept = vec![0; bus.words()];
    for level in [1u64, 0] {
        model.write(&bus, &vec![level.wrapping_neg(); bus.words()]);
        model.settle()?;
        model.read(&bus, &mut kept);
        if let Some(index) =
            (0..state.len()).find(|index| kept[index / 64] >> (index % 64) & 1 != level)
        {
            return Ok(Some(state[index].0));
        }
    }
    Ok(None)
}
