//! One step of a relation, as a single pass over OxiDD's nodes.
//!
//! The library's own way is to intersect, forget one state and rename the other. Taking a bit's two
//! variables together looks up a third as many results, and needs no renaming.

use oxidd::bcdd::BCDDFunction as Diagram;
use oxidd::util::{AllocResult, Ref};
use oxidd::{BooleanFunction, Function, HasLevel, HasWorkers, LevelNo, Manager, Node, WorkerPool};
use oxidd_core::function::EdgeOfFunc;
use oxidd_core::util::EdgeDropGuard;
use oxidd_core::{ApplyCache, DiagramRules, HasApplyCache};
use oxidd_rules_bdd::complement_edge::{BCDDOp, BCDDRules};

type Store<'id> = <Diagram as Function>::Manager<'id>;
type Edge<'a, 'id> = Ref<'a, EdgeOfFunc<'id, Diagram>>;
type Made<'a, 'id> = AllocResult<EdgeDropGuard<'a, Store<'id>>>;

/// Which way a step is taken.
#[derive(Clone, Copy)]
pub enum Direction {
    /// To the states that follow.
    Forward,
    /// To the states that come before.
    Backward,
}

/// The states that `relation` relates to some of `states`.
///
/// `pairs` gives, for both variables of a bit, the first: that of the state before the step. The
/// second is right below it. `states` must not read any second one.
pub fn image(
    states: &Diagram,
    relation: &Diagram,
    direction: Direction,
    pairs: &[Option<LevelNo>],
) -> AllocResult<Diagram> {
    states.with_manager_shared(|store, states| {
        // The work is shared out here, and not again in each of the small unions below.
        let splits = store.workers().split_depth();
        store.workers().set_split_depth(Some(0));
        let empty = EdgeDropGuard::new(store, Diagram::f_edge(store));
        let pass = Pass { empty: empty.borrowed(), store, direction, pairs };
        let result = pass.image(states, relation.as_edge(store), splits / 2);
        store.workers().set_split_depth(Some(splits));
        Ok(Diagram::from_edge(store, result?.into_edge()))
    })
}

struct Pass<'a, 'id: 'a> {
    empty: Edge<'a, 'id>,
    store: &'a Store<'id>,
    direction: Direction,
    pairs: &'a [Option<LevelNo>],
}

impl<'a, 'id> Pass<'a, 'id> {
    /// The first `splits` levels of the recursion are spread over the threads.
    fn image(&self, states: Edge<'a, 'id>, relation: Edge<'a, 'id>, splits: u32) -> Made<'a, 'id> {
        let store = self.store;
        let top = self.level(states).min(self.level(relation));
        if states == self.empty || relation == self.empty {
            return Ok(EdgeDropGuard::new(store, Diagram::f_edge(store)));
        } else if top == LevelNo::MAX {
            return Ok(EdgeDropGuard::new(store, Diagram::t_edge(store)));
        }
        // The library gives these operators three operands, so no entry of its own can match.
        let operator = match self.direction {
            Direction::Forward => BCDDOp::UniqueAnd,
            Direction::Backward => BCDDOp::UniqueXor,
        };
        if let Some(known) = store.apply_cache().get(store, operator, &[states, relation]) {
            return Ok(EdgeDropGuard::new(store, known));
        }

        let pair = self.pairs[top as usize];
        let level = pair.unwrap_or(top);
        assert!(pair.is_none() || self.level(states) != level + 1, "`states` reads a next state");
        let (parts, steps) = (self.cofactors(states, level), self.cofactors(relation, level));
        let deeper = |states, relation| self.image(states, relation, splits.saturating_sub(1));
        let branch = |kept: usize| {
            if pair.is_none() {
                return deeper(parts[kept], steps[kept]);
            }
            let step = |forgotten: usize| match self.direction {
                Direction::Forward => self.cofactors(steps[forgotten], level + 1)[kept],
                Direction::Backward => self.cofactors(steps[kept], level + 1)[forgotten],
            };
            let live = [0, 1].map(|value| (parts[value], step(value)));
            match live.map(|(part, step)| part == self.empty || step == self.empty) {
                [true, _] => deeper(live[1].0, live[1].1),
                [_, true] => deeper(live[0].0, live[0].1),
                _ => {
                    let (a, b) = (deeper(live[0].0, live[0].1)?, deeper(live[1].0, live[1].1)?);
                    let union = Diagram::or_edge(store, a.borrowed(), b.borrowed())?;
                    Ok(EdgeDropGuard::new(store, union))
                }
            }
        };
        let (high, low) = match splits {
            0 => (Ok(branch(0)?), branch(1)),
            _ => store.workers().join(|| branch(0), || branch(1)),
        };
        let children = [high?, low?].map(EdgeDropGuard::into_edge);
        let result = BCDDRules::reduce(store, level, children).then_insert(store, level)?;
        store.apply_cache().add(store, operator, &[states, relation], result.borrowed());
        Ok(EdgeDropGuard::new(store, result))
    }

    /// A constant lies below every variable.
    fn level(&self, edge: Edge<'a, 'id>) -> LevelNo {
        match self.store.get_node(edge) {
            Node::Inner(node) => node.level(),
            Node::Terminal(_) => LevelNo::MAX,
        }
    }

    /// Where the variable at `level` is 1, and where it is 0.
    fn cofactors(&self, edge: Edge<'a, 'id>, level: LevelNo) -> [Edge<'a, 'id>; 2] {
        match self.store.get_node(edge) {
            Node::Inner(node) if node.level() == level => {
                Diagram::cofactors_node(edge.tag(), node).into()
            }
            _ => [edge; 2],
        }
    }
}
