//! The fields that a ring only compares with its neighbours'.

use std::ops::Range;

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::RingModel;
use crate::bits::number;

const NEIGHBOURHOODS_TRIED: usize = 96;

impl RingModel {
    /// The planes of each field to which 1 can be added in every cell, round its range, without
    /// changing what the rules do. Decision diagrams are smaller when they hold such a field as
    /// the differences between neighbours.
    ///
    /// This is a guess from a sample, so nothing but speed may depend on it.
    pub fn compared_fields(&self) -> Vec<Range<usize>> {
        let is_constant =
            |plane| [0, self.n() - 1].iter().any(|&it| self.constant(it, plane).is_some());
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let fields = self.field_planes().enumerate().filter(|(field, (_, planes))| {
            let cells = [0, self.n() / 2, self.n() - 1].into_iter().cycle();
            !planes.clone().any(is_constant)
                && cells
                    .take(NEIGHBOURHOODS_TRIED)
                    .all(|it| self.ignores_shift(*field, it, &mut random))
        });
        fields.map(|(_, (_, planes))| planes).collect()
    }

    /// Whether `cell` does the same in a random neighbourhood after 1 is added to `field`.
    fn ignores_shift(&self, field: usize, cell: usize, random: &mut impl Rng) -> bool {
        let fields = self.fields();
        let shifted = |mut codes: Vec<u32>| {
            codes[field] = (codes[field] + 1) % fields[field].values;
            codes
        };
        let around =
            [(); 3].map(|()| fields.iter().map(|it| random.random_range(..it.values)).collect());
        let ports = self.inputs().iter().map(|_| random.random()).collect_vec();
        let react = |around: [Vec<u32>; 3]| {
            let planes = around.map(|codes| {
                let bits = fields.iter().zip(codes);
                bits.flat_map(|(it, code)| (0..it.bits).map(move |bit| code >> bit & 1 == 1))
                    .collect_vec()
            });
            let clock = self.clock_cell(cell, planes.each_ref().map(Vec::as_slice), &ports, true);
            let next = self.field_planes().map(|(_, planes)| number(planes, |it| clock.next[it]));
            next.collect_vec()
        };
        shifted(react(around.clone())) == react(around.map(shifted))
    }
}
