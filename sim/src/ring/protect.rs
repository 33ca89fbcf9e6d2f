//! Three copies of a cell's flip-flops, behind a vote.
//!
//! The cell sees only the votes, and at each tick all three copies take its next state. So one
//! flipped copy changes nothing and is gone a clock later, and whatever the copies hold, their votes
//! are a state of the plain ring and go on as that does.

use itertools::Itertools;
use ringsmith_gates::Lanes;
use ringsmith_rules::intern;

use super::cell::Cell;
use super::interface::Interface;
use super::{Additions, CellInputs, Field, RingError, RingModel, State};

/// How many copies a protected ring has of each flip-flop.
pub const COPIES: usize = 3;

/// The name in the Verilog of one copy of a register.
pub fn copy_name(register: &str, copy: usize) -> String {
    format!("copy{copy}_{register}")
}

/// The value that at least two of three copies have.
pub fn majority<L: Lanes>([a, b, c]: [L; COPIES]) -> L {
    a & b | c & (a | b)
}

/// `plain` with all its planes three times over. The first copy's fields keep their names.
pub(super) fn around(plain: RingModel) -> Result<RingModel, RingError> {
    let cell = triplicate(plain.cell());
    match cell.interface.fields.iter().map(|field| field.name).duplicates().next() {
        Some(name) => Err(RingError::NameOfCopy(name)),
        None => Ok(plain.made_of(cell)),
    }
}

fn triplicate(plain: &Cell) -> Cell {
    let copy_of = |copy| {
        plain.interface.fields.iter().map(move |field| Field {
            name: if copy == 0 { field.name } else { intern(&copy_name(field.name, copy)) },
            register: intern(&copy_name(field.register, copy)),
            ..*field
        })
    };
    let fields = (0..COPIES).flat_map(copy_of).collect();
    Cell::record(Interface { fields, ..plain.interface.clone() }, |inputs| {
        let planes = plain.planes();
        let votes = inputs.around.map(|cell| {
            let vote = |plane| majority([0, 1, 2].map(|copy| cell[copy * planes + plane]));
            (0..planes).map(vote).collect::<Vec<_>>()
        });
        let mut clock =
            plain.clock(CellInputs { around: votes.each_ref().map(|it| &it[..]), ..inputs });
        let copies = inputs.around[1].iter().zip(clock.next.iter().cycle());
        clock.next = copies.map(|(&old, &new)| inputs.tick & new | !inputs.tick & old).collect();
        clock
    })
}

/// Any ring can be seen through its votes: one with no protection has one copy, which is its vote.
impl RingModel {
    /// The ring that the votes are.
    pub fn unprotected(&self) -> Self {
        let plain = self.inner().filter(|_| self.is_protected()).unwrap_or_else(|| self.clone());
        plain.named(Additions { protect: false, ..self.additions() })
    }

    /// The planes of one copy of a cell's state. Those of the other copies follow them.
    pub fn planes_of_a_copy(&self) -> usize {
        self.planes() / if self.is_protected() { COPIES } else { 1 }
    }

    /// The planes that vote on a plane of the first copy.
    pub(super) fn voters(&self, plane: usize) -> [usize; COPIES] {
        std::array::from_fn(|copy| (plane + copy * self.planes_of_a_copy()) % self.planes())
    }

    /// The state of the [`unprotected`](Self::unprotected) ring that `state` votes for.
    pub fn votes(&self, state: &State) -> State {
        let plane_words = self.plane_words();
        let vote = |(plane, word): (usize, usize)| {
            majority(self.voters(plane).map(|voter| state.plane(voter)[word]))
        };
        let words = (0..self.planes_of_a_copy()).cartesian_product(0..plane_words).map(vote);
        State { plane_words, words: words.collect() }
    }

    /// The fields that a name stands for: a variable's name for all its copies, and a later copy's
    /// for that alone.
    pub fn copies_of(&self, field: Field) -> impl Iterator<Item = Field> {
        let in_a_copy = self.unprotected().fields().len();
        let place = self.fields().iter().position(|&it| it == field).unwrap_or(usize::MAX);
        let copies = self.fields().iter().copied().skip(place).step_by(in_a_copy);
        copies.take(if place < in_a_copy { COPIES } else { 1 })
    }
}
