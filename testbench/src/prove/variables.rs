//! The variables of a proof's diagrams: their order, and how they spell a state.
//!
//! Both choices decide the size of the diagrams, and neither can change what they say.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Subject;
use crate::bdd::{Point, Renaming, Set, Space, Variable};
use crate::limits::Stop;

pub(super) struct Variables {
    /// `go` or `req`, by cell.
    pub inputs: Vec<Variable>,
    /// At `coin * n + cell`.
    pub coins: Vec<Variable>,
    /// Which clocks tick, by cell. Empty if the cells share one.
    pub ticks: Vec<Variable>,
    pub state: StateVariables,
}

/// Before a step, or after it.
#[derive(Clone, Copy)]
pub(super) enum Time {
    Now,
    Next,
}

/// The variables of the flip-flops, from the top of the diagram down.
pub(super) struct StateVariables(Vec<Spelling>);

struct Spelling {
    flip_flop: usize,
    /// By [`Time`].
    variables: [Variable; 2],
    /// The flip-flop higher up from which the variables hold the difference.
    base: Option<usize>,
}

impl Variables {
    /// Each cell's variables are next to each other. A bit that the rules only compare is held as
    /// the difference between neighbours, which halves the diagrams.
    pub fn new(space: &Rc<Space>, subject: &Subject) -> Self {
        let ring = subject.ring();
        let compared = ring.compared_fields();
        let (mut ports, mut ticks, mut state) = (Vec::new(), Vec::new(), Vec::new());
        let mut latest_in_plane = FxHashMap::default();
        let mut cells = (0..ring.n()).collect_vec();
        // Measured: each order is about 1.4 times as quick as the other, for its kind of ring.
        if ring.is_arbiter() {
            cells.reverse();
        }
        for cell in cells {
            ports.extend((0..ring.inputs().len()).map(|port| ((port, cell), space.variable())));
            ticks.extend(subject.ticks.get(cell).map(|_| ((0, cell), space.variable())));
            for (flip_flop, bit) in
                subject.flip_flops.iter().enumerate().filter(|it| it.1.near == cell)
            {
                let plane = bit.place.map(|(_, plane)| plane);
                let plane = plane.filter(|&plane| compared.contains(&(plane..plane + 1)));
                let base = plane.and_then(|plane| latest_in_plane.insert(plane, flip_flop));
                state.push(Spelling { flip_flop, variables: space.pair(), base });
            }
        }
        let [mut inputs, ticks] = [ports, ticks].map(|list| {
            list.into_iter().sorted_by_key(|&(place, _)| place).map(|(_, it)| it).collect_vec()
        });
        Self { coins: inputs.split_off(ring.n()), inputs, ticks, state: StateVariables(state) }
    }
}

impl StateVariables {
    /// The variables before a step, or those after it.
    pub fn at(&self, time: Time) -> impl DoubleEndedIterator<Item = &Variable> {
        self.0.iter().map(move |bit| &bit.variables[time as usize])
    }

    /// The flip-flops, from the top of the diagram down.
    pub fn order(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.0.iter().map(|bit| bit.flip_flop)
    }

    /// Exchanges the state before a step with the state after it.
    pub fn swap(&self) -> Result<Renaming, Stop> {
        let pairs = self.at(Time::Now).zip(self.at(Time::Next));
        Renaming::new(pairs.flat_map(|(now, next)| [(now, next), (next, now)]))
    }

    /// For each flip-flop, where it is 1.
    pub fn values(&self, time: Time) -> Vec<Set> {
        self.decode(time, |variable| variable.high.clone(), |own, base| own ^ base)
    }

    /// The flip-flops at `point`.
    pub fn read(&self, point: &Point) -> Vec<bool> {
        self.decode(Time::Now, |variable| point.value(variable), |own, base| own ^ base)
    }

    /// The sets whose intersection is just `state`.
    pub fn literals(&self, state: &[bool]) -> impl DoubleEndedIterator<Item = Set> {
        self.0.iter().map(|bit| {
            let variable = &bit.variables[Time::Now as usize];
            let written = state[bit.flip_flop] ^ bit.base.is_some_and(|base| state[base]);
            variable.high.clone().inverted_if(!written)
        })
    }

    fn decode<T>(
        &self,
        time: Time,
        value: impl Fn(&Variable) -> T,
        xor: fn(&T, &T) -> T,
    ) -> Vec<T> {
        let mut values: Vec<Option<T>> = self.0.iter().map(|_| None).collect();
        for (bit, own) in self.0.iter().zip(self.at(time).map(value)) {
            values[bit.flip_flop] = Some(match bit.base.and_then(|base| values[base].as_ref()) {
                Some(base) => xor(&own, base),
                None => own,
            });
        }
        values.into_iter().flatten().collect()
    }
}
