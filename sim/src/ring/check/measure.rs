//! What a worst case is counted in, and the searches for moves and for rounds.
//!
//! Both take a ring that is known to stabilize, so every state before an illegal one is illegal.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::CheckError;
use super::relation::{Choice, Relation, Total};
use super::sets::{ALL, EMPTY, Nodes, Point, Set};
use super::space::Space;
use crate::typed::{self, TypedError};

/// What is counted up to the first legal state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Steps, in each of which the scheduler moves some cells.
    #[default]
    Steps,
    /// Single cells' moves.
    Moves,
    /// Rounds begun. One ends when each cell that was enabled at its start has moved or been disabled.
    Rounds,
}

impl Measure {
    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Steps => "steps",
            Self::Moves => "moves",
            Self::Rounds => "rounds",
        }
    }

    pub(super) fn marks(self) -> u32 {
        if self == Self::Rounds { 2 } else { 1 }
    }
}

impl FromStr for Measure {
    type Err = TypedError;

    fn from_str(text: &str) -> Result<Self, TypedError> {
        typed::choice("measure", text, [Self::Steps, Self::Moves, Self::Rounds], Self::name)
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self.name())
    }
}

impl Space {
    /// Entry `k` holds the states that can reach `set` within `k` steps, up to all that ever can.
    pub(super) fn reaching(
        &mut self,
        step: Relation,
        mut set: Set,
    ) -> Result<Vec<Set>, CheckError> {
        let mut layers = Vec::new();
        while layers.last() != Some(&set) {
            layers.push(set);
            let before = self.preimage(step, set)?;
            set = self.either(set, before);
        }
        Ok(layers)
    }

    pub(super) fn most_moves(&mut self, illegal: Set) -> Result<(u64, Vec<Point>), CheckError> {
        let steps: Vec<_> =
            (1..=self.cells()).map(|movers| self.steps(Some(movers))).try_collect()?;
        // Layer `k` holds the states from which a run can make at least `k` moves.
        let mut layers = vec![ALL];
        loop {
            let mut layer = EMPTY;
            for (movers, &step) in (1..).zip(&steps) {
                let before = self.preimage(step, layers[layers.len().saturating_sub(movers)])?;
                layer = self.either(layer, before);
            }
            match self.both(layer, illegal) {
                EMPTY => break,
                layer => layers.push(layer),
            }
        }
        let worst = layers.len() - 1;
        let (mut left, mut path) = (worst, vec![self.sets.first(layers[worst])]);
        while left > 0 {
            let mut onward = (1..=left).zip(&steps).filter_map(|(movers, &step)| {
                Some((
                    left - movers,
                    self.successor(step, &path[path.len() - 1], layers[left - movers])?,
                ))
            });
            let (rest, next) = onward.next().expect("the state has that many moves left");
            left = rest;
            path.push(next);
        }
        Ok((worst as u64, path))
    }

    /// A round marks every cell, and is over when no marked cell is enabled.
    pub(super) fn most_rounds(
        &mut self,
        step: Relation,
        illegal: Set,
    ) -> Result<(u64, Vec<Point>), CheckError> {
        let over = self.where_all(|_, symbol, entry| symbol & 1 == 0 || !entry.active)?;
        let mark = self.relation(Total::ANY, &|_, symbol, _| {
            vec![Choice { symbol: symbol | 1, counts: false }]
        })?;
        // Each round's layers lead to its end, in a state from which those before it in the list can begin.
        let (mut rounds, mut begins, mut earliest) = (Vec::new(), illegal, ALL);
        while begins != EMPTY {
            earliest = begins;
            let ends = self.both(over, begins);
            let layers = self.reaching(step, ends)?;
            begins = self.preimage(mark, layers[layers.len() - 1])?;
            rounds.push(layers);
        }
        let mut path = vec![self.sets.first(earliest)];
        for layers in rounds.iter().rev().skip(1) {
            let start = path.last_mut().expect("the path has a start");
            start.iter_mut().for_each(|symbol| *symbol |= 1);
            while let depth @ 1.. =
                layers.partition_point(|&it| !self.sets.contains(it, &path[path.len() - 1]))
            {
                self.descend(step, &mut path, &[layers[depth - 1]]);
            }
        }
        while self.sets.contains(illegal, &path[path.len() - 1]) {
            self.descend(step, &mut path, &[ALL]);
        }
        Ok((rounds.len() as u64, path))
    }
}
