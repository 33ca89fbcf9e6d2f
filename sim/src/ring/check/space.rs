//! A ring's states and steps, as sets and relations, within a limit of memory.

use ringsmith_gates::{Gate, Wire};
use rustc_hash::FxHashMap;

use super::CheckError;
use super::cell_table::Entry;
use super::relation::{Choice, Choices, Relation, Relations, Symbol, Total};
use super::sets::{ALL, Diagram, EMPTY, Nodes, Operator, Point, Set, Sets};
use crate::progress;
use crate::ring::{RingModel, Scheduler};

/// The store is cleared out once it has this many nodes, so that it stays in the processor's caches.
/// Any sooner would lose the work that one layer shares with the next.
const NODES_TO_COLLECT: usize = 1 << 17;

/// How long runs can stay in some set of states.
pub(super) enum Stay {
    /// Layer `k` holds the states from which a run can stay for `k` more steps. They come in
    /// batches, each with the diagram that it is in.
    Bounded(Vec<(Diagram, Vec<Set>)>),
    /// A run that stays for ever, by returning to its first state.
    ForEver(Vec<Point>),
}

pub(super) struct Space {
    relations: Relations,
    pub sets: Sets,
    scheduler: Scheduler,
    marks: u32,
    memory: u64,
    /// The bytes that are held outside the store, and the most that those have come to.
    kept: u64,
    most_kept: u64,
}

impl Space {
    /// Each cell has one of `marks` marks beside its value.
    pub fn new(ring: &RingModel, scheduler: Scheduler, marks: u32, memory: u64) -> Self {
        const BYTES_FOR_AN_EDGE: u64 = 16;
        let relations = Relations::new(ring, marks, memory / BYTES_FOR_AN_EDGE);
        let sets = Sets::new(relations.width(), (0..ring.n()).map(|cell| relations.symbols(cell)));
        Self { relations, sets, scheduler, marks, memory, kept: 0, most_kept: 0 }
    }

    pub fn cells(&self) -> usize {
        self.relations.cells()
    }

    /// The planes of each cell in a state.
    pub fn codes(&self, point: &[Symbol]) -> Vec<u32> {
        self.relations.codes(point)
    }

    /// The memory that the search has needed so far, in the part that grows with the ring.
    pub fn bytes(&self) -> u64 {
        self.sets.bytes().max(self.most_kept * 3 / 2)
    }

    pub fn relation(&mut self, total: Total, choices: Choices) -> Result<Relation, CheckError> {
        self.relations.add(total, choices).ok_or(CheckError::OutOfMemory { limit: self.memory })
    }

    /// The steps that the scheduler allows, or those of them in which just `movers` cells move.
    /// A cell loses its mark when it moves or could not.
    pub fn steps(&mut self, movers: Option<usize>) -> Result<Relation, CheckError> {
        let Self { scheduler, marks, .. } = *self;
        let exactly = movers.or((!scheduler.picks_several()).then_some(1));
        let allows = |count| exactly.map_or(count > 0, |movers| count == movers);
        self.relation(Total { cap: exactly.unwrap_or(0) + 1, allows: &allows }, &|_, own, entry| {
            let value = (own / marks) as _;
            let mut next = vec![entry.going];
            if scheduler.lets_cells_wait() {
                next.extend([value, entry.waiting]);
            }
            let choice = |new| match (new != value, entry.active) {
                (false, true) => Choice { symbol: own, counts: false },
                (counts, _) => Choice { symbol: Symbol::from(new) * marks, counts },
            };
            next.into_iter().map(choice).collect()
        })
    }

    /// The states in which every cell passes `test`.
    pub fn where_all(
        &mut self,
        test: impl Fn(usize, Symbol, Entry) -> bool,
    ) -> Result<Set, CheckError> {
        let relation = self.relation(Total::ANY, &|cell, symbol, entry| {
            Vec::from_iter(test(cell, symbol, entry).then_some(Choice { symbol, counts: false }))
        })?;
        self.preimage(relation, ALL)
    }

