//! One clock of a whole ring: with a lane for each scenario or gate, or for each cell.

use itertools::Itertools;
use ringsmith_gates::Counter;
use ringsmith_rules::Side;

use super::cell::Input;
use super::cell_set::{from_left, from_right};
use super::{CellClock, CellInputs, CellSet, Lanes, RingModel, State, Stimulus};

/// What a ring shows before a clock edge, and what it holds after it. Lists go by cell.
#[derive(Clone, Debug)]
pub struct Clock<L> {
    /// The state after the edge, at `cell * planes + plane`.
    pub next: Vec<L>,
    /// The output ports before the edge, at `plane * n + cell`: `token` or `grant` comes first.
    pub output: Vec<L>,
    /// Whether each cell holds a token before the edge.
    pub token: Vec<L>,
    /// Whether each cell is enabled before the edge.
    pub enabled: Vec<L>,
    /// Whether each cell has anything to do: it is enabled, or its synchronizer is behind.
    pub active: Vec<L>,
    /// Whether each cell moves on the edge.
    pub moves: Vec<L>,
    /// For each rule, the cells that move by it.
    pub fired: Vec<Vec<L>>,
    /// Whether the state before the edge meets the predicate of [`Legality`](super::Legality).
    pub legal: L,
}

/// The lanes in which exactly one of `bits` is true.
pub fn exactly_one<L: Lanes>(bits: impl IntoIterator<Item = L>) -> L {
    let count = Counter::to_two(bits);
    count.some() & !count.several()
}

impl RingModel {
    /// Evaluates one clock in every lane.
    ///
    /// `state` is indexed by `cell * planes + plane`; entries that are [constants](Self::constant)
    /// are ignored. `input` has the [input ports](Self::inputs), at `port * n + cell`. `ticks` says
    /// which cells see the edge; `None` means all.
    pub fn clock<L: Lanes>(&self, state: &[L], input: &[L], ticks: Option<&[L]>) -> Clock<L> {
        let (n, planes) = (self.n(), self.planes());
        let stored = |cell: usize| &state[cell % n * planes..][..planes];
        let mut counters = self.legality().counters();
        let clock_cell = |cell| {
            let around = [stored(cell + n - 1), stored(cell), stored(cell + 1)];
            let ports = input[cell..].iter().step_by(n).copied().collect_vec();
            let clock =
                self.clock_cell(cell, around, &ports, ticks.map_or(L::ONES, |set| set[cell]));
            counters.iter_mut().zip(&clock.counted).for_each(|(counter, &it)| counter.add(it));
            clock
        };
        let cells = (0..n).map(clock_cell).collect_vec();
        let each = |pick: &dyn Fn(&CellClock<L>) -> L| cells.iter().map(pick).collect_vec();
        Clock {
            next: cells.iter().flat_map(|cell| cell.next.iter().copied()).collect(),
            output: (0..self.output_bits())
                .flat_map(|plane| each(&|cell| cell.outputs[plane]))
                .collect(),
            token: each(&|cell| cell.token),
            enabled: each(&|cell| cell.enabled),
            active: each(&CellClock::active),
            moves: each(&|cell| cell.moves),
            fired: (0..self.rule_names().len())
                .map(|rule| each(&|cell| cell.fired[rule]))
                .collect(),
            legal: self.legality().holds(&counters),
        }
    }

    /// Evaluates one clock of one cell, from the planes of its left neighbour, itself and its
    /// right neighbour, and its bit of each input port. Only cells 0, 1, N-2 and N-1 can differ
    /// from the others.
    pub fn clock_cell<L: Lanes>(
        &self,
        cell: usize,
        around: [&[L]; 3],
        ports: &[L],
        tick: L,
    ) -> CellClock<L> {
        let n = self.n();
        let [left, own, right] = [0, 1, 2].map(|side| {
            let planes = around[side].iter().enumerate();
            let cell = (cell + n - 1 + side) % n;
            planes
                .map(|(plane, &bit)| self.constant(cell, plane).map_or(bit, L::splat))
                .collect_vec()
        });
        let (first, last) = (L::splat(cell == 0), L::splat(cell == n - 1));
        let inputs = CellInputs { around: [&left, &own, &right], first, last, ports, tick };
        if cell == 0 || cell == n - 1 {
            self.cell().clock(inputs)
        } else {
            self.cell().clock_between(inputs)
        }
    }

    /// Evaluates one clock of one state, with every detail. Coins that `stimulus` leaves out fall
    /// false. [`Run`](super::Run) is far faster.
    pub fn step(&self, state: &State, stimulus: &Stimulus) -> Clock<bool> {
        let (n, planes) = (self.n(), self.planes());
        let bits = (0..n * planes).map(|at| state.bit(at / planes, at % planes)).collect_vec();
        let unpack = |set: &CellSet| (0..n).map(|cell| set.contains(cell)).collect_vec();
        let mut input =
            [&stimulus.input].into_iter().chain(&stimulus.coins).flat_map(unpack).collect_vec();
        input.resize(n * self.inputs().len(), false);
        self.clock(&bits, &input, stimulus.ticks.as_ref().map(unpack).as_deref())
    }

    /// The state that a [`step`](Self::step) leads to.
    pub fn state_after(&self, clock: &Clock<bool>) -> State {
        self.state_from_fn(|cell, plane| clock.next[cell * self.planes() + plane])
    }

    /// What all cells show in `state`, and do under `stimulus`. With none, every input is low.
    pub fn survey(&self, state: &State, stimulus: Option<&Stimulus>) -> CellClock<CellSet> {
        let n = self.n();
        let port = |index: usize| match index.checked_sub(1) {
            None => Some(&stimulus?.input),
            Some(coin) => stimulus?.coins.get(coin),
        };
        let ticks = stimulus.and_then(|it| it.ticks.as_ref());
        self.cell().clock_all(n, |input, word| match input {
            Input::State(Side::Left, plane) => from_left(state.plane(plane), n, word),
            Input::State(Side::Own, plane) => state.plane(plane)[word],
            Input::State(Side::Right, plane) => from_right(state.plane(plane), n, word),
            Input::First => u64::from(word == 0),
            Input::Last => u64::from(word == (n - 1) / 64) << ((n - 1) % 64),
            Input::Tick => ticks.map_or(u64::MAX, |set| set.words()[word]),
            Input::Port(index) => port(index).map_or(0, |set| set.words()[word]),
        })
    }

    /// Whether the state of a [`survey`](Self::survey) meets the predicate of legality.
    pub fn is_legal(&self, survey: &CellClock<CellSet>) -> bool {
        self.legality().holds_with(|index| survey.counted[index].count())
    }
}
