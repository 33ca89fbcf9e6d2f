//! Single runs, picked out of the sets of all runs.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::machine::Machine;
use super::recovery::{Normal, Trap, first_where};
use crate::bdd::{Point, Set};
use crate::gates::Block;
use crate::limits::Stop;
use crate::sat::Assignment;

/// How many clocks a run goes on in its trap, to show that it stays there.
const CLOCKS_IN_THE_TRAP: usize = 16;

/// A run of a block that ends where it can stay abnormal for ever.
#[derive(Clone, Debug)]
pub struct Witness {
    /// For each clock, the input gates that are high before its edge.
    clocks: Vec<FxHashSet<usize>>,
    /// The clock before which a flip-flop is flipped, and which. A run without starts in its trap.
    pub upset: Option<(usize, usize)>,
    /// The first clock in the trap.
    pub trapped_at: usize,
}

impl Witness {
    /// The value of every wire before each clock edge.
    pub(super) fn values<'a>(&'a self, block: &'a Block) -> impl Iterator<Item = Assignment> + 'a {
        self.clocks
            .iter()
            .map(|high| Assignment::new(&block.circuit.graph, |gate| high.contains(&gate)))
    }
}

/// The shortest run from reset in which flipping this flip-flop leads into the trap.
pub(super) fn upset(
    machine: &Machine,
    normal: &Normal,
    flip_flop: usize,
    trap: Trap,
) -> Result<Witness, Stop> {
    let mut best: Option<(usize, usize, Set)> = None;
    for (after, doomed) in trap.iter().enumerate() {
        let most = best.as_ref().map_or(usize::MAX, |(before, after, _)| before + after);
        let Some(room) = most.checked_sub(after).filter(|&room| room > 0) else { break };
        let fatal = machine.flipped(doomed, flip_flop) & &normal.recovered;
        let layers = &normal.layers[..room.min(normal.layers.len())];
        if let Some(before) = first_where(layers, |layer| layer.meets(&fatal))? {
            best = Some((before, after, fatal & &layers[before]));
        }
    }
    let (before, after, fatal) = best.expect("the search found that it can be trapped");

    let struck = member(&fatal)?;
    let mut run = Run { machine, clocks: Vec::new() };
    let mut state = machine.state_at(&struck);
    for layer in normal.layers[..before].iter().rev() {
        state = run.step_back(&state, layer, &machine.running, false)?;
    }
    if let Some((resetting, relation)) = machine.resetting.as_ref().zip(normal.resetting.as_ref()) {
        let mut layers = vec![machine.power_on.clone()];
        while let next = relation.image(&layers[layers.len() - 1])
            && !next.meets(&state)?
        {
            layers.push(next);
        }
        for layer in layers.iter().rev() {
            state = run.step_back(&state, layer, resetting, true)?;
        }
    }
    run.clocks.reverse();

    let upset_at = run.clocks.len();
    let mut state = machine.flipped(&machine.state_at(&struck), flip_flop);
    for nearer in trap[..after].iter().rev() {
        state = run.step(&state, &machine.leading_into(nearer))?;
    }
    run.stay(state, &trap[0], Some((upset_at, flip_flop)))
}

/// A run that starts in the trap.
pub(super) fn inside(machine: &Machine, trap: Trap) -> Result<Witness, Stop> {
    Run { machine, clocks: Vec::new() }.stay(machine.state_at(&member(&trap[0])?), &trap[0], None)
}

fn member(set: &Set) -> Result<Point, Stop> {
    Ok(set.first()?.expect("the search found a run that goes on"))
}

struct Run<'a> {
    machine: &'a Machine<'a>,
    clocks: Vec<FxHashSet<usize>>,
}

impl Run<'_> {
    fn record(&mut self, point: &Point, resetting: bool) {
        let high = self.machine.variables.iter().filter(|(_, variable)| point.value(variable));
        let reset =
            self.machine.block.reset.iter().filter(|(_, wire)| resetting != wire.is_inverted());
        self.clocks
            .push(high.map(|(&gate, _)| gate).chain(reset.map(|(_, wire)| wire.gate())).collect());
    }

    /// Adds a clock from `layer` that ends in `state`, and returns the state that it starts in.
    fn step_back(
        &mut self,
        state: &Set,
        layer: &Set,
        values: &[Set],
        resetting: bool,
    ) -> Result<Set, Stop> {
        let wanted = member(state)?;
        let bits = self.machine.stored.iter().zip(values);
        // What selects comes first in the order, and narrows the rest down.
        let bits = bits.sorted_by_key(|(bit, _)| bit.now.number());
        let ways = bits.fold(layer.clone(), |ways, (bit, value)| {
            ways & &value.clone().inverted_if(!wanted.value(&bit.now))
        });
        let point = member(&ways)?;
        self.record(&point, resetting);
        Ok(self.machine.state_at(&point))
    }

    /// Adds a clock from `state` that is one of `clocks`, and returns the state that it ends in.
    fn step(&mut self, state: &Set, clocks: &Set) -> Result<Set, Stop> {
        let machine = self.machine;
        let point = member(&(clocks & state))?;
        self.record(&point, false);
        let bits =
            machine.stored.iter().zip(&machine.running).sorted_by_key(|(bit, _)| bit.now.number());
        let bits =
            bits.map(|(bit, value)| Ok(bit.now.high.clone().inverted_if(!value.contains(&point)?)));
        Ok(machine.space.all(bits.collect::<Result<Vec<_>, Stop>>()?.into_iter()))
    }

    fn stay(
        mut self,
        mut state: Set,
        trap: &Set,
        upset: Option<(usize, usize)>,
    ) -> Result<Witness, Stop> {
        let (trapped_at, staying) = (self.clocks.len(), self.machine.leading_into(trap));
        for _ in 0..CLOCKS_IN_THE_TRAP {
            state = self.step(&state, &staying)?;
        }
        Ok(Witness { clocks: self.clocks, upset, trapped_at })
    }
}
