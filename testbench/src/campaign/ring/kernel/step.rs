//! One step of a campaign as a [`Program`]: schedule, model, hardware and comparison.
//!
//! It takes two passes over the cells if the scheduler has to see all of them before any moves.

use ringsmith_sim::gates::Counter;
use ringsmith_sim::ring::{CellClock, RingModel, Scheduler};
use rustc_hash::FxHashMap;

use super::hardware::{Pin, PlacedCircuit};
use super::layout::{Flag, Layout};
use super::schedule::{Readiness, Schedule};
use crate::campaign::kernel::Program;
use crate::gates::{FlipFlop, Wire};

/// The gates of the hardware that are in the program already.
struct Copies<'a> {
    hardware: &'a PlacedCircuit<'a>,
    wires: FxHashMap<usize, Wire>,
    /// The input gates among them.
    pins: Vec<usize>,
}

impl<'a> Copies<'a> {
    fn of(hardware: &'a PlacedCircuit<'a>) -> Self {
        Self { hardware, wires: FxHashMap::default(), pins: Vec::new() }
    }

    fn copy(&mut self, program: &mut Program, schedule: &mut Schedule, root: Wire) -> Wire {
        let Program { graph, memory } = program;
        graph.copy(&self.hardware.circuit.graph, root, &mut self.wires, |graph, gate| {
            self.pins.push(gate);
            match self.hardware.pins[&gate] {
                Pin::Stored(slot) => memory.load(graph, slot),
                Pin::Input { port, cell } => schedule.input(graph, memory, port, cell),
            }
        })
    }

    /// Lets the next stage load its inputs for itself. Gates stay, since a circuit may have logic
    /// that every cell reads.
    fn forget_pins(&mut self) {
        for gate in self.pins.drain(..) {
            self.wires.remove(&gate);
        }
    }
}

struct Step<'a> {
    ring: &'a RingModel,
    layout: Layout,
    program: Program,
    schedule: Schedule,
    /// What legality counts.
    counts: Vec<Counter<Wire>>,
    grants: Counter<Wire>,
    stuck: Wire,
    fired: Vec<Wire>,
    wrong_output: Wire,
    wrong_state: Wire,
}

/// The step that compares `hardware` with the model. Without hardware, the step instead leaves its
/// inputs in memory, so that scenarios can be recorded.
pub(super) fn program(
    ring: &RingModel,
    scheduler: Option<Scheduler>,
    hardware: Option<&PlacedCircuit>,
) -> Program {
    let mut step = Step {
        ring,
        layout: Layout::of(ring),
        program: Program::default(),
        schedule: Schedule::new(ring, scheduler),
        counts: ring.legality().counters(),
        grants: Counter::new(2),
        stuck: Wire::constant(!ring.is_arbiter()),
        fired: vec![Wire::LOW; ring.rule_names().len()],
        wrong_output: Wire::LOW,
        wrong_state: Wire::LOW,
    };
    let is_one_pass = step.schedule.is_fixed();
    for cell in (0..ring.n()).filter(|_| !is_one_pass) {
        step.survey(cell);
        step.program.end_stage();
    }
    step.schedule.pick(&mut step.program);
    let mut copies = hardware.map(Copies::of);
    for cell in 0..ring.n() {
        if is_one_pass {
            step.survey(cell);
        }
        let expected = step.advance_model(cell);
        if let Some(copies) = &mut copies {
            step.compare(cell, &expected, copies);
        }
        if hardware.is_none() || ring.is_arbiter() {
            step.keep_inputs(cell);
        }
        step.program.end_stage();
    }
    step.raise_flags();
    step.program.end_stage();
    step.program
}

