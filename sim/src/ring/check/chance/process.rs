//! A ring as a Markov decision process: the scheduler chooses, and then the coins fall.

use std::ops::Mul;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::CheckError;
use super::super::cell_table::{CellTables, Class, Value};
use super::Budget;
use crate::ring::{RingModel, Scheduler, State};

/// A state of the ring: a number whose digits are the cells' values, cell 0 first.
pub(super) type Point = u32;
/// A distribution of one cell's next value. The first ones are certain: `v` gives the value `v`.
pub(super) type Draw = u16;
/// Something for each cell. A [`Point`] has at most 32 digits.
pub(super) type Cells<T> = SmallVec<[T; 32]>;

/// One value that a [`Draw`] can give.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub value: Value,
    /// Its probability, in parts of [`Process::parts`].
    pub parts: u128,
    pub probability: f64,
}

/// What an outcome counts for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    Probability,
    /// One, so that no possible outcome is lost to underflow.
    One,
}

/// What one cell shows and can do in one neighbourhood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Local {
    /// Its next value after a clock edge with `go` high.
    pub going: Draw,
    /// Its next value after a clock edge with `go` low.
    pub waiting: Draw,
    pub active: bool,
    pub token: bool,
    pub counted: u32,
}

pub(super) struct Process<'a> {
    pub ring: &'a RingModel,
    pub scheduler: Scheduler,
    /// The cell's tables for each fall of its coins.
    pub falls: Vec<CellTables>,
    /// The outcomes of each draw, in the order of their values.
    pub draws: Vec<Vec<Outcome>>,
    /// The common denominator of their probabilities.
    pub parts: u128,
    /// The number of values of a cell.
    pub radix: usize,
    /// What each cell's digit is worth in a [`Point`].
    pub strides: Vec<Point>,
    /// For the first cell, those in the middle and the last.
    locals: [Vec<Local>; 3],
}

/// One state, cell by cell.
pub(super) struct Situation {
    pub values: Cells<Value>,
    pub locals: Cells<Local>,
}

impl<'a> Process<'a> {
    pub fn new(
        ring: &'a RingModel,
        scheduler: Scheduler,
        budget: &mut Budget,
    ) -> Result<Self, CheckError> {
        const BYTES_FOR_A_NEIGHBOURHOOD: usize = 48;
        if ring.is_arbiter() {
            return Err(CheckError::Arbiter);
        }
        let too_large = |limit| CheckError::TooLargeWithCoins { ring: ring.to_string(), limit };
        let (n, coins) = (ring.n(), &ring.algorithm().coins);
        let size = CellTables::size(ring).ok_or(too_large("2^22 neighbourhoods of a cell"))?;
        budget.take((size * BYTES_FOR_A_NEIGHBOURHOOD * (1 + (1 << coins.len()))) as u64)?;
        let falls = (0..1 << coins.len()).map(|it| CellTables::with_fall(ring, it)).collect_vec();
        let radix = falls[0].codes.len();
        (radix as Point).checked_pow(n as u32).ok_or(too_large("fewer than 2^32 states"))?;
        let parts = coins.iter().try_fold(1u128, |all, coin| all.checked_mul(coin.out_of.into()));
        let mut process = Self {
            ring,
            scheduler,
            falls,
            draws: Vec::new(),
            parts: parts.ok_or(too_large("coins whose denominators multiply to under 2^128"))?,
            radix,
            strides: (0..n).rev().map(|place| (radix as Point).pow(place as u32)).collect(),
            locals: Default::default(),
        };
        process.merge_falls().ok_or(too_large("2^16 distributions of a cell's next value"))?;
        Ok(process)
    }

