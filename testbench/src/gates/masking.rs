//! The proof that a protected ring masks upsets, which leaves a plain ring to prove the rest about.
//!
//! A SAT solver shows that the outputs and the next state depend on nothing but the votes of the
//! copies, and that all copies take the same next value. So one flipped copy changes nothing and is
//! gone a clock later, and from any state the votes go on as one set of flip-flops would.

use std::fmt;

use itertools::Itertools;
use ringsmith_sim::ring::{COPIES, RingModel, Scenario, Stimulus, majority};

use super::{FlipFlop, GatesError, RingCircuit, Substitution, Wire};
use crate::limits::Deadline;
use crate::sat;

/// A way in which an upset gets past the votes.
#[derive(Clone, Debug)]
pub struct Breach {
    /// What goes wrong.
    pub shows: String,
    /// One step from a state in which it does.
    pub scenario: Scenario,
}

impl fmt::Display for Breach {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.shows)
    }
}

/// The copies of one bit of the plain ring's state.
struct Triple {
    cell: usize,
    plane: usize,
    copies: [FlipFlop; COPIES],
}

fn triples(ring: &RingModel, circuit: &RingCircuit) -> Vec<Triple> {
    let plain = ring.unprotected();
    let triple = |cell, plane| {
        let [a, b, c] =
            [0, 1, 2].map(|copy| circuit.state_bit(cell, copy * plain.planes() + plane));
        Some(Triple { cell, plane, copies: [a?, b?, c?] })
    };
    let places = (0..ring.n()).flat_map(|cell| (0..plain.planes()).map(move |plane| (cell, plane)));
    places.filter_map(|(cell, plane)| triple(cell, plane)).collect()
}

/// The reset is left free, so all copies are also shown to take the same value under it.
fn first_breach(ring: &RingModel, circuit: &RingCircuit) -> Result<Option<Breach>, GatesError> {
    let (triples, mut graph) = (triples(ring, circuit), circuit.graph.clone());
    let name = |it: &Triple| format!("`{}` of cell {}", ring.plane_name(it.plane), it.cell);
    let starts_apart = |it: &&Triple| {
        circuit.reset.is_none() && !it.copies.iter().map(|copy| copy.power_on).all_equal()
    };
    if let Some(triple) = triples.iter().find(starts_apart) {
        let shows = format!("the copies of {} power on with different values", name(triple));
        return Ok(Some(Breach { shows, scenario: Scenario::new(ring.clone(), 1) }));
    }

    let mut voted: Vec<_> = circuit.hidden.iter().map(|it| (it.q, Wire::LOW)).collect();
    for Triple { copies, .. } in &triples {
        let vote = graph.record(|| majority(copies.map(|copy| copy.q)));
        voted.extend(copies.map(|copy| (copy.q, vote)));
    }
    let voted = Substitution::new(&mut graph, voted);
    let mut claims = Vec::new();
    for (cell, &output) in circuit.output.iter().enumerate() {
        let (port, cell) = (ring.plane_name(ring.planes() + cell / ring.n()), cell % ring.n());
        let shows = format!(
            "a flip-flop that is outvoted, or has no copies, changes `{port}` of cell {cell}"
        );
        claims.push((cell, graph.xor(output, voted.of(output)), shows));
    }
    for triple in &triples {
        for copy in triple.copies {
            let shows = format!(
                "a copy of {} does not take the next value that the votes give",
                name(triple)
            );
            claims.push((triple.cell, graph.xor(copy.d, voted.of(triple.copies[0].d)), shows));
        }
    }
    // Neighbours share logic, and so should share a solver.
    claims.sort_by_key(|claim| claim.0);
    let wrong: Vec<_> = claims.iter().map(|claim| claim.1).collect();
    Ok(sat::first_possible(&graph, &wrong, Deadline::NEVER)?.map(|(at, example)| {
        let held =
            |cell, plane| circuit.state_bit(cell, plane).is_some_and(|it| example.value(it.q));
        let input = |port, cell| example.value(circuit.input[port * ring.n() + cell]);
        let scenario = Scenario {
            start: ring.state_from_fn(held),
            schedule: vec![Stimulus::from_fn(ring, input, |_| true)],
            ..Scenario::new(ring.clone(), 1)
        };
        Breach { shows: claims.swap_remove(at).2, scenario }
    }))
}

/// The circuit of the protected `ring` as the plain ring that its votes are, unless it has a breach.
pub(super) fn votes_of(
    ring: &RingModel,
    mut circuit: RingCircuit,
) -> Result<RingCircuit, GatesError> {
    if let Some(breach) = first_breach(ring, &circuit)? {
        return Err(GatesError::Unmasked(breach.into()));
    }
    let copies = triples(ring, &circuit).into_iter();
    let merged = copies.flat_map(|it| it.copies.map(|copy| (copy.q, it.copies[0].q)));
    let hidden = circuit.hidden.drain(..).map(|it| (it.q, Wire::LOW));
    let merged = Substitution::new(&mut circuit.graph, merged.chain(hidden));
    circuit.hidden_names.clear();
    circuit.output.iter_mut().for_each(|wire| *wire = merged.of(*wire));
    circuit.keep_planes(ring.planes_of_a_copy());
    circuit.state.iter_mut().flatten().flatten().for_each(|it| it.d = merged.of(it.d));
    Ok(circuit)
}
