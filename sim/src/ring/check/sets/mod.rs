//! Sets of ring states as decision diagrams, with one level for each cell.
//!
//! A node at level `i` is a set of states of cells `i..`, with one child for each symbol of cell
//! `i`. Equal sets are one node, so the work goes with the number of distinct subsets, which is
//! far below the number of states.

mod diagram;

use smallvec::SmallVec;

pub(super) use self::diagram::{ALL, Diagram, EMPTY, Nodes, Point, Set};
use super::relation::{Edge, IDENTITY, Relation, Relations, Symbol};

/// How two sets are combined.
#[derive(Clone, Copy)]
pub(super) enum Operator {
    Either,
    Both,
    OneOnly,
}

/// The tag in a [`Memo`] of a preimage. An [`Operator`] is its own tag.
const PREIMAGE: u32 = 3;
const FIRST_SLOTS: usize = 64;
const MIX: u64 = 0x9e37_79b9_7f4a_7c15;

/// The store that sets are made in.
pub(super) struct Sets {
    width: usize,
    levels: Vec<Level>,
}

struct Level {
    width: usize,
    children: Vec<Set>,
    nodes: usize,
    /// An open-addressed index of the nodes, in which `EMPTY` marks a free slot.
    index: Vec<Set>,
    /// Recent results, as many as the index has slots. A newer one replaces an older.
    memos: Vec<Memo>,
}

#[derive(Clone, Copy, Default)]
struct Memo {
    /// An operand, with the operation's tag in its top two bits. No real one is zero.
    tagged: u32,
    other: u32,
    result: Set,
}

impl Level {
    fn new(children: Vec<Set>, width: usize, slots: usize) -> Self {
        let mut level = Self {
            width,
            nodes: children.len() / width,
            children,
            index: Vec::new(),
            memos: Vec::new(),
        };
        level.reindex(slots);
        level
    }

    fn reindex(&mut self, slots: usize) {
        let width = self.width;
        self.index.clear();
        self.index.resize(slots, EMPTY);
        for set in 1..self.nodes {
            let slot = self.slot(&self.children[set * width..][..width]);
            self.index[slot] = set as Set;
        }
        for memo in std::mem::replace(&mut self.memos, vec![Memo::default(); slots]) {
            if memo.tagged != 0 {
                *self.memo(memo.tagged, memo.other) = memo;
            }
        }
    }

    #[inline(always)]
    fn slot(&self, children: &[Set]) -> usize {
        let (width, mask) = (children.len(), self.index.len() - 1);
        let hash = children.iter().fold(0, |hash: u64, &child| {
            (hash.rotate_left(23) ^ u64::from(child)).wrapping_mul(MIX)
        });
        let mut slot = (hash >> 32) as usize & mask;
        while self.index[slot] != EMPTY
            && !self.children[self.index[slot] as usize * width..][..width].iter().eq(children)
        {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline(always)]
    fn node(&mut self, children: &[Set]) -> Set {
        if children.iter().all(|&child| child == EMPTY) {
            return EMPTY;
        }
        let slot = self.slot(children);
        if self.index[slot] != EMPTY {
            return self.index[slot];
        }
        let set = self.nodes as Set;
        self.children.extend_from_slice(children);
        self.nodes += 1;
        self.index[slot] = set;
        if 2 * self.nodes > self.index.len() {
            self.reindex(2 * self.index.len());
        }
        set
    }

    #[inline(always)]
    fn memo(&mut self, tagged: u32, other: u32) -> &mut Memo {
        let hash = (u64::from(tagged) << 32 | u64::from(other)).wrapping_mul(MIX);
        let slot = hash >> (64 - self.memos.len().trailing_zeros());
        &mut self.memos[slot as usize]
    }

    #[inline(always)]
    fn recall(&mut self, tagged: u32, other: u32) -> Option<Set> {
        let memo = *self.memo(tagged, other);
        (memo.tagged == tagged && memo.other == other).then_some(memo.result)
    }
}

/// The children of one node. In an array, the loops over them are unrolled.
trait Row: AsRef<[Set]> + AsMut<[Set]> + PartialEq {
    fn of(level: &Level, set: Set) -> Self;
}

impl<const WIDTH: usize> Row for [Set; WIDTH] {
    #[inline(always)]
    fn of(level: &Level, set: Set) -> Self {
        level.children.as_chunks().0[set as usize]
    }
}

impl Row for SmallVec<[Set; 16]> {
    #[inline(always)]
    fn of(level: &Level, set: Set) -> Self {
        Self::from_slice(&level.children[set as usize * level.width..][..level.width])
    }
}

/// Calls a function with the [`Row`] that suits the width.
macro_rules! for_width {
    ($width:expr, $job:ident $arguments:tt) => {
        match $width {
            2 => $job::<[Set; 2]> $arguments,
            3 => $job::<[Set; 3]> $arguments,
            4 => $job::<[Set; 4]> $arguments,
            5 => $job::<[Set; 5]> $arguments,
            8 => $job::<[Set; 8]> $arguments,
            _ => $job::<SmallVec<[Set; 16]>> $arguments,
        }
    };
}

impl Nodes for Sets {
    fn cells(&self) -> usize {
        self.levels.len()
    }

