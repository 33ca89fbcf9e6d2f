//! Relations between ring states, as automata that read the ring once, from cell 0 on.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cell_table::{CellTables, Class, Entry, Value};
use super::differences::{Base, Differences, ORIGIN};
use crate::ring::RingModel;

/// What the search knows of one cell: its [`Value`], times the number of marks, plus its mark.
/// Only rounds use a mark, for a cell that the round still waits for. In a set or an [`Edge`], the
/// value is written relative to the cell's [`Base`].
pub(super) type Symbol = u32;

/// One cell's old and new symbol, and the relation that the cells after it must then be in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub old: Symbol,
    pub new: Symbol,
    pub rest: Relation,
}

/// A relation between the states of some cell and all after it, as its node in a [`Relations`].
pub(super) type Relation = u32;
/// The relation that leaves all remaining cells as they are.
pub(super) const IDENTITY: Relation = 0;
/// The relation that relates nothing.
const NOTHING: Relation = 1;

/// A symbol that a cell may take next, and whether that adds one to the ring's count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Choice {
    pub symbol: Symbol,
    pub counts: bool,
}

/// What the counts of all cells must add up to.
pub(super) struct Total<'a> {
    /// Totals from here on are not told apart.
    pub cap: usize,
    pub allows: &'a dyn Fn(usize) -> bool,
}

impl Total<'_> {
    pub const ANY: Self = Self { cap: 0, allows: &|_| true };
}

/// The choices of a cell, given its number, its symbol and its entry.
pub(super) type Choices<'a> = &'a dyn Fn(usize, Symbol, Entry) -> Vec<Choice>;

/// The store that relations live in.
pub(super) struct Relations {
    tables: CellTables,
    differences: Differences,
    marks: u32,
    nodes: Vec<Rc<[Edge]>>,
    numbers: FxHashMap<Rc<[Edge]>, Relation>,
    /// The edges that may yet be looked at while building.
    budget: u64,
}

impl Relations {
    pub fn new(ring: &RingModel, marks: u32, budget: u64) -> Self {
        let tables = CellTables::new(ring);
        let (differences, nodes) = (Differences::new(ring, &tables), vec![Rc::default(); 2]);
        Self { tables, differences, marks, nodes, numbers: FxHashMap::default(), budget }
    }

    pub fn cells(&self) -> usize {
        self.tables.values.len()
    }

    /// The planes of each cell in a state.
    pub fn codes(&self, point: &[Symbol]) -> Vec<u32> {
        let values = self.differences.absolute(point.iter().map(|&symbol| self.value(symbol)));
        values.map(|value| self.tables.codes[usize::from(value)]).collect()
    }

    /// The number of symbols.
    pub fn width(&self) -> usize {
        self.tables.codes.len() * self.marks as usize
    }

    /// The symbols that `cell` can have.
    pub fn symbols(&self, cell: usize) -> Vec<Symbol> {
        let with_marks = |&value: &Value| (0..self.marks).map(move |mark| self.symbol(value, mark));
        self.tables.values[cell].iter().flat_map(with_marks).collect()
    }

    fn symbol(&self, value: Value, mark: u32) -> Symbol {
        Symbol::from(value) * self.marks + mark
    }

    fn value(&self, symbol: Symbol) -> Value {
        (symbol / self.marks) as Value
    }

    /// The relation in which every cell takes one of its `choices`, unless that is too large.
    pub fn add(&mut self, total: Total, choices: Choices) -> Option<Relation> {
        let symbols = (0..self.cells()).map(|cell| self.symbols(cell).into()).collect();
        let (assumptions, options, built) = Default::default();
        Builder { relations: self, total, choices, symbols, assumptions, options, built }
            .first_node()
    }

    pub fn edges(&self, relation: Relation) -> &[Edge] {
        &self.nodes[relation as usize]
    }
}

/// A set of classes that a neighbour is assumed to be in, as its place in [`Assumptions`].
type Assumption = u32;

#[derive(Default)]
struct Assumptions {
    sets: Vec<Vec<Class>>,
    numbers: FxHashMap<Vec<Class>, Assumption>,
}

impl Assumptions {
    /// `classes` are in order.
    fn number(&mut self, classes: Vec<Class>) -> Assumption {
        *self.numbers.entry(classes).or_insert_with_key(|classes| {
            self.sets.push(classes.clone());
            self.sets.len() as Assumption - 1
        })
    }

    fn admits(&self, assumption: Assumption, class: Class) -> bool {
        self.sets[assumption as usize].binary_search(&class).is_ok()
    }
}

/// What the cells already read mean for the rest. A cell that reads a neighbour which comes later
/// assumes something of it, and that is checked when the neighbour is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    cell: usize,
    /// The class of the previous cell.
    left: Class,
    /// What the previous cell assumed of this one.
    assumed: Assumption,
    /// The class of cell 0, which is the last cell's right neighbour.
    first: Class,
    /// What cell 0 assumed of the last cell.
    assumed_of_last: Assumption,
    /// The total so far, up to its cap.
    count: usize,
    /// The bases of this cell's old symbol and of its new one.
    bases: [Base; 2],
}

/// A cell's choices, each with the right neighbours that allow it.
type Options = Rc<[(Choice, Assumption)]>;