    /// Fills `draws` and `locals` from `falls`.
    fn merge_falls(&mut self) -> Option<()> {
        let parts_of = |fall: usize| -> u128 {
            let coins = self.ring.algorithm().coins.iter().enumerate();
            let share = |(index, coin): (usize, &ringsmith_rules::Coin)| match fall >> index & 1 {
                0 => u128::from(coin.out_of - coin.times),
                _ => u128::from(coin.times),
            };
            coins.map(share).product()
        };
        let fall_parts = (0..self.falls.len()).map(parts_of).collect_vec();
        let values = (0..self.radix).map(|value| value as Value);
        let mut known: FxHashMap<Vec<(Value, u128)>, usize> =
            values.clone().map(|value| (vec![(value, self.parts)], value.into())).collect();
        let classes = |count: usize| (0..count).map(|class| class as Class);
        let (lefts, rights) = (self.falls[0].as_left.len(), self.falls[0].as_right.len());
        for cell in [0, 1, self.ring.n() - 1].into_iter().dedup() {
            for (left, right, own) in iproduct!(classes(lefts), classes(rights), values.clone()) {
                let entries = self.falls.iter().map(|it| it.entry(cell, left, own, right));
                let outcomes = entries.map(|it| it.going).zip(fall_parts.iter().copied()).sorted();
                let merge = |a: (Value, u128), b: (Value, u128)| {
                    if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }
                };
                let unused = known.len();
                let going = *known.entry(outcomes.coalesce(merge).collect()).or_insert(unused);
                let entry = self.falls[0].entry(cell, left, own, right);
                self.locals[self.table_of(cell)].push(Local {
                    going: going.try_into().ok()?,
                    waiting: entry.waiting,
                    active: entry.active,
                    token: entry.token,
                    counted: entry.counted,
                });
            }
        }
        let outcome = |(value, parts)| Outcome {
            value,
            parts,
            probability: parts as f64 / self.parts as f64,
        };
        let draws = known.into_iter().sorted_by_key(|&(_, draw)| draw);
        self.draws = draws.map(|(it, _)| it.into_iter().map(outcome).collect()).collect();
        Some(())
    }

    pub fn n(&self) -> usize {
        self.strides.len()
    }

    /// One more than the largest [`Point`].
    pub fn points(&self) -> usize {
        self.strides[0] as usize * self.radix
    }

    /// The values that `cell` can have: not all, if it has a constant.
    pub fn values_of(&self, cell: usize) -> &[Value] {
        &self.falls[0].values[cell]
    }

    /// Cells with the same number follow the same table.
    pub fn table_of(&self, cell: usize) -> usize {
        self.falls[0].table_of(cell)
    }

    /// The classes under which a cell's tables know its neighbours.
    pub fn classes(&self, left: Value, right: Value) -> (Class, Class) {
        let tables = &self.falls[0];
        (tables.as_left.of[usize::from(left)], tables.as_right.of[usize::from(right)])
    }

    pub fn local(&self, cell: usize, [left, own, right]: [Value; 3]) -> Local {
        let (left, right) = self.classes(left, right);
        self.locals[self.table_of(cell)][self.falls[0].row(left, own, right)]
    }

    /// Whether the two cells would do the same in every neighbourhood.
    pub fn are_alike(&self, a: usize, b: usize) -> bool {
        self.values_of(a) == self.values_of(b)
            && self.locals[self.table_of(a)] == self.locals[self.table_of(b)]
    }

    pub fn values(&self, mut point: Point) -> Cells<Value> {
        let mut values = Cells::from_elem(0, self.n());
        for value in values.iter_mut().rev() {
            (point, *value) = (point / self.radix as Point, (point % self.radix as Point) as Value);
        }
        values
    }

    pub fn point(&self, values: impl IntoIterator<Item = Value>) -> Point {
        values.into_iter().zip(&self.strides).map(|(it, stride)| Point::from(it) * stride).sum()
    }

    /// The codes that each field of a value stands for: its own, and the spare ones if it is the lowest.
    fn aliases(&self, value: Value) -> f64 {
        let code = self.falls[0].codes[usize::from(value)];
        let fields = self.ring.field_planes().filter(|_| !self.ring.has_own_clocks());
        let lowest =
            fields.filter(|(it, planes)| (code >> planes.start).is_multiple_of(1 << it.bits));
        lowest.map(|(field, _)| f64::from((1 << field.bits) - field.values + 1)).product()
    }

    /// The mean of `figure` over all contents of the flip-flops.
    pub fn mean_of_random_starts(&self, figure: &impl Fn(Point) -> f64) -> f64 {
        fn mean(cells: &[Vec<(Point, f64)>], point: Point, figure: &impl Fn(Point) -> f64) -> f64 {
            let Some((options, rest)) = cells.split_first() else { return figure(point) };
            options.iter().map(|(digit, share)| share * mean(rest, point + digit, figure)).sum()
        }
        let options = |cell| {
            let values = self.values_of(cell).iter().copied();
            let all: f64 = values.clone().map(|value| self.aliases(value)).sum();
            values
                .map(|it| (Point::from(it) * self.strides[cell], self.aliases(it) / all))
                .collect()
        };
        mean(&(0..self.n()).map(options).collect_vec(), 0, figure)
    }

    pub fn point_of(&self, state: &State) -> Point {
        self.point((0..self.n()).map(|cell| {
            let sound = self.ring.field_planes().map(|(field, planes)| {
                let code = state.value(cell, planes.clone());
                let is_kept = code < field.values || self.ring.has_own_clocks();
                if is_kept { code << planes.start } else { 0 }
            });
            let code: u32 = sound.sum();
            self.falls[0].codes.iter().position(|&it| it == code).expect("it is sound") as Value
        }))
    }

    pub fn situation(&self, point: Point) -> Situation {
        let values = self.values(point);
        let locals = (0..self.n()).map(|cell| self.local(cell, around(&values, cell))).collect();
        Situation { values, locals }
    }

    /// Whether the state meets the predicate of `legal`.
    pub fn meets_predicate(&self, situation: &Situation) -> bool {
        let counts =
            |index| situation.locals.iter().filter(|it| it.counted >> index & 1 == 1).count();
        self.ring.legality().holds_with(counts)
    }

    /// Goes through the scheduler's choices, each as a draw for every cell, until one is `wanted`.
    pub fn find_choice(
        &self,
        situation: &Situation,
        mut wanted: impl FnMut(&[Draw]) -> bool,
    ) -> Option<Cells<Draw>> {
        let mut choice = situation.values.clone();
        let active = (0..self.n()).filter(|&cell| situation.locals[cell].active);
        if !self.scheduler.lets_cells_wait() {
            active.for_each(|cell| choice[cell] = situation.locals[cell].going);
            return (!situation.is_idle() && wanted(&choice)).then_some(choice);
        }
        if !self.scheduler.picks_several() {
            for cell in active {
                for draw in situation.moves(cell) {
                    choice[cell] = draw;
                    if wanted(&choice) {
                        return Some(choice);
                    }
                }
                choice[cell] = situation.values[cell];
            }
            return None;
        }
        // Count through the moves as an odometer does. Only its zero moves no cell.
        let mut wheels: Cells<_> = active.map(|cell| (cell, 0)).collect();
        loop {
            wheels.iter_mut().find_map(|(cell, position)| {
                let next = situation.moves(*cell).nth(*position);
                *position = next.map_or(0, |_| *position + 1);
                choice[*cell] = next.unwrap_or(situation.values[*cell]);
                next
            })?;
            if wanted(&choice) {
                return Some(choice);
            }
        }
    }

    pub fn for_each_choice(&self, situation: &Situation, mut visit: impl FnMut(&[Draw])) {
        self.find_choice(situation, |choice| {
            visit(choice);
            false
        });
    }

    /// The number of choices, and of their outcomes in all, without going through them.
    pub fn count_choices(&self, situation: &Situation) -> [f64; 2] {
        let outcomes = |draw: Draw| self.draws[usize::from(draw)].len() as f64;
        let active = (0..self.n()).filter(|&cell| situation.locals[cell].active);
        if !self.scheduler.lets_cells_wait() {
            return [1.0, active.map(|cell| outcomes(situation.locals[cell].going)).product()];
        }
        let total = |size: &dyn Fn(Draw) -> f64| {
            let sizes = active.clone().map(|cell| situation.moves(cell).map(size).sum::<f64>());
            match self.scheduler.picks_several() {
                true => sizes.map(|size| size + 1.0).product::<f64>() - 1.0,
                false => sizes.sum(),
            }
        };
        [total(&|_| 1.0), total(&outcomes)]
    }

    /// Goes through the states that `choice` can lead to, until one is `wanted`. Each comes with
    /// `one` times the `weight` of what chance gave in each cell.
    pub fn find_weighted<W: Clone + Mul<Output = W>>(
        &self,
        choice: &[Draw],
        one: W,
        weight: impl Fn(&Outcome) -> W,
        mut wanted: impl FnMut(Point, W) -> bool,
    ) -> Option<Point> {
        let (mut certain, mut open) = (0, Cells::new());
        for (&draw, &stride) in choice.iter().zip(&self.strides) {
            match usize::from(draw) < self.radix {
                true => certain += Point::from(draw) * stride,
                false => open.push((self.draws[usize::from(draw)].as_slice(), stride)),
            }
        }
        branch(&open, certain, one, &weight, &mut wanted)
    }

    /// A state that `choice` can lead to and that is `wanted`.
    pub fn find_outcome(
        &self,
        choice: &[Draw],
        mut wanted: impl FnMut(Point) -> bool,
    ) -> Option<Point> {
        self.find_weighted(choice, 1u8, |_| 1, |point, _| wanted(point))
    }
}

