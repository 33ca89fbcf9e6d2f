//! The hardware under test, ready to be copied into a kernel cell by cell.

use std::collections::VecDeque;

use ringsmith_sim::ring::RingModel;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::Layout;
use crate::campaign::kernel::Slot;
use crate::gates::{FlipFlop, RingCircuit, Wire};

/// What an input gate of the hardware stands for.
#[derive(Clone, Copy)]
pub(super) enum Pin {
    Stored(Slot),
    Input { port: usize, cell: usize },
}

/// The circuit under test, with a place in the kernel for each of its inputs and flip-flops.
pub(super) struct PlacedCircuit<'a> {
    pub circuit: &'a RingCircuit,
    pub pins: FxHashMap<usize, Pin>,
    /// For each cell, the flip-flops outside the state path that are nearest to it.
    pub hidden: Vec<Vec<(Slot, FlipFlop)>>,
}

impl<'a> PlacedCircuit<'a> {
    pub fn new(ring: &RingModel, circuit: &'a RingCircuit) -> Self {
        let (planes, layout) = (ring.planes(), Layout::of(ring));
        let inputs = circuit.input.iter().enumerate();
        let mut pins: FxHashMap<_, _> = inputs
            .map(|(at, wire)| {
                (wire.gate(), Pin::Input { port: at / ring.n(), cell: at % ring.n() })
            })
            .collect();
        for (at, flip_flop) in circuit.state.iter().flatten().enumerate() {
            let slot = layout.state(at / planes, at % planes);
            pins.extend(flip_flop.map(|flip_flop| (flip_flop.q.gate(), Pin::Stored(slot))));
        }

        let mut slots = (0..).map(|index| layout.hidden(index));
        let mut place = |flip_flop: FlipFlop| {
            let slot = slots.next().expect("an endless range");
            pins.insert(flip_flop.q.gate(), Pin::Stored(slot));
            (slot, flip_flop)
        };
        let hidden = hidden_by_cell(ring, circuit).into_iter();
        let hidden = hidden.map(|cell| cell.into_iter().map(&mut place).collect()).collect();
        Self { circuit, pins, hidden }
    }
}

/// Searches outwards from what is compared in each cell. A flip-flop that is never reached cannot
/// affect the verdict, and is left out.
fn hidden_by_cell(ring: &RingModel, circuit: &RingCircuit) -> Vec<Vec<FlipFlop>> {
    let mut unplaced: FxHashMap<usize, FlipFlop> =
        circuit.hidden.iter().map(|flip_flop| (flip_flop.q.gate(), *flip_flop)).collect();
    let mut roots = VecDeque::new();
    for cell in 0..ring.n() {
        roots.extend(circuit.output.iter().skip(cell).step_by(ring.n()).map(|&wire| (cell, wire)));
        let located = (0..ring.planes()).filter_map(|plane| circuit.state_bit(cell, plane));
        roots.extend(located.map(|flip_flop| (cell, flip_flop.d)));
    }
    let mut by_cell = vec![Vec::new(); ring.n()];
    let mut seen = FxHashSet::default();
    while let Some((cell, root)) = roots.pop_front().filter(|_| !unplaced.is_empty()) {
        let mut pending = vec![root.gate()];
        while let Some(gate) = pending.pop() {
            if let Some(flip_flop) = unplaced.remove(&gate) {
                by_cell[cell].push(flip_flop);
                roots.push_back((cell, flip_flop.d));
            } else if seen.insert(gate) {
                pending.extend(circuit.graph.gates()[gate].operands().map(Wire::gate));
            }
        }
    }
    by_cell
}
