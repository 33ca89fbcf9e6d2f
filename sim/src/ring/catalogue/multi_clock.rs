//! The three-bit ring with a clock for each cell and two synchronizer stages between cells.
//!
//! The stages can hide spare enablers, so an F-token waits for more of them than in the original.

use crate::ring::Lanes;
use crate::ring::lanes::below;
use crate::ring::rules::{About, Clocking, Field, Reaction, Rules, View};

/// The number of enablers that must overtake an F-token: one more than there are stages.
const PATIENCE: u32 = 3;
/// The first of the synchronizer's bits.
const STAGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ring) struct MultiClock {
    pub patience: u32,
}

impl Rules for MultiClock {
    const ABOUT: About = About {
        name: "multi-clock",
        summary: "three-bit for cells on unrelated clocks, with synchronizers between them",
        rules: &["X", "Y", "Z"],
        clocking: Clocking::PerCell,
        asynchronous: true,
    };

    fn new(_states: u32) -> Self {
        Self { patience: PATIENCE }
    }

    fn fields(&self) -> Vec<Field> {
        let mut fields = vec![Field::bit("phase"), Field::bit("t"), Field::number("count", 4)];
        fields.extend(["phase1", "t1", "phase2", "t2"].map(Field::bit));
        fields
    }

    fn bits(&self) -> usize {
        8
    }

    #[inline(always)]
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L> {
        let [phase, t, count0, count1, phase1, t1, phase2, t2, ..] = view.own;
        let [left_phase, left_t, ..] = view.left;
        // `phase` is `e xor t`, so a move that flips both `e` and `t` leaves it alone.
        let enabler = (phase ^ t) ^ (phase2 ^ t2) ^ view.first;
        let token = t ^ t2 ^ view.first;
        let waits = !t & below(&[count0, count1], self.patience);
        let mut reaction = view
            .rules([
                (enabler & !token, [!phase, t, L::ZERO, L::ZERO]),
                (enabler & token & waits, [!phase, t, !count0, count1 ^ count0]),
                (enabler & token & !waits, [phase, !t, L::ZERO, L::ZERO]),
            ])
            .with_token(token);
        let shifts = [phase1 ^ left_phase, t1 ^ left_t, phase2 ^ phase1, t2 ^ t1];
        reaction.tick_flips[STAGES..STAGES + 4].copy_from_slice(&shifts);
        reaction.in_flight = [t1 ^ left_t, t2 ^ t1];
        reaction
    }
}

#[cfg(test)]
mod tests {
    use super::MultiClock;
    use crate::ring::catalogue::AnyRules;
    use crate::ring::check::check;
    use crate::ring::{RingModel, Scheduler};

    #[test]
    fn waiting_for_two_enablers_is_enough_only_in_a_ring_of_two() {
        let worst = |n, scheduler| {
            let mut ring = RingModel::new("multi-clock", n, None).unwrap();
            ring.rules = AnyRules::MultiClock(MultiClock { patience: 2 });
            check(&ring, scheduler).unwrap().verdict.worst_steps()
        };
        assert_eq!(worst(2, Scheduler::Synchronous), Some(12));
        assert_eq!(worst(2, Scheduler::Distributed), Some(27));
        assert_eq!(worst(3, Scheduler::Synchronous), None);
        assert_eq!(worst(3, Scheduler::Distributed), None);
    }
}
