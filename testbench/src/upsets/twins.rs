//! A block beside its twin, which has the same inputs and no upset.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::relation::{Relation, Update};
use crate::bdd::{Renaming, Set, Variable};
use crate::limits::Stop;

pub(super) struct Twins<'a> {
    machine: &'a Machine<'a>,
    /// Each normal state, in both.
    alike: Set,
    /// Any state, in both.
    equal: Set,
    /// For each output bit, the pairs of states in which it can differ.
    differing: Vec<Set>,
    relation: Relation,
}

impl<'a> Twins<'a> {
    pub fn new(machine: &'a Machine<'a>, normal: &Set) -> Result<Self, Stop> {
        let Machine { space, stored, undefined, .. } = machine;
        let pairs = stored.iter().map(|bit| (&bit.now, &bit.twin));
        let pairs: Vec<_> = pairs.chain(undefined.iter().map(|(own, twin)| (own, twin))).collect();
        let as_twin = Renaming::new(pairs.iter().copied())?;
        let twin_of: FxHashMap<_, _> =
            pairs.iter().map(|(own, twin)| (own.number(), *twin)).collect();
        let twin =
            |variable: &Variable| (*twin_of.get(&variable.number()).unwrap_or(&variable)).clone();

        let mut updates = machine.updates(&machine.running);
        let twins = updates.iter().zip(stored).map(|(update, bit)| Update {
            now: bit.twin.clone(),
            next: bit.twin_next.clone(),
            value: update.value.renamed(&as_twin),
            reads: update.reads.iter().map(twin).collect(),
        });
        updates.extend(twins.collect::<Vec<_>>());
        let mut bits: Vec<_> = stored.iter().collect();
        bits.sort_by_key(|bit| bit.now.number());
        let equal = space.all(bits.into_iter().map(|bit| !(&bit.now.high ^ &bit.twin.high)));
        let twins_undefined = machine.all_undefined.renamed(&as_twin);
        let can_differ = |output: &Set| {
            machine.possible(&(output.renamed(&as_twin) ^ output)).forgetting(&twins_undefined)
        };
        Ok(Self {
            machine,
            alike: normal & &equal,
            equal,
            differing: machine.outputs.iter().map(can_differ).collect(),
            relation: Relation::new(space, updates)?,
        })
    }

    /// Twins that have come to agree stay so, and are not followed further.
    pub fn is_masked(&self, flip_flop: usize) -> Result<bool, Stop> {
        let mut front = self.machine.flipped(&self.alike, flip_flop);
        let mut seen = &self.equal | &front;
        while !front.is_empty()? {
            for differing in &self.differing {
                if front.meets(differing)? {
                    return Ok(false);
                }
            }
            front = self.relation.image(&front) & &!&seen;
            seen = seen | &front;
        }
        Ok(true)
    }
}
