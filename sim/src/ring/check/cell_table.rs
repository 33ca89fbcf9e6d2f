//! A ring's cell as tables, found by evaluating its gates in every neighbourhood.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use crate::bits::number;
use crate::ring::{CellInputs, Lanes, RingModel};

/// One of the states that a cell can be in, as its place in [`CellTables::codes`].
pub(super) type Value = u16;
/// The values that look alike to a neighbour, which may read only some of a cell's planes.
pub(super) type Class = u16;

/// The most entries in one table.
pub const MAX_NEIGHBOURHOODS: usize = 1 << 22;

/// What one cell does in one neighbourhood.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its value after a clock edge with `go` high.
    pub going: Value,
    /// Its value after a clock edge with `go` low.
    pub waiting: Value,
    /// Whether the scheduler can make it do anything.
    pub active: bool,
    pub token: bool,
    /// Bit `i` says whether it counts for the `i`th thing that legality counts.
    pub counted: u32,
}

/// A cell as one of its neighbours sees it.
pub(super) struct Classes {
    /// The class of each value.
    pub of: Vec<Class>,
    /// The planes of a value of each class.
    examples: Vec<u32>,
}

impl Classes {
    fn new(codes: &[u32], planes_read: u32) -> Self {
        let examples = codes.iter().map(|code| code & planes_read).unique().collect_vec();
        let classes: FxHashMap<_, _> = examples.iter().copied().zip(0..=Class::MAX).collect();
        Self { of: codes.iter().map(|code| classes[&(code & planes_read)]).collect(), examples }
    }

    pub fn len(&self) -> usize {
        self.examples.len()
    }
}

/// The tables of the first cell, of those in the middle and of the last.
pub(super) struct CellTables {
    /// The planes of each value, plane 0 lowest.
    pub codes: Vec<u32>,
    /// The values that each cell can have.
    pub values: Vec<Vec<Value>>,
    pub as_left: Classes,
    pub as_right: Classes,
    entries: [Vec<Entry>; 3],
}

impl CellTables {
    /// A table's shape, with no entries yet, unless it would be too large.
    fn outline(ring: &RingModel) -> Option<Self> {
        // A spare code behaves as the lowest value does, except that a synchronizer copies it.
        let codes_of = |field: &crate::ring::Field| {
            if ring.has_own_clocks() { 1 << field.bits } else { field.values }
        };
        let values =
            ring.fields().iter().try_fold(1u32, |all, it| all.checked_mul(codes_of(it)))?;
        Value::try_from(values - 1).ok()?;
        let codes = ring.field_planes().fold(vec![0], |lower, (field, planes)| {
            iproduct!(0..codes_of(&field), lower)
                .map(|(code, lower)| code << planes.start | lower)
                .collect()
        });
        let [as_left, as_right] = ring.cell().planes_read().map(|read| Classes::new(&codes, read));
        let keeps_constants = |cell, code: u32| {
            (0..ring.planes()).all(|plane| {
                ring.constant(cell, plane).is_none_or(|it| it == (code >> plane & 1 == 1))
            })
        };
        let values = |cell| {
            let all = (0..=Value::MAX).zip(&codes);
            all.filter(|&(_, &code)| keeps_constants(cell, code)).map(|(value, _)| value).collect()
        };
        (as_left.len() * codes.len() * as_right.len() <= MAX_NEIGHBOURHOODS).then(|| Self {
            values: (0..ring.n()).map(values).collect(),
            entries: Default::default(),
            codes: codes.clone(),
            as_left,
            as_right,
        })
    }

    /// The number of entries in a table, unless that is too many.
    pub fn size(ring: &RingModel) -> Option<usize> {
        Self::outline(ring).map(|it| it.as_left.len() * it.codes.len() * it.as_right.len())
    }

    /// The tables of a ring that has a [`size`](Self::size).
    pub fn new(ring: &RingModel) -> Self {
        Self::with_fall(ring, 0)
    }

    /// The same when coin `i` falls as bit `i` of `fall` says.
    pub fn with_fall(ring: &RingModel, fall: usize) -> Self {
        let mut tables = Self::outline(ring).expect("the tables fit");
        tables.entries = [(true, false), (false, false), (false, true)]
            .map(|(first, last)| tables.tabulate(ring, first, last, fall));
        tables
    }

    fn tabulate(&self, ring: &RingModel, first: bool, last: bool, fall: usize) -> Vec<Entry> {
        let coins = (0..ring.algorithm().coins.len()).map(|coin| u64::splat(fall >> coin & 1 == 1));
        let values: FxHashMap<_, _> = self.codes.iter().copied().zip(0..=Value::MAX).collect();
        let rows = iproduct!(&self.as_left.examples, &self.as_right.examples, &self.codes);
        let mut entries = Vec::new();
        for rows in &rows.map(|(&left, &right, &own)| [left, own, right]).chunks(64) {
            let rows = rows.collect_vec();
            let plane = |side: usize, plane: usize| {
                rows.iter()
                    .rev()
                    .fold(0, |lanes, row| lanes << 1 | u64::from(row[side] >> plane & 1))
            };
            let around =
                [0, 1, 2].map(|side| (0..ring.planes()).map(|at| plane(side, at)).collect_vec());
            let [waiting, going] = [u64::ZERO, u64::ONES].map(|go| {
                ring.cell().clock(CellInputs {
                    around: around.each_ref().map(Vec::as_slice),
                    first: u64::splat(first),
                    last: u64::splat(last),
                    ports: &[go].into_iter().chain(coins.clone()).collect_vec(),
                    tick: u64::ONES,
                })
            });
            entries.extend(rows.iter().enumerate().map(|(lane, row)| {
                let pack =
                    |planes: &[u64]| number(0..planes.len(), |at| planes[at] >> lane & 1 == 1);
                // A neighbourhood that the ring cannot have may give any code.
                let value =
                    |planes| values.get(&pack(planes)).copied().unwrap_or_else(|| values[&row[1]]);
                Entry {
                    going: value(&going.next),
                    waiting: value(&waiting.next),
                    active: going.active() >> lane & 1 == 1,
                    token: going.token >> lane & 1 == 1,
                    counted: pack(&going.counted),
                }
            }));
        }
        entries
    }

    /// The entry of `cell` for its own value and the classes of its neighbours' values.
    pub fn entry(&self, cell: usize, left: Class, own: Value, right: Class) -> Entry {
        self.entries[self.table_of(cell)][self.row(left, own, right)]
    }

    /// Cells with the same number follow the same table.
    pub fn table_of(&self, cell: usize) -> usize {
        usize::from(cell > 0) + usize::from(cell + 1 == self.values.len())
    }

    /// Where a neighbourhood stands in a table.
    pub fn row(&self, left: Class, own: Value, right: Class) -> usize {
        let neighbours = usize::from(left) * self.as_right.len() + usize::from(right);
        neighbours * self.codes.len() + usize::from(own)
    }
}