struct Builder<'a> {
    relations: &'a mut Relations,
    total: Total<'a>,
    choices: Choices<'a>,
    symbols: Vec<Rc<[Symbol]>>,
    assumptions: Assumptions,
    options: FxHashMap<(usize, Class, Symbol), Options>,
    built: FxHashMap<Context, Relation>,
}

impl Builder<'_> {
    /// How a cell looks as a left neighbour, and as a right one.
    fn classes(&self, symbol: Symbol) -> (Class, Class) {
        let (tables, value) = (&self.relations.tables, usize::from(self.relations.value(symbol)));
        (tables.as_left.of[value], tables.as_right.of[value])
    }

    fn add_up(&self, count: usize, choice: Choice) -> usize {
        self.total.cap.min(count + usize::from(choice.counts))
    }

    /// The edge from `own` to `choice`, each relative to its base.
    fn edge(&self, bases: [Base; 2], own: Symbol, choice: Choice, rest: Relation) -> Edge {
        let relations = &*self.relations;
        let written = |base, symbol| {
            let value = relations.differences.relative(base, relations.value(symbol));
            relations.symbol(value, symbol % relations.marks)
        };
        Edge { old: written(bases[0], own), new: written(bases[1], choice.symbol), rest }
    }

    fn bases_after(&self, own: Symbol, choice: Choice) -> [Base; 2] {
        [own, choice.symbol]
            .map(|symbol| self.relations.differences.after(self.relations.value(symbol)))
    }

    fn first_node(&mut self) -> Option<Relation> {
        let mut edges = Vec::new();
        for &own in self.symbols[0].clone().iter() {
            let mut lasts = BTreeMap::<_, Vec<Class>>::new();
            for last in (0..self.relations.tables.as_left.len()).map(|class| class as Class) {
                for &option in self.options(0, last, own).iter() {
                    lasts.entry(option).or_default().push(last);
                }
            }
            for ((choice, assumed), lasts) in lasts {
                let (left, first) = self.classes(own);
                let (assumed_of_last, count) =
                    (self.assumptions.number(lasts), self.add_up(0, choice));
                let bases = self.bases_after(own, choice);
                let next = Context { cell: 1, left, assumed, first, assumed_of_last, count, bases };
                let rest = self.node(next)?;
                edges.push(self.edge([ORIGIN; 2], own, choice, rest));
            }
        }
        Some(self.number(0, edges))
    }

    fn node(&mut self, context: Context) -> Option<Relation> {
        if let Some(&known) = self.built.get(&context) {
            return Some(known);
        }
        let Context { cell, first, assumed_of_last, .. } = context;
        self.relations.budget =
            self.relations.budget.checked_sub(self.symbols[cell].len() as u64)?;
        let mut edges = Vec::new();
        for &own in self.symbols[cell].clone().iter() {
            let (as_left, as_right) = self.classes(own);
            if !self.assumptions.admits(context.assumed, as_right) {
                continue;
            }
            for &(choice, assumed) in self.options(cell, context.left, own).iter() {
                let count = self.add_up(context.count, choice);
                let rest = if cell + 1 < self.symbols.len() {
                    let (cell, bases) = (cell + 1, self.bases_after(own, choice));
                    self.node(Context { cell, left: as_left, assumed, count, bases, ..context })?
                } else {
                    let closes = self.assumptions.admits(assumed, first)
                        && self.assumptions.admits(assumed_of_last, as_left);
                    if closes && (self.total.allows)(count) { IDENTITY } else { NOTHING }
                };
                edges.push(self.edge(context.bases, own, choice, rest));
            }
        }
        let node = self.number(cell, edges);
        self.built.insert(context, node);
        Some(node)
    }

    fn options(&mut self, cell: usize, left: Class, own: Symbol) -> Options {
        let Self { relations, choices, assumptions, .. } = self;
        let find = || {
            let mut rights = BTreeMap::<_, Vec<Class>>::new();
            for right in (0..relations.tables.as_right.len()).map(|class| class as Class) {
                let entry = relations.tables.entry(cell, left, relations.value(own), right);
                for choice in choices(cell, own, entry) {
                    let allowing = rights.entry(choice).or_default();
                    allowing.extend((allowing.last() != Some(&right)).then_some(right));
                }
            }
            rights
                .into_iter()
                .map(|(choice, rights)| (choice, assumptions.number(rights)))
                .collect()
        };
        self.options.entry((cell, left, own)).or_insert_with(find).clone()
    }

    /// Gives equal nodes one number, which merges contexts that make no difference.
    fn number(&mut self, cell: usize, mut edges: Vec<Edge>) -> Relation {
        edges.retain(|edge| edge.rest != NOTHING);
        edges.sort_unstable();
        edges.dedup();
        let unchanged = |&symbol| Edge { old: symbol, new: symbol, rest: IDENTITY };
        if edges.iter().copied().eq(self.symbols[cell].iter().map(unchanged)) {
            return IDENTITY;
        }
        if edges.is_empty() {
            return NOTHING;
        }
        let Relations { nodes, numbers, .. } = self.relations;
        *numbers.entry(edges.into()).or_insert_with_key(|edges| {
            nodes.push(edges.clone());
            nodes.len() as Relation - 1
        })
    }
}
