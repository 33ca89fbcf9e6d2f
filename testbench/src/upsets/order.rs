//! An order of a block's variables in which its diagrams stay small.
//!
//! Bits that meet in a gate should be neighbours, and what selects among them should come first.
//! Where selecting ends and data begins is a guess, so a few guesses are tried. A poor order costs
//! only time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::Machine;
use crate::bdd::Space;
use crate::gates::{Block, Gate, Wire};
use crate::limits::Limits;

/// A wire that enables this many AND gates is taken to select, as a write enable does.
const FAN_OUTS: [usize; 3] = [4, 12, usize::MAX];
/// A wire that depends on more variables than this sums up data, and does not select by them.
const MOST_SELECTORS: usize = 20;
const TRIAL_MEMORY: u64 = 32 << 20;

/// The block's input gates, in the order that gives the smallest diagrams of its logic.
pub(super) fn best(block: &Block, limits: Limits, abandoned: &Arc<AtomicBool>) -> Vec<usize> {
    let size = |order: &Vec<usize>| {
        let limits = Limits { memory: TRIAL_MEMORY, ..limits };
        Space::with(block.circuit.flip_flops.len(), limits, Arc::clone(abandoned), |space| {
            Machine::size_of_logic(&space, block, order).unwrap_or(usize::MAX)
        })
    };
    let guesses = FAN_OUTS.map(|fan_out| guess(block, fan_out));
    guesses.into_iter().unique().min_by_key(size).expect("there are guesses")
}

fn guess(block: &Block, fan_out: usize) -> Vec<usize> {
    let gates = block.circuit.graph.gates();
    let inside = block.needed();
    let mut enables = vec![0; gates.len()];
    for (_, gate) in
        gates.iter().enumerate().filter(|&(at, gate)| inside[at] && matches!(gate, Gate::And(..)))
    {
        gate.operands().for_each(|wire| enables[wire.gate()] += 1);
    }
    let is_broadcast = |gate: usize| enables[gate] >= fan_out;

    // The variables of each gate, or `None` once there are too many.
    let mut supports: Vec<Option<Vec<usize>>> = Vec::with_capacity(gates.len());
    let mut selectors: FxHashSet<_> = block.reset.iter().map(|(_, wire)| wire.gate()).collect();
    for (index, gate) in gates.iter().enumerate() {
        let own = if *gate == Gate::Input { vec![index] } else { Vec::new() };
        let support = gate.operands().try_fold(own, |all, wire| {
            let merged =
                all.iter().merge(supports[wire.gate()].as_ref()?).dedup().copied().collect_vec();
            (merged.len() <= MOST_SELECTORS).then_some(merged)
        });
        selectors.extend(support.iter().flatten().filter(|_| is_broadcast(index)));
        supports.push(support);
    }
    let roots = roots(block);
    let mut order = interleave(gates, &roots, |gate| selectors.contains(&gate), |_| false);
    order.extend(interleave(gates, &roots, |gate| !selectors.contains(&gate), is_broadcast));
    order
}

/// The outputs, and then each next state with its flip-flop, nearest to the outputs first.
fn roots(block: &Block) -> Vec<(Wire, Option<usize>)> {
    let gates = block.circuit.graph.gates();
    let next: FxHashMap<_, _> =
        block.circuit.flip_flops.iter().map(|it| (it.q.gate(), it.d)).collect();
    let mut waiting: VecDeque<_> = block.watched().map(|wire| (wire, None)).collect();
    let (mut roots, mut seen) = (Vec::new(), vec![false; gates.len()]);
    let mut unwatched = block.circuit.flip_flops.iter().map(|it| (it.q, None));
    while let Some(root) = waiting.pop_front().or_else(|| unwatched.next()) {
        let mut pending = vec![root.0.gate()];
        while let Some(gate) = pending.pop() {
            if !std::mem::replace(&mut seen[gate], true) {
                pending.extend(gates[gate].operands().rev().map(Wire::gate));
                waiting.extend(next.get(&gate).map(|&d| (d, Some(gate))));
            }
        }
        roots.push(root);
    }
    roots
}

/// Walks each root depth first, and puts a new variable next to the one that it met last (Fujii,
/// Ootomo and Hori). Only variables that are `wanted` count, and none met through a broadcast.
fn interleave(
    gates: &[Gate],
    roots: &[(Wire, Option<usize>)],
    wanted: impl Fn(usize) -> bool,
    is_broadcast: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let mut depths = Vec::<u32>::with_capacity(gates.len());
    for gate in gates {
        depths.push(gate.operands().map(|wire| depths[wire.gate()] + 1).max().unwrap_or(0));
    }
    let mut order = Vec::new();
    // For each gate that has been walked, the last variable that was met in it.
    let mut last_met: Vec<Option<Option<usize>>> = vec![None; gates.len()];
    for &(root, own) in roots {
        // New variables wait in `fresh` until this root meets one that has a place.
        let (mut fresh, mut place) = (Vec::new(), None);
        let mut pending: Vec<_> =
            own.into_iter().chain([root.gate()]).map(|gate| (gate, false)).collect();
        while let Some((gate, is_done)) = pending.pop() {
            if is_done {
                let operands = gates[gate].operands().sorted_by_key(|wire| depths[wire.gate()]);
                let met = operands.filter_map(|wire| last_met[wire.gate()].flatten()).next();
                last_met[gate] = Some(met.filter(|_| !is_broadcast(gate)));
            } else if let Some(met) = last_met[gate] {
                if let Some(at) = met.and_then(|met| order.iter().position(|&it| it == met)) {
                    place = Some(at + 1 + fresh.len());
                    order.splice(at..at, fresh.drain(..));
                }
            } else if gates[gate] == Gate::Input {
                last_met[gate] = Some(wanted(gate).then_some(gate));
                match &mut place {
                    _ if !wanted(gate) => {}
                    Some(at) => {
                        order.insert(*at, gate);
                        *at += 1;
                    }
                    None => fresh.push(gate),
                }
            } else {
                let operands = gates[gate].operands().sorted_by_key(|wire| depths[wire.gate()]);
                pending.push((gate, true));
                pending.extend(operands.map(|wire| (wire.gate(), false)));
            }
        }
        order.append(&mut fresh);
    }
    order
}
