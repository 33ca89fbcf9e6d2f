//! One clock of a whole ring, with a lane for each scenario or for each gate of a traced circuit.

use super::rules::{MAX_BITS, MAX_RULES, View};
use super::{CellSet, Lanes, RingModel, State, Stimulus, arbiter};

/// What a ring shows before a clock edge, and what it holds after it. Lists go by cell.
#[derive(Clone, Debug)]
pub struct Clock<L> {
    /// The state after the edge, at `cell * planes + plane`.
    pub next: Vec<L>,
    /// The output port before the edge: `token`, or `grant` for an arbiter.
    pub output: Vec<L>,
    /// Whether each cell holds a token before the edge.
    pub token: Vec<L>,
    /// Whether a token is on its way to each cell, in its synchronizer.
    pub in_flight: Vec<L>,
    /// Whether each cell is enabled before the edge.
    pub enabled: Vec<L>,
    /// Whether each cell has anything to do: it is enabled, or its synchronizer is behind.
    pub active: Vec<L>,
    /// Whether each cell moves on the edge.
    pub moves: Vec<L>,
    /// For each rule in [`About::rules`](super::About::rules), the cells that move by it.
    pub fired: Vec<Vec<L>>,
    /// Whether the state before the edge is legal.
    pub legal: L,
}

/// One cell's share of a [`Clock`].
#[derive(Clone, Copy, Debug)]
pub struct CellClock<L> {
    /// The output port before the edge.
    pub output: L,
    /// The cell's token, then those in its synchronizer. A legal ring has exactly one mark.
    pub marks: [L; 3],
    /// Whether a rule applies.
    pub enabled: L,
    /// Whether it is enabled, or its synchronizer is behind.
    pub active: L,
    /// Whether it moves on the edge.
    pub moves: L,
    next: [L; MAX_BITS + 1],
    planes: usize,
    fired: [L; MAX_RULES],
    rules: usize,
}

impl<L> CellClock<L> {
    /// The planes after the edge.
    pub fn next(&self) -> &[L] {
        &self.next[..self.planes]
    }

    /// For each rule, whether the cell moves by it.
    pub fn fired(&self) -> &[L] {
        &self.fired[..self.rules]
    }
}

/// The lanes in which exactly one of `bits` is true.
pub fn exactly_one<L: Lanes>(bits: impl IntoIterator<Item = L>) -> L {
    let (mut some, mut several) = (L::ZERO, L::ZERO);
    for bit in bits {
        several = several | some & bit;
        some = some | bit;
    }
    some & !several
}

impl RingModel {
    /// Evaluates one clock in every lane.
    ///
    /// `state` is indexed by `cell * planes + plane`; entries that are
    /// [constants](Self::constant) are ignored. `input` is `go`, or `req` for an arbiter. `ticks`
    /// says which cells see the edge; `None` means all.
    pub fn clock<L: Lanes>(&self, state: &[L], input: &[L], ticks: Option<&[L]>) -> Clock<L> {
        let (n, planes) = (self.n(), self.planes());
        let stored = |cell: usize| &state[cell % n * planes..][..planes];
        let cells: Vec<_> = (0..n)
            .map(|cell| {
                let around = [stored(cell + n - 1), stored(cell), stored(cell + 1)];
                self.clock_cell(cell, around, input[cell], ticks.map_or(L::ONES, |set| set[cell]))
            })
            .collect();
        let each = |pick: &dyn Fn(&CellClock<L>) -> L| cells.iter().map(pick).collect();
        Clock {
            next: cells.iter().flat_map(|cell| cell.next().iter().copied()).collect(),
            output: each(&|cell| cell.output),
            token: each(&|cell| cell.marks[0]),
            in_flight: each(&|cell| cell.marks[1] | cell.marks[2]),
            enabled: each(&|cell| cell.enabled),
            active: each(&|cell| cell.active),
            moves: each(&|cell| cell.moves),
            fired: (0..self.about().rules.len()).map(|rule| each(&|c| c.fired()[rule])).collect(),
            legal: exactly_one(cells.iter().flat_map(|cell| cell.marks)),
        }
    }

    /// Evaluates one clock of one cell, from the planes of its left neighbour, itself and its
    /// right neighbour. Only cells 0, 1, N-2 and N-1 can differ from the others.
    pub fn clock_cell<L: Lanes>(
        &self,
        cell: usize,
        [left, own, right]: [&[L]; 3],
        input: L,
        tick: L,
    ) -> CellClock<L> {
        let (n, bits) = (self.n(), self.rules.bits());
        let read = |cell: usize, stored: &[L]| {
            let mut planes = [L::ZERO; MAX_BITS];
            for plane in 0..bits {
                planes[plane] = self.constant(cell % n, plane).map_or(stored[plane], L::splat);
            }
            planes
        };
        let view = View {
            left: read(cell + n - 1, left),
            own: read(cell, own),
            right: read(cell + 1, right),
            first: L::splat(cell == 0),
            last: L::splat(cell == n - 1),
        };
        let reaction = self.rules.react(&view);
        let grant = self.is_arbiter().then(|| arbiter::grant(input, own[bits], &reaction));
        let go = grant.map_or(input, |grant| !grant);
        let mut next = [L::ZERO; MAX_BITS + 1];
        for (bit, next) in next[..bits].iter_mut().enumerate() {
            *next = view.own[bit] ^ tick & reaction.flips(bit, go);
        }
        next[bits] = grant.unwrap_or(L::ZERO);
        let behind = reaction.tick_flips[..bits].iter();
        CellClock {
            output: grant.unwrap_or(reaction.token),
            marks: [reaction.token, reaction.in_flight[0], reaction.in_flight[1]],
            enabled: reaction.enabled,
            active: behind.fold(reaction.enabled, |any, &flips| any | flips),
            moves: tick & go & reaction.enabled,
            next,
            planes: self.planes(),
            fired: reaction.rules.map(|guard| tick & go & guard),
            rules: self.about().rules.len(),
        }
    }

    /// Evaluates one clock of one state, with every detail. [`Run`](super::Run) is far faster.
    pub fn step(&self, state: &State, stimulus: &Stimulus) -> Clock<bool> {
        let (n, planes) = (self.n(), self.planes());
        let bits: Vec<_> = (0..n * planes).map(|at| state.bit(at / planes, at % planes)).collect();
        let unpack = |set: &CellSet| (0..n).map(|cell| set.contains(cell)).collect();
        let ticks: Option<Vec<_>> = stimulus.ticks.as_ref().map(unpack);
        self.clock(&bits, &unpack(&stimulus.input), ticks.as_deref())
    }

    /// The state that a [`step`](Self::step) leads to.
    pub fn state_after(&self, clock: &Clock<bool>) -> State {
        self.state_from_fn(|cell, plane| clock.next[cell * self.planes() + plane])
    }
}
