//! Relations between ring states, as automata that read the ring once, from cell 0 on.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cell_table::{CellTables, Entry};

/// One cell's old and new value, and the relation that the cells after it must then be in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub old: u8,
    pub new: u8,
    pub rest: Relation,
}

/// A relation between the states of some cell and all after it, as its node in a [`Relations`].
pub(super) type Relation = u32;
/// The relation that leaves all remaining cells as they are.
pub(super) const IDENTITY: Relation = 0;
/// The relation that relates nothing.
const NOTHING: Relation = 1;

/// The store that relations live in.
pub(super) struct Relations {
    nodes: Vec<Vec<Edge>>,
    numbers: FxHashMap<Vec<Edge>, Relation>,
}

/// A value that a cell may take next, and what that adds to the ring's count.
pub(super) struct Choice {
    pub value: u8,
    pub count: u8,
}

/// What the counts of all cells must add up to.
#[derive(Clone, Copy)]
pub(super) enum Total {
    Zero,
    One,
    NotZero,
    NotOne,
}

impl Total {
    fn allows(self, count: u8) -> bool {
        match self {
            Self::Zero => count == 0,
            Self::One => count == 1,
            Self::NotZero => count != 0,
            Self::NotOne => count != 1,
        }
    }
}

impl Relations {
    pub fn new() -> Self {
        Self { nodes: vec![Vec::new(); 2], numbers: FxHashMap::default() }
    }

    /// The relation in which every cell takes one of its `choices(cell, value, entry)`.
    pub fn add(
        &mut self,
        tables: &CellTables,
        total: Total,
        choices: &dyn Fn(usize, u8, Entry) -> Vec<Choice>,
    ) -> Relation {
        Builder { tables, total, choices, built: FxHashMap::default(), relations: self }
            .first_node()
    }

    pub fn edges(&self, relation: Relation) -> &[Edge] {
        &self.nodes[relation as usize]
    }
}

/// A set of classes of values, one bit each.
type Classes = u64;

/// What the cells already read mean for the rest. A cell that reads a neighbour which comes later
/// assumes something of it, and that is checked when the neighbour is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    cell: usize,
    /// The class of the previous cell.
    left: u8,
    /// What the previous cell assumed of this one.
    assumed: Classes,
    /// The class of cell 0, which is the last cell's right neighbour.
    first: u8,
    /// What cell 0 assumed of the last cell.
    assumed_of_last: Classes,
    /// The total so far, where 2 stands for any more than one.
    count: u8,
}

struct Builder<'a> {
    tables: &'a CellTables,
    total: Total,
    choices: &'a dyn Fn(usize, u8, Entry) -> Vec<Choice>,
    built: FxHashMap<Context, Relation>,
    relations: &'a mut Relations,
}

impl Builder<'_> {
    fn first_node(&mut self) -> Relation {
        let tables = self.tables;
        let mut edges = Vec::new();
        for &own in &tables.values[0] {
            let mut assumptions = BTreeMap::<_, Classes>::new();
            for left in 0..tables.read_as_left.classes() as u8 {
                for choice in self.choices_by_right(0, left, own) {
                    *assumptions.entry(choice).or_default() |= 1 << left;
                }
            }
            for (((new, count), assumed), assumed_of_last) in assumptions {
                let (left, first) =
                    (tables.read_as_left.class(own), tables.read_as_right.class(own));
                let count = count.min(2);
                let rest =
                    self.node(Context { cell: 1, left, assumed, first, assumed_of_last, count });
                edges.push(Edge { old: own, new, rest });
            }
        }
        self.number(0, edges)
    }

    fn node(&mut self, context: Context) -> Relation {
        if let Some(&known) = self.built.get(&context) {
            return known;
        }
        let tables = self.tables;
        let Context { cell, first, assumed_of_last, .. } = context;
        let mut edges = Vec::new();
        for &own in &tables.values[cell] {
            if context.assumed >> tables.read_as_right.class(own) & 1 == 0 {
                continue;
            }
            let left = tables.read_as_left.class(own);
            for ((new, count), assumed) in self.choices_by_right(cell, context.left, own) {
                let count = (context.count + count).min(2);
                let rest = if cell + 1 < tables.values.len() {
                    self.node(Context { cell: cell + 1, left, assumed, count, ..context })
                } else if self.total.allows(count)
                    && assumed >> first & assumed_of_last >> left & 1 == 1
                {
                    IDENTITY
                } else {
                    NOTHING
                };
                edges.push(Edge { old: own, new, rest });
            }
        }
        let node = self.number(cell, edges);
        self.built.insert(context, node);
        node
    }

    /// Each choice that the cell may have, with the right neighbours that allow it.
    fn choices_by_right(&self, cell: usize, left: u8, own: u8) -> BTreeMap<(u8, u8), Classes> {
        let mut allowed = BTreeMap::new();
        for right in 0..self.tables.read_as_right.classes() as u8 {
            for choice in (self.choices)(cell, own, self.tables.entry(cell, left, own, right)) {
                *allowed.entry((choice.value, choice.count)).or_default() |= 1 << right;
            }
        }
        allowed
    }

    /// Gives equal nodes one number, which merges contexts that make no difference.
    fn number(&mut self, cell: usize, mut edges: Vec<Edge>) -> Relation {
        edges.retain(|edge| edge.rest != NOTHING);
        edges.sort_unstable();
        edges.dedup();
        let unchanged = |&value| Edge { old: value, new: value, rest: IDENTITY };
        if edges.iter().copied().eq(self.tables.values[cell].iter().map(unchanged)) {
            return IDENTITY;
        }
        if edges.is_empty() {
            return NOTHING;
        }
        let Relations { nodes, numbers } = self.relations;
        *numbers.entry(edges).or_insert_with_key(|edges| {
            nodes.push(edges.clone());
            nodes.len() as Relation - 1
        })
    }
}
