//! A block as sets: its flip-flops and inputs as variables, and its logic as functions of them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::relation::{Relation, Update};
use crate::bdd::{Point, Renaming, Set, Space, Variable};
use crate::gates::{Block, Storage, Wire};
use crate::limits::Stop;

/// A flip-flop before and after a clock, and the same in the twin.
pub(super) struct Stored {
    pub now: Variable,
    pub next: Variable,
    pub twin: Variable,
    pub twin_next: Variable,
}

pub(super) struct Machine<'a> {
    pub space: Rc<Space>,
    pub block: &'a Block,
    /// In the order of the block's flip-flops.
    pub stored: Vec<Stored>,
    /// The variable of each input gate that matters, but for the reset.
    pub variables: FxHashMap<usize, Variable>,
    /// Each undefined value, and the twin's own.
    pub undefined: Vec<(Variable, Variable)>,
    /// The next value of each flip-flop while the reset is inactive.
    pub running: Vec<Set>,
    /// The same while it is active, if there is one.
    pub resetting: Option<Vec<Set>>,
    pub outputs: Vec<Set>,
    pub legal: Option<Set>,
    pub power_on: Set,
    pub all_inputs: Set,
    pub all_undefined: Set,
    one_clock: Renaming,
}

impl<'a> Machine<'a> {
    /// `order` lists the input gates, from the top of the diagrams down.
    pub fn new(space: Rc<Space>, block: &'a Block, order: &[usize]) -> Result<Self, Stop> {
        let circuit = &block.circuit;
        let is_stored: FxHashSet<_> = circuit.flip_flops.iter().map(|it| it.q.gate()).collect();
        let is_undefined: FxHashSet<_> =
            circuit.undefined.iter().map(|it| it.wire.gate()).collect();
        let (mut variables, mut stored) = (FxHashMap::default(), FxHashMap::default());
        let (mut inputs, mut undefined) = (Vec::new(), Vec::new());
        for &gate in order.iter().filter(|&&gate| !is_reset(block, gate)) {
            let now = space.variable();
            variables.insert(gate, now.clone());
            if is_stored.contains(&gate) {
                let [next, twin, twin_next] = [(); 3].map(|()| space.variable());
                stored.insert(gate, Stored { now, next, twin, twin_next });
            } else if is_undefined.contains(&gate) {
                undefined.push((now, space.variable()));
            } else {
                inputs.push(now.high);
            }
        }
        let stored = circuit.flip_flops.iter().map(|it| stored.remove(&it.q.gate()));
        let stored: Vec<_> = stored.map(|it| it.expect("the order has every flip-flop")).collect();

        let next_state =
            |value: &dyn Fn(Wire) -> Set| circuit.flip_flops.iter().map(|it| value(it.d)).collect();
        let value = evaluate(&space, block, &variables, false);
        let running: Vec<_> = next_state(&value);
        let initial = circuit.flip_flops.iter().zip(&stored);
        let initial =
            initial.filter_map(|(it, bit)| Some(bit.now.high.clone().inverted_if(!it.power_on?)));
        Ok(Self {
            one_clock: Renaming::putting(stored.iter().map(|bit| &bit.now).zip(&running))?,
            resetting: block
                .reset
                .as_ref()
                .map(|_| next_state(&evaluate(&space, block, &variables, true))),
            outputs: circuit.outputs.values().flatten().map(|&wire| value(wire)).collect(),
            legal: block.legal.map(&value),
            power_on: space.all(initial),
            all_inputs: space.all(inputs.into_iter()),
            all_undefined: space.all(undefined.iter().map(|(own, _)| own.high.clone())),
            space,
            block,
            stored,
            variables,
            undefined,
            running,
        })
    }

    /// The nodes that the block's logic takes in this order.
    pub fn size_of_logic(space: &Rc<Space>, block: &Block, order: &[usize]) -> Result<usize, Stop> {
        let variables = order.iter().map(|&gate| (gate, space.variable())).collect();
        let value = evaluate(space, block, &variables, false);
        let next_state = block.circuit.flip_flops.iter().map(|flip_flop| flip_flop.d);
        block.watched().chain(next_state).map(|wire| value(wire).nodes()).sum()
    }

    /// How each flip-flop changes, if these are their next values.
    pub fn updates(&self, values: &[Set]) -> Vec<Update> {
        let flip_flops = self.block.circuit.flip_flops.iter().zip(&self.stored).zip(values);
        let update = |((flip_flop, bit), value): ((&Storage, &Stored), &Set)| Update {
            now: bit.now.clone(),
            next: bit.next.clone(),
            value: value.clone(),
            reads: self.reads(flip_flop.d),
        };
        flip_flops.map(update).collect()
    }

    pub fn relation(&self, values: &[Set]) -> Result<Relation, Stop> {
        Relation::new(&self.space, self.updates(values))
    }

    fn reads(&self, wire: Wire) -> Vec<Variable> {
        let gates = self.block.circuit.graph.gates();
        let (mut seen, mut pending) = (FxHashSet::default(), vec![wire.gate()]);
        while let Some(gate) = pending.pop() {
            if seen.insert(gate) {
                pending.extend(gates[gate].operands().map(Wire::gate));
            }
        }
        seen.iter().filter_map(|gate| self.variables.get(gate).cloned()).collect()
    }

    /// The states, inputs and undefined values that lead into `states`.
    pub fn leading_into(&self, states: &Set) -> Set {
        states.renamed(&self.one_clock)
    }

    /// The states in which `condition` can hold.
    pub fn possible(&self, condition: &Set) -> Set {
        condition.forgetting(&(&self.all_inputs & &self.all_undefined))
    }

    /// The states from which a clock can lead into `states`.
    pub fn preimage(&self, states: &Set) -> Set {
        self.possible(&self.leading_into(states))
    }

    /// The states from which some inputs lead into `states`, whatever the undefined values are.
    pub fn steered_into(&self, states: &Set) -> Set {
        (!(!self.leading_into(states)).forgetting(&self.all_undefined)).forgetting(&self.all_inputs)
    }

    /// `states`, each with one flip-flop inverted.
    pub fn flipped(&self, states: &Set, flip_flop: usize) -> Set {
        let high = &self.stored[flip_flop].now.high;
        let side = |was: &Set| states.joined(was, high) & &!was;
        side(high) | &side(&!high)
    }

    /// The set of just the state at `point`.
    pub fn state_at(&self, point: &Point) -> Set {
        let bits = self.stored.iter().map(|bit| &bit.now);
        let mut bits: Vec<_> = bits.collect();
        bits.sort_by_key(|bit| bit.number());
        self.space.all(bits.into_iter().map(|bit| bit.high.clone().inverted_if(!point.value(bit))))
    }
}

fn is_reset(block: &Block, gate: usize) -> bool {
    block.reset.as_ref().is_some_and(|(_, wire)| wire.gate() == gate)
}

/// Works out every gate that matters, and returns the means to look a wire up.
fn evaluate(
    space: &Rc<Space>,
    block: &Block,
    variables: &FxHashMap<usize, Variable>,
    resetting: bool,
) -> Box<dyn Fn(Wire) -> Set> {
    let reset = block
        .reset
        .iter()
        .map(|&(_, wire)| (wire.gate(), space.constant(resetting != wire.is_inverted())));
    let sources = variables.iter().map(|(&gate, variable)| (gate, variable.high.clone()));
    space.evaluate(&block.circuit.graph, &block.needed(), sources.chain(reset))
}
