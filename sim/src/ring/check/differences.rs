//! How a cell's value is written in a diagram: relative to the cell before, where that helps.
//!
//! If the rules only compare a field with K values, a set of states holds each pattern in K
//! shifted forms. Written as differences, those are one. Any state has exactly one spelling in
//! either form, so a wrong guess about the rules cannot change a verdict.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cell_table::{CellTables, Value};
use crate::ring::RingModel;

/// What a cell holds in the relative fields, which the next cell is measured from.
pub(super) type Base = u8;
/// The base of cell 0, which is written as it is.
pub(super) const ORIGIN: Base = 0;

/// Building a relation takes longer by this factor at worst.
const MAX_BASES: u32 = 16;

pub(super) struct Differences {
    /// By value.
    after: Vec<Base>,
    /// By base, and then by value.
    relative: Vec<Vec<Value>>,
    absolute: Vec<Vec<Value>>,
}

impl Differences {
    pub fn new(ring: &RingModel, tables: &CellTables) -> Self {
        let values: FxHashMap<_, _> = tables.codes.iter().copied().zip(0..=Value::MAX).collect();
        let unchanged = (0..=Value::MAX).take(values.len()).collect_vec();
        let (mut after, mut absolute) = (vec![ORIGIN; values.len()], vec![unchanged]);
        for planes in ring.compared_fields() {
            let mask = (1 << planes.len()) - 1;
            let digit = |code: u32| code >> planes.start & mask;
            let radix = tables.codes.iter().map(|&code| digit(code) + 1).max().unwrap_or(1);
            if absolute.len() as u32 * radix > MAX_BASES {
                continue;
            }
            for (base, &code) in after.iter_mut().zip(&tables.codes) {
                *base += (digit(code) * absolute.len() as u32) as Base;
            }
            let plus = |shift: u32, value: Value| {
                let code = tables.codes[usize::from(value)];
                let sum = (digit(code) + shift) % radix;
                values[&(code & !(mask << planes.start) | sum << planes.start)]
            };
            let shifts = (0..radix).cartesian_product(&absolute);
            absolute = shifts
                .map(|(shift, row)| row.iter().map(|&it| plus(shift, it)).collect())
                .collect();
        }
        let inverse = |row: &Vec<Value>| {
            (0..=Value::MAX).take(row.len()).sorted_by_key(|&it| row[usize::from(it)]).collect()
        };
        Self { after, relative: absolute.iter().map(inverse).collect(), absolute }
    }

    /// The base of the cell that follows one with this value.
    pub fn after(&self, value: Value) -> Base {
        self.after[usize::from(value)]
    }

    /// How `value` is written after a cell that gives `base`.
    pub fn relative(&self, base: Base, value: Value) -> Value {
        self.relative[usize::from(base)][usize::from(value)]
    }

    /// The values of a whole ring, from how they are written.
    pub fn absolute(&self, written: impl Iterator<Item = Value>) -> impl Iterator<Item = Value> {
        written.scan(ORIGIN, |base, written| {
            let value = self.absolute[usize::from(*base)][usize::from(written)];
            *base = self.after(value);
            Some(value)
        })
    }
}
