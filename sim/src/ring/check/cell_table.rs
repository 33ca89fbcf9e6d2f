//! A ring's rules as a table for each cell, found by running the model on every neighbourhood.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::ring::{Lanes, RingModel};

/// What one cell does in one neighbourhood. A cell's value packs its planes, plane 0 lowest.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its value after a clock edge with `go` high.
    pub going: u8,
    /// Its value after a clock edge with `go` low.
    pub waiting: u8,
    pub token: bool,
    /// The tokens that it holds or has in its synchronizer.
    pub marks: u8,
}

/// The tables of every cell.
pub(super) struct CellTables {
    /// The values that each cell's flip-flops can hold.
    pub values: Vec<Vec<u8>>,
    /// The planes of a cell that its right neighbour reads, as its left.
    pub read_as_left: Planes,
    /// The planes of a cell that its left neighbour reads, as its right.
    pub read_as_right: Planes,
    planes: usize,
    pub entries: Vec<Vec<Entry>>,
}

/// Some of a cell's planes. Values that agree on them are one class to whoever reads only those.
pub(super) struct Planes(Vec<usize>);

impl Planes {
    pub fn classes(&self) -> usize {
        1 << self.0.len()
    }

    pub fn class(&self, value: u8) -> u8 {
        self.0.iter().rev().fold(0, |class, plane| class << 1 | value >> plane & 1)
    }

    fn example(&self, class: usize) -> u8 {
        let bits = self.0.iter().enumerate().map(|(at, plane)| (class as u8 >> at & 1) << plane);
        bits.sum()
    }
}

impl CellTables {
    /// Whether a cell's values fit a byte, and the classes of its neighbours a word.
    pub fn can_hold(ring: &RingModel) -> bool {
        let (left, right) = planes_read(ring);
        ring.planes() <= 8 && left.classes().max(right.classes()) <= 64
    }

    pub fn new(ring: &RingModel) -> Self {
        let planes = ring.planes();
        let (read_as_left, read_as_right) = planes_read(ring);
        let unpack =
            |value: u8| (0..planes).map(|plane| value >> plane & 1 == 1).collect::<Vec<_>>();
        let pack =
            |bits: &[bool]| bits.iter().rev().fold(0, |value, &bit| value << 1 | u8::from(bit));
        let codes = || (0..1usize << planes).map(|value| value as u8);
        let entries = |cell| {
            let (lefts, rights) = (0..read_as_left.classes(), 0..read_as_right.classes());
            let table = itertools::iproduct!(lefts, rights, codes()).map(|(left, right, own)| {
                let around =
                    [read_as_left.example(left), own, read_as_right.example(right)].map(unpack);
                let clock =
                    |go| ring.clock_cell(cell, [&around[0], &around[1], &around[2]], go, true);
                let going = clock(true);
                Entry {
                    going: pack(going.next()),
                    waiting: pack(clock(false).next()),
                    token: going.marks[0],
                    marks: going.marks.map(u8::from).iter().sum(),
                }
            });
            table.collect()
        };
        let values = |cell| {
            let keeps_constants = |&value: &u8| {
                let fits =
                    |(plane, bit)| ring.constant(cell, plane).is_none_or(|fixed| fixed == bit);
                unpack(value).into_iter().enumerate().all(fits)
            };
            codes().filter(keeps_constants).collect()
        };
        Self {
            values: (0..ring.n()).map(values).collect(),
            entries: (0..ring.n()).map(entries).collect(),
            planes,
            read_as_left,
            read_as_right,
        }
    }

    /// The entry of `cell` for its own value and the classes of its neighbours' values.
    pub fn entry(&self, cell: usize, left: u8, own: u8, right: u8) -> Entry {
        let neighbours = usize::from(left) * self.read_as_right.classes() + usize::from(right);
        self.entries[cell][neighbours << self.planes | usize::from(own)]
    }
}

/// Runs the rules on [`Inputs`], to learn which planes of each neighbour they read.
fn planes_read(ring: &RingModel) -> (Planes, Planes) {
    let planes = ring.planes();
    let side =
        |offset: usize| (0..planes).map(|plane| Inputs(1 << (offset + plane))).collect::<Vec<_>>();
    let (left, own, right) = (side(0), vec![Inputs::ZERO; planes], side(planes));
    let mut read = 0;
    for cell in 0..ring.n() {
        let clock = ring.clock_cell(cell, [&left, &own, &right], Inputs::ONES, Inputs::ONES);
        read = clock.next().iter().chain(&clock.marks).fold(read, |read, inputs| read | inputs.0);
    }
    let used = |offset: usize| {
        Planes((0..planes).filter(|plane| read >> (offset + plane) & 1 == 1).collect())
    };
    (used(0), used(planes))
}

/// In place of a value, the inputs that went into it.
#[derive(Clone, Copy)]
struct Inputs(u32);

impl Lanes for Inputs {
    const ZERO: Self = Self(0);
    const ONES: Self = Self(0);
}

impl Not for Inputs {
    type Output = Self;

    fn not(self) -> Self {
        self
    }
}

impl Inputs {
    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

macro_rules! joins_inputs {
    ($($operator:ident :: $method:ident),*) => {$(
        impl $operator for Inputs {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(other)
            }
        }
    )*};
}
joins_inputs!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);