    fn children(&self, level: usize, set: Set) -> &[Set] {
        &self.levels[level].children[set as usize * self.width..][..self.width]
    }
}

impl Sets {
    /// A store for the states in which each cell has one of its `symbols`.
    pub fn new(width: usize, symbols: impl Iterator<Item = Vec<Symbol>>) -> Self {
        let level = |symbols: Vec<Symbol>| {
            let mut children = vec![EMPTY; 2 * width];
            symbols.iter().for_each(|&symbol| children[width + symbol as usize] = ALL);
            children
        };
        Self::holding(Diagram { width, levels: symbols.map(level).collect() })
    }

    /// A store in which the sets of `diagram` keep their numbers.
    pub fn holding(Diagram { width, levels }: Diagram) -> Self {
        let level = |children: Vec<Set>| {
            let slots = (4 * children.len() / width).next_power_of_two().max(FIRST_SLOTS);
            Level::new(children, width, slots)
        };
        Self { width, levels: levels.into_iter().map(level).collect() }
    }

    /// A copy of just what `sets` need. They are given their numbers in it.
    pub fn extract(&self, sets: &mut [Set]) -> Diagram {
        Diagram::extract(self.width, self.levels.iter().map(|level| &level.children[..]), sets)
    }

    pub fn apply(&mut self, operator: Operator, a: Set, b: Set) -> Set {
        for_width!(self.width, apply(&mut self.levels, operator, a, b))
    }

    /// The states that `relation` relates to some state of `set`.
    pub fn preimage(&mut self, relations: &Relations, relation: Relation, set: Set) -> Set {
        for_width!(self.width, preimage(&mut self.levels, relations, relation, set))
    }

    pub fn nodes(&self) -> usize {
        self.levels.iter().map(|level| level.nodes).sum()
    }

    /// The memory that the store takes, with its tables at their average size.
    pub fn bytes(&self) -> u64 {
        const SLOTS: usize = 3;
        (self.nodes()
            * (self.width * size_of::<Set>() + SLOTS * (size_of::<Set>() + size_of::<Memo>())))
            as u64
    }
}

#[inline(always)]
fn apply<R: Row>(levels: &mut [Level], operator: Operator, a: Set, b: Set) -> Set {
    let (a, b) = (a.min(b), a.max(b));
    if a > ALL && a != b {
        let known = levels[0].recall((operator as u32) << 30 | a, b);
        return known.unwrap_or_else(|| combine::<R>(levels, operator, a, b));
    }
    match (operator, a) {
        (Operator::OneOnly, _) if a == b => EMPTY,
        (Operator::Either | Operator::OneOnly, EMPTY) | (Operator::Both, ALL) => b,
        (Operator::OneOnly, _) => combine::<R>(levels, operator, a, b),
        _ => a,
    }
}

fn combine<R: Row>(levels: &mut [Level], operator: Operator, a: Set, b: Set) -> Set {
    let (level, below) =
        levels.split_first_mut().expect("below the last level are only EMPTY and ALL");
    let tagged = (operator as u32) << 30 | a;
    if let Some(known) = (a == ALL).then(|| level.recall(tagged, b)).flatten() {
        return known;
    }
    let (mut children, others) = (R::of(level, a), R::of(level, b));
    for (child, &other) in children.as_mut().iter_mut().zip(others.as_ref()) {
        *child = apply::<R>(below, operator, *child, other);
    }
    // Often one set holds the other, and then no node need be looked up.
    let same = [a, b].into_iter().find(|&set| R::of(level, set) == children);
    let result = same.unwrap_or_else(|| level.node(children.as_ref()));
    *level.memo(tagged, b) = Memo { tagged, other: b, result };
    result
}

#[inline(always)]
fn preimage<R: Row>(
    levels: &mut [Level],
    relations: &Relations,
    relation: Relation,
    set: Set,
) -> Set {
    if set == EMPTY || relation == IDENTITY {
        return set;
    }
    let known = levels[0].recall(PREIMAGE << 30 | set, relation);
    known.unwrap_or_else(|| step_back::<R>(levels, relations, relation, set))
}

fn step_back<R: Row>(
    levels: &mut [Level],
    relations: &Relations,
    relation: Relation,
    set: Set,
) -> Set {
    let (level, below) = levels.split_first_mut().expect("a relation ends in the identity");
    let (after, mut children) = (R::of(level, set), R::of(level, EMPTY));
    for &Edge { old, new, rest } in relations.edges(relation) {
        let more = preimage::<R>(below, relations, rest, after.as_ref()[new as usize]);
        let child = &mut children.as_mut()[old as usize];
        *child = apply::<R>(below, Operator::Either, *child, more);
    }
    let (tagged, result) = (PREIMAGE << 30 | set, level.node(children.as_ref()));
    *level.memo(tagged, relation) = Memo { tagged, other: relation, result };
    result
}
