//! What a ring's campaign takes for granted before it has run.

use ringsmith_sim::assumptions::{Assumptions, some_of};

use super::kernel;
use super::population::Population;
use crate::campaign::Starts;
use crate::cosim::tied_high;
use crate::gates::RingCircuit;
use crate::hardware::Hardware;

/// `explores` says that further scenarios have random inputs.
pub(super) fn of_scenarios(
    hardware: &Hardware,
    population: &Population,
    scenarios: u64,
    explores: bool,
) -> Assumptions {
    let (ring, mut premises) = (hardware.ring(), Assumptions::default());
    if population.has_fixed_inputs() && !explores {
        premises.add(tied_high(ring, hardware.ports().name(ring.input_name())));
    }
    let states = 1u64.checked_shl(ring.state_bits().count() as u32).unwrap_or(u64::MAX);
    premises.extend(ring.algorithm().coins.iter().filter_map(kernel::rounding_of));
    if population.is_deterministic()
        && population.starts() == (Starts::Random { upsets: 0 })
        && scenarios > states
    {
        premises.add(format!("scenarios repeat, as only their {states} starts can differ"));
    }
    if ring.algorithm().legal.always {
        premises.add(
            "a recovery was timed to the first state in which the predicate of `legal always` \
                 holds, though it may not last",
        );
    }
    if !ring.algorithm().goal.keeps_moving() {
        premises.add("the rule's goal was not judged; `ringsmith check` does that");
    }
    premises
}

pub(super) fn of_circuit(circuit: &RingCircuit, population: &Population) -> Assumptions {
    let (mut premises, ring) = (circuit.assumptions.clone(), &population.ring);
    let model = ring.power_on();
    let differs = ring.state_bits().filter(|bit| {
        let flip_flop = circuit.state_bit(bit.cell, bit.plane);
        flip_flop.is_some_and(|it| it.power_on != model.bit(bit.cell, bit.plane))
    });
    let differs: Vec<_> =
        differs.map(|bit| format!("{}.{}", bit.cell, ring.plane_name(bit.plane))).collect();
    if !differs.is_empty() {
        premises.add(format!(
            "no scenario starts at power-on, where the hardware differs from the model in {}",
            some_of(&differs)
        ));
    }
    if !population.hidden.is_empty() {
        premises.add(format!(
            "flip-flops off the state path started at their power-on values: {}",
            some_of(&population.hidden)
        ));
    }
    premises
}
