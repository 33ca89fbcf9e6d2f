//! Compiling hardware into a [`Simulator`], in the form that suits it.

use std::collections::BTreeSet;

use ringsmith_hdl::ring::Style;
use ringsmith_sim::assumptions::{Assumptions, some_of};
use ringsmith_sim::ring::{RingModel, Scenario, Scheduler};

use super::opinion::Opinion;
use super::simulator::{Access, Conditions};
use super::wiring::Wiring;
use super::{CosimError, RESET_CLOCKS, Simulator, bench};
use crate::hardware::probe::{self, Placing};
use crate::hardware::{Hardware, HardwareError};
use crate::tools::yosys::Module;
use crate::tools::{StatePathError, ToolError, Verilog, ice40};
use crate::verilator::{self, Build, Effort, Options};

/// Building takes time and memory in proportion to the flip-flops: a minute and 3 GB for this many.
const CHAIN_LIMIT: Limit = Limit {
    form: "a chain",
    cells: 4096,
    flip_flops: 16_384,
    advice: "a ring on one clock can be larger in the vector style",
};
/// The largest iCE40 has this many flip-flops.
const GATES_LIMIT: Limit =
    Limit { form: "gates", cells: 2048, flip_flops: 7680, advice: "the RTL can be larger" };
/// How many short runs a user's ports and state path are tried with.
const TRIALS: u64 = 8;
/// The declaration of a vector whose range starts at 0, such as `[0:N-1] go`.
const ASCENDING_RANGE: &str = r"\[\s*0\s*:\s*[^0\s][^\]]*\]\s*[A-Za-z_\\]";

const TOOL_DEPENDENT: &str = r"`(ifn?def|elsif)\s+(SYNTHESIS|YOSYS|VERILATOR|verilator)\b";

impl Simulator {
    /// Compiles the Verilog as it is written.
    pub fn rtl(hardware: &Hardware) -> Result<Self, CosimError> {
        let ring = hardware.ring();
        if hardware.style() == Some(Style::Chain) {
            CHAIN_LIMIT.admit(ring)?;
        }
        let in_place = |options: Options| {
            let build = verilator::build(hardware.verilog(), &options)?;
            let wiring = Wiring::of_rtl(hardware, &build.library, &[], &[])?;
            Ok(Self::new(hardware, build, Access::InPlace(wiring)))
        };
        match (hardware.style(), hardware.state_path()) {
            (None, _) | (_, None) => Self::users(hardware),
            (Some(Style::Vector), _) => in_place(public(hardware, &[]).effort(Effort::FastRun)),
            _ if !bench::fits(ring) => in_place(public(hardware, &[])),
            (Some(Style::Chain), Some(path)) => {
                let build = verilator::build(&bench::wrap(hardware, path), &bench::options())?;
                Ok(Self::new(hardware, build, Access::ThroughBench))
            }
        }
    }

    /// Synthesizes the Verilog for the iCE40, and compiles the netlist of LUTs and flip-flops.
    pub fn gates(hardware: &Hardware) -> Result<Self, CosimError> {
        GATES_LIMIT.admit(hardware.ring())?;
        let opinion = Opinion::of(hardware)?;
        let netlist = ice40::synthesize(hardware.verilog())?;
        let (gates, module) = (netlist.simulation()?, netlist.registers()?);
        let mut simulator = match Self::netlist(hardware, &gates, &module) {
            Err(error) if needs_probe(&error) && hardware.style().is_none() => {
                Self::netlist(&hardware.with_state_located().or(Err(error))?, &gates, &module)
            }
            other => other,
        }?;
        if let Some(folder) = netlist.json_path().parent() {
            simulator.assumptions.extend(hardware.verilog().assumptions(folder));
        }
        simulator.assumptions.extend(opinion.assumptions);
        simulator
            .assumptions
            .add("the cells have no delays, and hold none of the source's assertions");
        Ok(simulator)
    }

    /// Compiles `gates`, a netlist of the hardware whose cells are named as in `module`.
    pub fn netlist(
        hardware: &Hardware,
        gates: &Verilog,
        module: &Module,
    ) -> Result<Self, CosimError> {
        let build = verilator::build(gates, &Options::default().public("SB_DFF*", "Q"))?;
        let wiring = Wiring::of_gates(hardware, &build.library, module)?;
        Ok(Self::new(hardware, build, Access::InPlace(wiring)))
    }

