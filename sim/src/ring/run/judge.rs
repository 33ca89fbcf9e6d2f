//! Whether a state is legal, from the planes of the cells that count.

use crate::ring::Legality;

/// [`Legality`] for the inner loop.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    legality: &'a Legality,
    /// Most predicates tell apart only none, one and several cells, which takes no count.
    by_few: Option<[bool; 3]>,
}

impl<'a> Judge<'a> {
    pub fn new(legality: &'a Legality) -> Self {
        Self { legality, by_few: legality.by_none_one_or_several() }
    }

    /// Whether it is quick to see that all these states of a ring of one word are legal.
    #[inline(always)]
    pub fn passes_all(&self, counted: &[u64]) -> bool {
        let (mut none, mut several) = (false, 0);
        for &cells in counted {
            none |= cells == 0;
            several |= cells & cells.wrapping_sub(1);
        }
        self.by_few.is_some_and(|[_, one, _]| one) && !none && several == 0
    }

    /// `counted` has a plane of `words` words for each thing that is counted.
    #[inline(always)]
    pub fn is_legal(&self, counted: &[u64], words: usize) -> bool {
        match self.by_few {
            Some(verdicts) => verdicts[count_to_two(&counted[..words])],
            None => self.legality.holds_with(|index| count(&counted[index * words..][..words])),
        }
    }
}

/// The number of cells in a plane, or 2 if there are more.
#[inline(always)]
pub(super) fn count_to_two(plane: &[u64]) -> usize {
    let occupied = plane.iter().filter(|&&cells| cells != 0).count();
    let seconds = plane.iter().fold(0, |any, cells| any | cells & cells.wrapping_sub(1));
    (occupied + usize::from(seconds != 0)).min(2)
}

#[inline(always)]
fn count(plane: &[u64]) -> usize {
    plane.iter().map(|word| word.count_ones() as usize).sum()
}