    /// The states that meet the ring's predicate of legality.
    pub fn predicate(&mut self, ring: &RingModel) -> Result<Set, CheckError> {
        let (widths, circuit) = (ring.legality().widths(), ring.legality().circuit());
        let mut gates = vec![EMPTY];
        for (index, &width) in widths.iter().enumerate() {
            for bit in 0..width {
                let total = Total { cap: (1 << width) - 1, allows: &|count| count >> bit & 1 == 1 };
                let has_bit = self.relation(total, &|_, symbol, entry| {
                    vec![Choice { symbol, counts: entry.counted >> index & 1 == 1 }]
                })?;
                gates.push(self.preimage(has_bit, ALL)?);
            }
        }
        let level = |space: &mut Self, gates: &[Set], wire: Wire| match wire.is_inverted() {
            true => space.outside(gates[wire.gate()]),
            false => gates[wire.gate()],
        };
        for gate in &circuit.gates()[gates.len()..] {
            let (Gate::And(a, b) | Gate::Xor(a, b)) = *gate else {
                unreachable!("inputs come first")
            };
            let [a, b] = [a, b].map(|wire| level(self, &gates, wire));
            let operator =
                if matches!(gate, Gate::And(..)) { Operator::Both } else { Operator::OneOnly };
            gates.push(self.sets.apply(operator, a, b));
        }
        Ok(level(self, &gates, circuit.outputs()[0]))
    }

    pub fn outside(&mut self, set: Set) -> Set {
        self.sets.apply(Operator::OneOnly, ALL, set)
    }

    pub fn both(&mut self, a: Set, b: Set) -> Set {
        self.sets.apply(Operator::Both, a, b)
    }

    pub fn either(&mut self, a: Set, b: Set) -> Set {
        self.sets.apply(Operator::Either, a, b)
    }

    /// The states that `relation` relates to some state of `set`.
    pub fn preimage(&mut self, relation: Relation, set: Set) -> Result<Set, CheckError> {
        if progress::interrupted() {
            return Err(CheckError::Interrupted);
        }
        if self.kept + self.sets.bytes() > self.memory {
            return Err(CheckError::OutOfMemory { limit: self.memory });
        }
        Ok(self.sets.preimage(&self.relations, relation, set))
    }

    /// Some state of `set` to which `relation` relates `point`.
    pub fn successor(&self, relation: Relation, point: &[Symbol], set: Set) -> Option<Point> {
        self.sets.successor(&self.relations, relation, point, set)
    }

    /// Extends `path` by a step into each of `layers`, from the last to the first.
    pub fn descend(&self, step: Relation, path: &mut Vec<Point>, layers: &[Set]) {
        self.sets.descend(&self.relations, step, path, layers);
    }

    /// The longest run through the layers of a [`Stay`], with the step that leaves them.
    pub fn longest_stay(&self, step: Relation, batches: &[(Diagram, Vec<Set>)]) -> Vec<Point> {
        let mut path = Vec::new();
        for (diagram, layers) in batches.iter().rev() {
            diagram.descend(&self.relations, step, &mut path, layers);
        }
        self.descend(step, &mut path, &[ALL]);
        path
    }

    /// How long a run can stay in `set`. `is_closed_backwards` says that no step leads into it from
    /// outside. `report` is told the depth so far.
    pub fn stay(
        &mut self,
        step: Relation,
        set: Set,
        is_closed_backwards: bool,
        report: impl Fn(usize),
    ) -> Result<Stay, CheckError> {
        // The layers get a store of their own, which can be cleared out as they come.
        let mut roots = [set];
        let own = Sets::holding(self.sets.extract(&mut roots));
        let (home, kept) = (std::mem::replace(&mut self.sets, own), self.kept);
        self.kept += home.bytes();
        let (mut batches, mut layers, mut set, mut depth) = (Vec::new(), Vec::new(), roots[0], 0);
        let stay = loop {
            if set == EMPTY || self.sets.nodes() > NODES_TO_COLLECT && !layers.is_empty() {
                let diagram = self.sets.extract(&mut layers);
                self.kept += diagram.bytes();
                batches.push((diagram, std::mem::take(&mut layers)));
                self.sets = Sets::holding(self.sets.extract(std::slice::from_mut(&mut set)));
            }
            if set == EMPTY {
                break Stay::Bounded(batches);
            }
            layers.push(set);
            depth += 1;
            report(depth);
            let earlier = self.preimage(step, set)?;
            let earlier = if is_closed_backwards { earlier } else { self.both(set, earlier) };
            if earlier == set {
                break Stay::ForEver(self.cycle(step, set));
            }
            set = earlier;
        };
        self.most_kept = self.most_kept.max(self.kept);
        (self.sets, self.kept) = (home, kept);
        Ok(stay)
    }

    /// A run that returns to its first state, inside a set that no run has to leave.
    fn cycle(&self, step: Relation, set: Set) -> Vec<Point> {
        let (mut path, mut seen) = (Vec::new(), FxHashMap::default());
        loop {
            self.descend(step, &mut path, &[set]);
            let last = path.len() - 1;
            if let Some(first) = seen.insert(path[last].clone(), last) {
                return path.split_off(first);
            }
        }
    }
}