    /// The names that a compiled model gives are enough for most designs. A slow build with a
    /// [`probe`] is made only where they lead nowhere, or may mislead. It also tells a wire, which
    /// keeps a deposit until its driver is next evaluated, from a faulty register.
    fn users(hardware: &Hardware) -> Result<Self, CosimError> {
        let opinion = Opinion::of(hardware)?;
        let sources = hardware.verilog().with_primitives()?;
        let build = verilator::build(&sources, &public(hardware, &opinion.hidden))?;
        let wire = |hardware: &Hardware, ascending: &[String]| {
            let wiring = Wiring::of_rtl(hardware, &build.library, ascending, &opinion.hidden);
            let wiring = wiring.map_err(|error| error.naming(hardware))?;
            Ok(Self::new(hardware, build.clone(), Access::InPlace(wiring)))
        };
        let by_name = wire(hardware, &[]);
        let is_in_doubt = match &by_name {
            Ok(simulator) => {
                hardware.verilog().mentions(ASCENDING_RANGE) || simulator.fails_at_once()
            }
            Err(error) => needs_probe(error),
        };
        let mut simulator = match is_in_doubt.then(|| probe::place(hardware)) {
            Some(Ok(Placing { members, ascending })) => {
                wire(&hardware.with_members(members), &ascending)
            }
            Some(Err(
                error @ (HardwareError::StatePath(_) | HardwareError::Tool(ToolError::Interrupted)),
            )) => Err(error.into()),
            // The probe does not compile if the path leads nowhere, which the names have shown.
            _ => by_name,
        }?;
        let reached: BTreeSet<_> = simulator.hidden_flip_flops().collect();
        let unreached: Vec<_> =
            opinion.hidden.iter().filter(|name| !reached.contains(name.as_str())).collect();
        if !unreached.is_empty() {
            let names = some_of(&unreached);
            simulator.assumptions.add(format!("Verilator cannot reach {names} to upset them"));
        }
        if hardware.verilog().mentions(TOOL_DEPENDENT) {
            simulator
                .assumptions
                .add("the Verilog asks which tool reads it, and this was Verilator's reading");
        }
        simulator.assumptions.extend(opinion.assumptions);
        Ok(simulator)
    }

    fn new(hardware: &Hardware, build: Build, access: Access) -> Self {
        let mut assumptions = build.assumptions;
        assumptions.extend(hardware.assumptions());
        let [undefined, uninitialized] =
            [&build.survey.undefined, &build.survey.uninitialized].map(Vec::from_iter);
        if !undefined.is_empty() {
            assumptions.add(format!(
                "undefined values ({}) were tried as zeros, as ones and at random, each for a whole run",
                some_of(&undefined)
            ));
        }
        if !uninitialized.is_empty() {
            assumptions.add(format!(
                "registers with no initial value started at 0, as on an iCE40: {}",
                some_of(&uninitialized)
            ));
        }
        let has_undefined = !undefined.is_empty();
        Self {
            hardware: hardware.clone(),
            library: build.library,
            access,
            has_undefined,
            assumptions,
            outside_digest: build.outside_digest,
        }
    }

    fn fails_at_once(&self) -> bool {
        let ring = self.ring();
        (0..TRIALS).any(|seed| {
            let mut scenario = Scenario {
                seed,
                scheduler: Scheduler::Distributed,
                ..Scenario::new(ring.clone(), 1)
            };
            if self.hardware.state_path().is_some() {
                scenario.start = ring.random_state(seed);
            }
            let report = self.run_under(&scenario, Conditions { flips: &[], checks: false });
            report.is_ok_and(|report| report.mismatch.is_some())
        })
    }
}

impl Hardware {
    /// What any simulation of this hardware takes for granted, or cannot see.
    pub fn assumptions(&self) -> Assumptions {
        let mut assumptions = self.ports().assumptions();
        if let Some(reset) = self.ports().reset() {
            assumptions.add(format!(
                "power-on means {RESET_CLOCKS} clocks of `{}` from another state; it then stayed inactive",
                reset.name
            ));
        }
        if self.shares_source_with_model() {
            assumptions.add(
                "model and hardware were both made from the one rule file, so this checks the compiler, not the rules",
            );
        }
        if self.state_path().is_none() {
            assumptions.add(
                "for want of `--state-path`, only the ports were compared, and no upset and no \
                 state but those that power-on leads to was tried",
            );
        }
        assumptions
    }
}

fn needs_probe(error: &CosimError) -> bool {
    matches!(
        error,
        CosimError::StatePath(StatePathError::NotFound(_) | StatePathError::WrongWidth { .. })
    )
}

/// Makes the variables of the state path public, and those of some `others`.
fn public(hardware: &Hardware, others: &[String]) -> Options {
    let mut names = BTreeSet::new();
    if let Some(path) = hardware.state_path() {
        // Where the path goes on into a struct, the variable is not its last name.
        let last = if hardware.style().is_some() { 1 } else { usize::MAX };
        let of_bit = |bit| path.variables(bit).into_iter().rev().take(last);
        names.extend(hardware.ring().state_bits().flat_map(of_bit));
    }
    let variable = |name: &String| Some(name.rsplit('.').next()?.split('[').next()?.to_owned());
    names.extend(others.iter().filter_map(variable));
    names.iter().fold(Options::default(), |options, name| options.public("*", name))
}

/// The largest ring that is compiled in some form.
struct Limit {
    form: &'static str,
    cells: usize,
    flip_flops: usize,
    advice: &'static str,
}

impl Limit {
    fn admit(self, ring: &RingModel) -> Result<(), CosimError> {
        let Self { form, advice, .. } = self;
        let (cells, most) = (ring.n(), self.cells.min(self.flip_flops / ring.planes()));
        if cells <= most { Ok(()) } else { Err(CosimError::TooLarge { form, most, cells, advice }) }
    }
}
