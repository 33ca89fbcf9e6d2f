//! Which states are legal: a condition on counts of cells, as gates.

use ringsmith_gates::{Circuit, Counter, Lanes, Wire, Word};
use ringsmith_rules::{Algorithm, Gates, Interval, Leaves};

use crate::bits::bit;

/// Up to this many bits of counts, the answers are kept in a table.
const TABLE_BITS: usize = 12;

/// The predicate of `legal`. Each cell says what it [counts](super::CellClock::counted) for, and
/// this decides from the totals.
///
/// With `legal always` the predicate must also hold from there on, which only a search can tell.
#[derive(Clone, Debug)]
pub struct Legality {
    /// The bits of each [`Counter`].
    widths: Vec<usize>,
    /// The width that holds N. In a narrower count, the predicate tells no two values apart that
    /// have its top bit set.
    exact: usize,
    circuit: Circuit,
    table: Vec<u64>,
}

impl Legality {
    pub(super) fn of(algorithm: &Algorithm) -> Self {
        let counts = algorithm.exprs.counts(algorithm.legal.predicate);
        let exact = Interval { low: 0, high: algorithm.n as i64 }.width();
        let width = |cap: i64| exact.min((cap as u64).next_power_of_two().ilog2() as usize + 1);
        let widths: Vec<_> = counts.iter().map(|&(_, cap)| width(cap)).collect();
        let bits = widths.iter().sum();
        let circuit = Circuit::record(bits, |wires| {
            let mut leaves = Leaves::new(algorithm, &vec![Wire::LOW; Leaves::wires(algorithm)]);
            let mut wires = wires.iter().copied();
            for (&(of, _), &width) in counts.iter().zip(&widths) {
                leaves.counts.push((of, Word::unsigned(wires.by_ref().take(width))));
            }
            vec![Gates::new(algorithm, leaves).bit(algorithm.legal.predicate)]
        });
        let words = if bits <= TABLE_BITS { (1usize << bits).div_ceil(64) } else { 0 };
        let rows =
            |word| (0..bits).map(|bit| ringsmith_gates::column(bit, word)).collect::<Vec<_>>();
        let table = (0..words).map(|word| circuit.evaluate(&rows(word))[0]).collect();
        Self { widths, exact, circuit, table }
    }

    /// The bits of each count. A count that needs more is given as the most that they hold.
    pub fn widths(&self) -> &[usize] {
        &self.widths
    }

    /// The predicate, from the bits of one count after the other.
    pub fn circuit(&self) -> &Circuit {
        &self.circuit
    }

    /// A counter for each count, at zero.
    pub fn counters<L: Lanes>(&self) -> Vec<Counter<L>> {
        let counter = |width| match width == self.exact {
            true => Counter::exact(width),
            false => Counter::new(width),
        };
        self.widths.iter().copied().map(counter).collect()
    }

    /// The predicate, once `counters` have seen every cell.
    pub fn holds<L: Lanes>(&self, counters: &[Counter<L>]) -> L {
        let bits: Vec<_> = counters.iter().flat_map(Counter::bits).copied().collect();
        self.circuit.evaluate(&bits)[0]
    }

    /// The predicate with none, one and several cells counted, if that is all that it tells apart.
    pub(super) fn by_none_one_or_several(&self) -> Option<[bool; 3]> {
        let with = |cells: usize| self.holds_with(|_| cells);
        (matches!(self.widths[..], [1 | 2]) && with(2) == with(3)).then(|| [0, 1, 2].map(with))
    }

    /// The predicate of one state, in which `total(i)` cells count for the `i`th thing.
    #[inline(always)]
    pub fn holds_with(&self, total: impl Fn(usize) -> usize) -> bool {
        let counts = self.widths.iter().enumerate();
        let counts = counts.map(|(index, &width)| (total(index).min((1 << width) - 1), width));
        if self.table.is_empty() {
            let bits =
                counts.flat_map(|(count, width)| (0..width).map(move |at| count >> at & 1 == 1));
            return self.circuit.evaluate(&bits.collect::<Vec<_>>())[0];
        }
        bit(&self.table, counts.rev().fold(0, |row, (count, width)| row << width | count))
    }
}