impl Step<'_> {
    /// Records the rules that every other verb runs, for one cell.
    fn model(&mut self, cell: usize, input: &[Wire], tick: Wire) -> CellClock<Wire> {
        let n = self.ring.n();
        let [left, own, right] =
            [cell + n - 1, cell, cell + 1].map(|near| self.load_cell(near % n));
        self.program.graph.record(|| self.ring.clock_cell(cell, [&left, &own, &right], input, tick))
    }

    fn load_cell(&mut self, cell: usize) -> Vec<Wire> {
        let slots = (0..self.ring.planes()).map(|plane| self.layout.state(cell, plane));
        slots.map(|slot| self.program.load(slot)).collect()
    }

    fn inputs(&mut self, cell: usize) -> Vec<Wire> {
        let ports = 0..self.ring.inputs().len();
        let Program { graph, memory } = &mut self.program;
        ports.map(|port| self.schedule.input(graph, memory, port, cell)).collect()
    }

    /// A cell whose inputs are low.
    fn idle(&mut self, cell: usize) -> CellClock<Wire> {
        self.model(cell, &vec![Wire::LOW; self.ring.inputs().len()], Wire::HIGH)
    }

    fn survey(&mut self, cell: usize) {
        let idle = self.idle(cell);
        self.program.graph.record(|| {
            self.counts.iter_mut().zip(&idle.counted).for_each(|(count, &it)| count.add(it));
            self.stuck = self.stuck & !idle.active();
        });
        self.schedule
            .draw(&mut self.program, Readiness { enabled: idle.enabled, behind: idle.behind });
    }

    fn advance_model(&mut self, cell: usize) -> CellClock<Wire> {
        let inputs = self.inputs(cell);
        let tick = self.schedule.tick(&mut self.program.graph, cell);
        let mut clock = self.model(cell, &inputs, tick);
        if let Some(active) = self.schedule.kept_active(cell) {
            let idle = self.idle(cell);
            let again = self.program.graph.record(|| idle.active());
            let CellClock { next, outputs, fired, .. } = &mut clock;
            self.program.reuse(active, again, [next, outputs, fired].into_iter().flatten());
        }
        for (anywhere, &here) in self.fired.iter_mut().zip(&clock.fired) {
            *anywhere = self.program.graph.or(*anywhere, here);
        }
        if self.ring.is_arbiter() {
            self.program.graph.record(|| self.grants.add(clock.outputs[0]));
        }
        for (plane, &value) in clock.next.iter().enumerate() {
            self.program.store(self.layout.state(cell, plane), value);
        }
        clock
    }

    fn compare(&mut self, cell: usize, expected: &CellClock<Wire>, copies: &mut Copies) {
        let hardware = copies.hardware;
        self.program.graph.stop_sharing();
        for (plane, &expected) in expected.outputs.iter().enumerate() {
            let wire = hardware.circuit.output[plane * self.ring.n() + cell];
            let output = copies.copy(&mut self.program, &mut self.schedule, wire);
            self.wrong_output = self.program.graph.record(|| self.wrong_output | output ^ expected);
        }
        for (plane, &expected) in expected.next.iter().enumerate() {
            if let Some(flip_flop) = hardware.circuit.state_bit(cell, plane) {
                let next = self.after_edge(flip_flop, copies);
                self.wrong_state = self.program.graph.record(|| self.wrong_state | next ^ expected);
            }
        }
        for &(slot, flip_flop) in &hardware.hidden[cell] {
            let next = self.after_edge(flip_flop, copies);
            self.program.store(slot, next);
        }
        copies.forget_pins();
    }

    fn after_edge(&mut self, flip_flop: FlipFlop, copies: &mut Copies) -> Wire {
        let [d, q] = [flip_flop.d, flip_flop.q]
            .map(|wire| copies.copy(&mut self.program, &mut self.schedule, wire));
        let tick = self.schedule.tick(&mut self.program.graph, flip_flop.clock);
        self.program.graph.mux(tick, d, q)
    }

    fn keep_inputs(&mut self, cell: usize) {
        for (port, input) in self.inputs(cell).into_iter().enumerate() {
            self.program.store(self.layout.input(port, cell), input);
        }
        if self.ring.has_own_clocks() {
            let tick = self.schedule.tick(&mut self.program.graph, cell);
            self.program.store(self.layout.tick(cell), tick);
        }
    }

    fn raise_flags(&mut self) {
        let program = &mut self.program;
        let [live, recovered] = [Flag::Live, Flag::Recovered].map(|flag| program.load(flag.slot()));
        for (rule, &now) in self.fired.iter().enumerate() {
            let before = program.load(self.layout.fired(rule));
            let ever = program.graph.record(|| before | live & now);
            program.store(self.layout.fired(rule), ever);
        }
        let (legal, granting, double_grant) = program.graph.record(|| {
            (self.ring.legality().holds(&self.counts), self.grants.some(), self.grants.several())
        });
        let may_rest = Wire::constant(!self.ring.algorithm().goal.keeps_moving());
        let attention = program.graph.record(|| {
            let ending = self.stuck & !(may_rest & legal) | self.wrong_output | self.wrong_state;
            live & (ending | granting & !legal | double_grant | legal ^ recovered)
        });
        for (flag, value) in [
            (Flag::Attention, attention),
            (Flag::Legal, legal),
            (Flag::Stuck, self.stuck),
            (Flag::WrongOutput, self.wrong_output),
            (Flag::WrongState, self.wrong_state),
            (Flag::Granting, granting),
            (Flag::DoubleGrant, double_grant),
        ] {
            program.store(flag.slot(), value);
        }
    }
}
