//! The wires between neighbouring lanes. Each ring lies in N lanes side by side, so all its links
//! are a shift by one lane, and one by N - 1 for the link that closes it.

use std::array;

use super::logic::{LINK_WIRES, Logic};
use super::signals::{LANES, Signals, Vector, WORDS};

pub(super) struct Wires {
    n: usize,
    /// For each block, the lanes of the first nodes and of the last nodes of rings.
    ends: Vec<[Vector; 2]>,
    /// What the lanes drive towards each side, between margins of zeros that no shift passes.
    to_next: [Vec<Vector>; LINK_WIRES],
    to_previous: [Vec<Vector>; LINK_WIRES],
    margin: usize,
}

impl Wires {
    pub fn new(n: usize, blocks: usize) -> Self {
        let lanes_of = |node: usize, block: usize| {
            array::from_fn(|word| {
                let holds_node = |bit: &usize| (LANES * block + 64 * word + bit) % n == node;
                (0..64).filter(holds_node).map(|bit| 1 << bit).sum()
            })
        };
        let ends = (0..blocks).map(|block| [lanes_of(0, block), lanes_of(n - 1, block)]).collect();
        let margin = blocks;
        let zeros = || array::from_fn(|_| vec![Vector::default(); margin + blocks + margin]);
        Self { n, ends, to_next: zeros(), to_previous: zeros(), margin }
    }

    /// Takes what the lanes of a block drive.
    #[inline]
    pub fn sample(&mut self, logic: &Logic, block: usize, signals: &Signals) {
        for wire in 0..LINK_WIRES {
            self.to_next[wire][self.margin + block] = signals.0[logic.to_next + wire];
            self.to_previous[wire][self.margin + block] = signals.0[logic.to_previous + wire];
        }
    }

    /// Brings each lane of a block what its two neighbours drive.
    #[inline]
    pub fn deliver(&self, logic: &Logic, block: usize, signals: &mut Signals) {
        let ([firsts, lasts], lane, lap) =
            (&self.ends[block], LANES * (self.margin + block), self.n - 1);
        for wire in 0..LINK_WIRES {
            signals.0[logic.from_previous + wire] =
                pick(&self.to_next[wire], firsts, lane + lap, lane - 1);
            signals.0[logic.from_next + wire] =
                pick(&self.to_previous[wire], lasts, lane - lap, lane + 1);
        }
    }
}

/// The lanes from lane `chosen` on where `mask` is set, and those from `otherwise` on elsewhere.
#[inline(always)]
fn pick(driven: &[Vector], mask: &Vector, chosen: usize, otherwise: usize) -> Vector {
    let (chosen, otherwise) = (window(driven, chosen), window(driven, otherwise));
    array::from_fn(|word| chosen[word] & mask[word] | otherwise[word] & !mask[word])
}

#[inline(always)]
fn window(driven: &[Vector], first: usize) -> Vector {
    let (words, shift) = (&driven.as_flattened()[first / 64..][..=WORDS], first % 64);
    array::from_fn(|word| words[word] >> shift | words[word + 1] << 1 << (63 - shift))
}
