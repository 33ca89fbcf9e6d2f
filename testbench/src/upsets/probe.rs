//! A few random runs of the twins.
//!
//! One run in which their outputs differ settles that an upset is not masked. Finding it this way
//! spares the diagrams their worst case, which is twins that have drifted apart.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::machine::Machine;
use crate::bdd::Set;
use crate::gates::{Gate, Wire};
use crate::limits::Stop;

/// How many times 64 normal states are drawn.
const ROUNDS: usize = 8;
const MOST_CLOCKS: usize = 200;

/// A value in each of 64 runs, for every gate.
type Values = Vec<u64>;

pub(super) struct Probe<'a> {
    machine: &'a Machine<'a>,
    /// The gates that have to be evaluated, in order.
    logic: Vec<(usize, Gate)>,
    starts: Vec<Values>,
}

fn level(values: &Values, wire: Wire) -> u64 {
    if wire.is_inverted() { !values[wire.gate()] } else { values[wire.gate()] }
}

impl<'a> Probe<'a> {
    pub fn new(machine: &'a Machine<'a>, normal: &Set) -> Result<Self, Stop> {
        let (block, mut random) = (machine.block, Xoshiro256PlusPlus::seed_from_u64(0));
        let (gates, needed) = (block.circuit.graph.gates(), block.needed());
        let mut starts = vec![vec![0; gates.len()]; ROUNDS];
        for values in &mut starts {
            for lane in 0..u64::BITS {
                let point = normal.pick(|| random.random())?.expect("there are normal states");
                for (flip_flop, bit) in block.circuit.flip_flops.iter().zip(&machine.stored) {
                    values[flip_flop.q.gate()] |= u64::from(point.value(&bit.now)) << lane;
                }
            }
            if let Some((_, active)) = block.reset {
                values[active.gate()] = if active.is_inverted() { !0 } else { 0 };
            }
        }
        let logic = gates.iter().copied().enumerate().filter(|&(index, _)| needed[index]).collect();
        Ok(Self { machine, logic, starts })
    }

    /// Whether some run was found in which flipping this flip-flop changes an output.
    pub fn exposes(&self, flip_flop: usize) -> bool {
        let circuit = &self.machine.block.circuit;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(flip_flop as u64);
        for start in &self.starts {
            let mut twins = [start.clone(), start.clone()];
            twins[1][circuit.flip_flops[flip_flop].q.gate()] ^= !0;
            // In some runs an input is mostly low, and in some mostly high.
            let inputs = circuit.inputs.values().flatten();
            let inputs: Vec<_> =
                inputs.map(|wire| (wire.gate(), random.random::<[u64; 2]>())).collect();
            for _ in 0..MOST_CLOCKS {
                for &(gate, [biased, high]) in &inputs {
                    let [a, b, c]: [u64; 3] = random.random();
                    let value = a & !biased | (a & b & c ^ high) & biased;
                    twins.iter_mut().for_each(|values| values[gate] = value);
                }
                for values in &mut twins {
                    circuit
                        .undefined
                        .iter()
                        .for_each(|it| values[it.wire.gate()] = random.random());
                    self.settle(values);
                }
                if circuit
                    .outputs
                    .values()
                    .flatten()
                    .any(|&wire| level(&twins[0], wire) != level(&twins[1], wire))
                {
                    return true;
                }
                let [own, other] = twins.each_mut().map(|values| self.clock(values));
                if own == other {
                    break;
                }
            }
        }
        false
    }

    fn settle(&self, values: &mut Values) {
        for &(index, gate) in &self.logic {
            match gate {
                Gate::And(a, b) => values[index] = level(values, a) & level(values, b),
                Gate::Xor(a, b) => values[index] = level(values, a) ^ level(values, b),
                Gate::Low | Gate::Input => {}
            }
        }
    }

    /// Stores the next state, and returns it.
    fn clock(&self, values: &mut Values) -> Vec<u64> {
        let flip_flops = &self.machine.block.circuit.flip_flops;
        let next: Vec<_> = flip_flops.iter().map(|it| level(values, it.d)).collect();
        flip_flops.iter().zip(&next).for_each(|(it, &value)| values[it.q.gate()] = value);
        next
    }
}
