//! The hardware and the model side by side, on the same state and inputs.

use ringsmith_sim::ring::{RingModel, Scenario, Stimulus};

use super::example::simplified;
use super::{Difference, When};
use crate::gates::{FlipFlop, RingCircuit, Wire};
use crate::limits::{Deadline, Stop};
use crate::sat::{self, Assignment, Solver};

pub(super) struct Miter<'a> {
    ring: &'a RingModel,
    circuit: RingCircuit,
}

/// One bit of the model, and the hardware's version of it.
struct Pair {
    cell: usize,
    /// Its plane in a frame, where the outputs follow the state.
    plane: usize,
    model: Wire,
    hardware: Wire,
}

impl<'a> Miter<'a> {
    pub fn new(ring: &'a RingModel, circuit: RingCircuit) -> Self {
        Self { ring, circuit }
    }

    pub fn first_difference(mut self, deadline: Deadline) -> Result<Option<Difference>, Stop> {
        let at_start = match self.circuit.reset {
            Some(_) => self.after_reset(deadline)?,
            None => self.at_power_on(),
        };
        if at_start.is_some() {
            return Ok(at_start);
        }
        // A reset leaves the flip-flops off the path as a simulator will find them.
        let mut usual: Vec<_> = self.circuit.hidden.iter().map(|it| it.power_on).collect();
        if let Some(reset) = self.circuit.after_reset() {
            let known = reset
                .hidden
                .iter()
                .map(|&wire| [Wire::LOW, Wire::HIGH].contains(&wire).then_some(wire));
            for (usual, wire) in usual.iter_mut().zip(known) {
                *usual = wire.map_or(*usual, |wire| wire == Wire::HIGH);
            }
        }
        self.circuit = self.circuit.holding_reset(false);
        self.in_one_clock(&usual, deadline)
    }

    /// Each flip-flop on the state path, with its cell and plane.
    fn located(&self) -> Vec<(usize, usize, FlipFlop)> {
        let places = (0..self.ring.n())
            .flat_map(|cell| (0..self.ring.planes()).map(move |plane| (cell, plane)));
        places
            .filter_map(|(cell, plane)| Some((cell, plane, self.circuit.state_bit(cell, plane)?)))
            .collect()
    }

    fn at_start(&self, when: When, cell: usize, plane: usize) -> Difference {
        let scenario = Scenario::new(self.ring.clone(), 1);
        let (signal, expected) = (self.ring.plane_name(plane), scenario.start.bit(cell, plane));
        Difference { when, cell, signal, expected, hidden: Vec::new(), scenario }
    }

    fn at_power_on(&self) -> Option<Difference> {
        let start = self.ring.power_on();
        let mut located = self.located().into_iter();
        let (cell, plane, _) =
            located.find(|&(cell, plane, it)| it.power_on != start.bit(cell, plane))?;
        Some(self.at_start(When::PowerOn, cell, plane))
    }

    fn after_reset(&self, deadline: Deadline) -> Result<Option<Difference>, Stop> {
        let Some(reset) = self.circuit.after_reset() else { return Ok(None) };
        let (start, located) = (self.ring.power_on(), self.located());
        let wrong = located.iter().map(|&(cell, plane, _)| {
            reset.state[cell * self.ring.planes() + plane].inverted_if(start.bit(cell, plane))
        });
        let found = sat::first_possible(&reset.graph, &wrong.collect::<Vec<_>>(), deadline)?;
        Ok(found.map(|(at, _)| self.at_start(When::Reset, located[at].0, located[at].1)))
    }

    /// `usual` has the value that each hidden flip-flop has at the start of a run.
    fn in_one_clock(
        mut self,
        usual: &[bool],
        deadline: Deadline,
    ) -> Result<Option<Difference>, Stop> {
        let (ring, located) = (self.ring, self.located());
        let RingCircuit { graph, input, output, state, hidden, hidden_names, .. } =
            &mut self.circuit;
        let stored = state.iter().flatten().map(|bit| bit.map_or_else(|| graph.input(), |it| it.q));
        let stored: Vec<_> = stored.collect();
        let ticks: Option<Vec<_>> =
            ring.has_own_clocks().then(|| (0..ring.n()).map(|_| graph.input()).collect());
        let model = graph.record(|| ring.clock(&stored, input, ticks.as_deref()));

        let outputs = (0..output.len()).map(|at| Pair {
            cell: at % ring.n(),
            plane: ring.planes() + at / ring.n(),
            model: model.output[at],
            hardware: output[at],
        });
        let next_state = located.into_iter().map(|(cell, plane, flip_flop)| {
            let tick = ticks.as_ref().map_or(Wire::HIGH, |ticks| ticks[flip_flop.clock]);
            let hardware = graph.mux(tick, flip_flop.d, flip_flop.q);
            Pair { cell, plane, model: model.next[cell * ring.planes() + plane], hardware }
        });
        let mut pairs: Vec<_> = outputs.chain(next_state).collect();
        // Neighbours share logic, and so should share a solver.
        pairs.sort_by_key(|pair| pair.cell);
        let differs: Vec<_> =
            pairs.iter().map(|pair| graph.xor(pair.model, pair.hardware)).collect();
        let Some((mut at, mut example)) = sat::first_possible(graph, &differs, deadline)? else {
            return Ok(None);
        };

        // A difference that needs nothing of the hidden flip-flops makes the better scenario.
        let as_usual: Vec<_> =
            hidden.iter().zip(usual).map(|(it, &value)| it.q.inverted_if(!value)).collect();
        if as_usual.iter().any(|&wire| !example.value(wire)) {
            let mut solver = Solver::new(deadline);
            solver.add_clause(graph, differs[at..].iter().copied());
            if let Some(plain) = solver.solve(graph, &as_usual)? {
                at = differs.iter().position(|&wire| plain.value(wire)).expect("the clause holds");
                example = plain;
            }
        }
        let start = ring.power_on();
        let as_at_power_on = stored.iter().enumerate().map(|(index, wire)| {
            wire.inverted_if(!start.bit(index / ring.planes(), index % ring.planes()))
        });
        let quiet = input.iter().map(|&wire| !wire).chain(as_at_power_on).collect();
        let wishes = [as_usual.clone(), ticks.clone().unwrap_or_default(), quiet];
        let example = simplified(graph, example, differs[at], &wishes);

        let Pair { cell, plane, model, .. } = pairs[at];
        let unusual = hidden_names
            .iter()
            .zip(as_usual)
            .zip(usual)
            .filter(|((_, wire), _)| !example.value(*wire));
        Ok(Some(Difference {
            when: if plane < ring.planes() { When::NextState } else { When::Output },
            cell,
            signal: ring.plane_name(plane),
            expected: example.value(model),
            hidden: unusual.map(|((name, _), usual)| (name.clone(), !usual)).collect(),
            scenario: one_step(ring, &example, &stored, input, ticks.as_deref()),
        }))
    }
}

fn one_step(
    ring: &RingModel,
    example: &Assignment,
    stored: &[Wire],
    input: &[Wire],
    ticks: Option<&[Wire]>,
) -> Scenario {
    let on_port = |port, cell| example.value(input[port * ring.n() + cell]);
    let ticks = |cell| ticks.is_none_or(|ticks: &[Wire]| example.value(ticks[cell]));
    let mut scenario = Scenario::new(ring.clone(), 1);
    scenario.start =
        ring.state_from_fn(|cell, plane| example.value(stored[cell * ring.planes() + plane]));
    scenario.schedule = vec![Stimulus::from_fn(ring, on_port, ticks)];
    scenario
}
