//! The steps of a block, held in parts so that no diagram has to know all of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

use crate::bdd::{Renaming, Set, Space, Variable};
use crate::limits::Stop;

/// Parts are merged until they have this many nodes.
const NODES_PER_PART: usize = 2000;

/// How one flip-flop changes.
pub(super) struct Update {
    pub now: Variable,
    pub next: Variable,
    /// Where its next value is 1.
    pub value: Set,
    /// The variables that `value` may depend on.
    pub reads: Vec<Variable>,
}

pub(super) struct Relation {
    /// Each part, with the variables that no later one reads.
    parts: Vec<(Set, Set)>,
    next_as_now: Renaming,
}

impl Relation {
    pub fn new(space: &Rc<Space>, mut updates: Vec<Update>) -> Result<Self, Stop> {
        updates.sort_by_key(|update| std::cmp::Reverse(update.now.number()));
        let mut parts = vec![space.constant(true)];
        let mut last_readers: BTreeMap<_, _> =
            updates.iter().map(|update| (update.now.number(), (&update.now, 0))).collect();
        for update in &updates {
            let (step, last) = (!(&update.value ^ &update.next.high), parts.len() - 1);
            let merged = (parts[last].nodes()? < NODES_PER_PART).then(|| &parts[last] & &step);
            match merged {
                Some(merged) if merged.nodes()? < 2 * NODES_PER_PART => parts[last] = merged,
                _ => parts.push(step),
            }
            last_readers.extend(update.reads.iter().map(|it| (it.number(), (it, parts.len() - 1))));
        }
        let done =
            last_readers.into_values().map(|(variable, part)| (part, variable)).into_group_map();
        let forgotten =
            |part| space.all(done.get(&part).into_iter().flatten().map(|it| it.high.clone()));
        Ok(Self {
            parts: parts.into_iter().enumerate().map(|(at, part)| (part, forgotten(at))).collect(),
            next_as_now: Renaming::new(updates.iter().map(|update| (&update.next, &update.now)))?,
        })
    }

    /// The states that follow `states`, for some inputs.
    pub fn image(&self, states: &Set) -> Set {
        let join = |states: Set, (part, done): &(Set, Set)| states.joined(part, done);
        self.parts.iter().fold(states.clone(), join).renamed(&self.next_as_now)
    }

    /// The states within 0, 1, 2... steps of `start`, until no more come.
    pub fn layers(&self, start: Set) -> Result<Vec<Set>, Stop> {
        let (mut front, mut layers) = (start.clone(), vec![start]);
        loop {
            let reached = &layers[layers.len() - 1];
            let new = self.image(&front) & &!reached;
            if new.is_empty()? {
                return Ok(layers);
            }
            let reached = reached | &new;
            front = if new.nodes()? < reached.nodes()? { new } else { reached.clone() };
            layers.push(reached);
        }
    }
}