fn branch<W: Clone + Mul<Output = W>>(
    open: &[(&[Outcome], Point)],
    point: Point,
    so_far: W,
    weight: &impl Fn(&Outcome) -> W,
    wanted: &mut impl FnMut(Point, W) -> bool,
) -> Option<Point> {
    let Some(((outcomes, stride), rest)) = open.split_first() else {
        return wanted(point, so_far).then_some(point);
    };
    outcomes.iter().find_map(|outcome| {
        let point = point + Point::from(outcome.value) * stride;
        branch(rest, point, so_far.clone() * weight(outcome), weight, wanted)
    })
}

/// The values of a cell's left neighbour, of itself and of its right neighbour.
pub(super) fn around(values: &[Value], cell: usize) -> [Value; 3] {
    let left = cell.checked_sub(1).unwrap_or(values.len() - 1);
    [values[left], values[cell], *values.get(cell + 1).unwrap_or(&values[0])]
}

impl Situation {
    pub fn is_idle(&self) -> bool {
        !self.locals.iter().any(|local| local.active)
    }

    /// What the scheduler can make an active cell do: move, or only clock its synchronizer.
    fn moves(&self, cell: usize) -> impl Iterator<Item = Draw> {
        let Local { going, waiting, .. } = self.locals[cell];
        let only_clocked = (waiting != going && waiting != self.values[cell]).then_some(waiting);
        [going].into_iter().chain(only_clocked)
    }
}
