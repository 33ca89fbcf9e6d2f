//! One cell as gates: the only statement of what a clock edge does.

use std::sync::OnceLock;

use itertools::izip;
use ringsmith_gates::{Circuit, Lanes, Wire};
use ringsmith_rules::{Algorithm, Gates, Leaves, Op, Side};

use super::CellSet;
use super::interface::Interface;

/// All that a cell's gates read.
#[derive(Clone, Copy, Debug)]
pub struct CellInputs<'a, L> {
    /// The flip-flops of its left neighbour, itself and its right neighbour.
    pub around: [&'a [L]; 3],
    /// Whether it is cell 0.
    pub first: L,
    /// Whether it is the last cell.
    pub last: L,
    /// Its bit of each input port: `go` or `req`, then the coins.
    pub ports: &'a [L],
    /// Whether it sees the edge.
    pub tick: L,
}

/// One of the [`CellInputs`].
#[derive(Clone, Copy)]
pub(super) enum Input {
    State(Side, usize),
    First,
    Last,
    Tick,
    Port(usize),
}

/// What a cell shows before a clock edge, and what it holds after it.
#[derive(Clone, Debug)]
pub struct CellClock<L> {
    /// Its flip-flops after the edge.
    pub next: Vec<L>,
    /// Its bits of each output port.
    pub outputs: Vec<L>,
    /// For each rule, whether it moves by that.
    pub fired: Vec<L>,
    /// For each thing that [`Legality`](super::Legality) counts, whether it counts here.
    pub counted: Vec<L>,
    /// For each `transit`, whether a token is on its way to this cell.
    pub transits: Vec<L>,
    /// Whether it holds a token.
    pub token: L,
    /// Whether that would be a T-token.
    pub kind: L,
    /// Whether a rule would change it.
    pub enabled: L,
    /// Whether a tick would change its synchronizer.
    pub behind: L,
    /// Whether it moves on the edge.
    pub moves: L,
}

impl<L: Lanes> CellClock<L> {
    /// Whether the scheduler can make it do anything.
    pub fn active(&self) -> L {
        self.enabled | self.behind
    }

    fn flatten(self) -> (Vec<L>, [usize; 5]) {
        let lists = [self.next, self.outputs, self.fired, self.counted, self.transits];
        let flags = [self.token, self.kind, self.enabled, self.behind, self.moves];
        (lists.concat().into_iter().chain(flags).collect(), lists.map(|list| list.len()))
    }
}

impl<L> CellClock<L> {
    fn unflatten(values: impl IntoIterator<Item = L>, lengths: [usize; 5]) -> Self {
        let mut values = values.into_iter();
        let [next, outputs, fired, counted, transits] =
            lengths.map(|length| values.by_ref().take(length).collect());
        let [token, kind, enabled, behind, moves] =
            [(); 5].map(|()| values.next().expect("the flags follow the lists"));
        Self { next, outputs, fired, counted, transits, token, kind, enabled, behind, moves }
    }
}

/// A cell's registers, ports and gates. A transformation, such as the arbiter, makes one from another.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub interface: Interface,
    circuit: Circuit,
    /// The same for a cell that is neither first nor last, which is most of any ring.
    between: OnceLock<Circuit>,
    lengths: [usize; 5],
}

impl Cell {
    /// The cell that does what `logic` does to wires.
    pub fn record(
        interface: Interface,
        logic: impl FnOnce(CellInputs<Wire>) -> CellClock<Wire>,
    ) -> Self {
        let planes: usize = interface.fields.iter().map(|field| field.bits).sum();
        let mut lengths = [0; 5];
        let circuit = Circuit::record(3 * planes + 3 + interface.inputs.len(), |wires| {
            let (around, rest) = wires.split_at(3 * planes);
            let around = [0, 1, 2].map(|side| &around[side * planes..][..planes]);
            let inputs = CellInputs {
                around,
                first: rest[0],
                last: rest[1],
                tick: rest[2],
                ports: &rest[3..],
            };
            let outputs;
            (outputs, lengths) = logic(inputs).flatten();
            outputs
        });
        Self { interface, circuit: circuit.simplified(), between: OnceLock::new(), lengths }
    }

    /// The cell of a rule file.
    pub fn of(algorithm: &Algorithm) -> Self {
        Self::record(Interface::of(algorithm), |inputs| react(algorithm, inputs))
    }

    /// The number of flip-flops.
    pub fn planes(&self) -> usize {
        self.lengths[0]
    }

    /// Evaluates the gates in every lane.
    pub fn clock<L: Lanes>(&self, inputs: CellInputs<L>) -> CellClock<L> {
        self.evaluate(&self.circuit, inputs)
    }

    /// Evaluates the gates for a ring of `n`, with a lane for each cell. `read` gives one word of an
    /// input.
    pub fn clock_all(&self, n: usize, read: impl Fn(Input, usize) -> u64) -> CellClock<CellSet> {
        let (gates, planes) = (self.circuit.gates().len(), self.planes());
        let mut values = vec![0; gates * n.div_ceil(64)];
        for (word, values) in values.chunks_exact_mut(gates).enumerate() {
            let (around, rest) = values[1..=self.circuit.inputs()].split_at_mut(3 * planes);
            for (side, values) in
                [Side::Left, Side::Own, Side::Right].into_iter().zip(around.chunks_mut(planes))
            {
                for (plane, value) in values.iter_mut().enumerate() {
                    *value = read(Input::State(side, plane), word);
                }
            }
            let others =
                [Input::First, Input::Last, Input::Tick].into_iter().chain((0..).map(Input::Port));
            rest.iter_mut().zip(others).for_each(|(value, input)| *value = read(input, word));
            self.circuit.propagate(values);
        }
        let set =
            |wire: &Wire| CellSet::from_word_fn(n, |word| wire.level(&values[word * gates..]));
        CellClock::unflatten(self.circuit.outputs().iter().map(set), self.lengths)
    }

    /// Like [`clock`](Self::clock) with `first` and `last` false, in fewer gates.
    pub fn clock_between<L: Lanes>(&self, inputs: CellInputs<L>) -> CellClock<L> {
        let simplified = || {
            let ends = 3 * self.planes()..3 * self.planes() + 2;
            let between = Circuit::record(self.circuit.inputs(), |wires| {
                let mut wires = wires.to_vec();
                wires[ends].fill(Wire::LOW);
                self.circuit.evaluate(&wires)
            });
            between.simplified()
        };
        self.evaluate(self.between.get_or_init(simplified), inputs)
    }

    fn evaluate<L: Lanes>(&self, circuit: &Circuit, inputs: CellInputs<L>) -> CellClock<L> {
        let CellInputs { around: [left, own, right], first, last, ports, tick } = inputs;
        let wires = [left, own, right, &[first, last, tick], ports].concat();
        CellClock::unflatten(circuit.evaluate(&wires), self.lengths)
    }

    /// The planes that a cell reads of its left neighbour and of its right, as masks.
    pub fn planes_read(&self) -> [u32; 2] {
        let (planes, reads) = (self.planes(), self.circuit.reads());
        [0, 2].map(|side| crate::bits::number(0..planes, |plane| reads[side * planes + plane]))
    }
}

fn react(algorithm: &Algorithm, inputs: CellInputs<Wire>) -> CellClock<Wire> {
    let CellInputs { around, first, last, ports, tick } = inputs;
    let (go, coins) = (ports[0], ports[1..].to_vec());
    let leaves = Leaves { bits: around.map(<[_]>::to_vec), first, last, coins, counts: Vec::new() };
    let mut gates = Gates::new(algorithm, leaves);
    let tick = if algorithm.has_own_clocks() { tick } else { Wire::HIGH };
    let enabled = gates.bit(algorithm.enabled);
    let moves = tick & go & enabled;
    let guards: Vec<_> = algorithm.rules.iter().map(|rule| gates.bit(rule.guard)).collect();

    let (mut next, mut behind) = (Vec::new(), Wire::LOW);
    for (index, variable) in algorithm.variables.iter().enumerate() {
        let old = &around[Side::Own as usize][variable.bits.clone()];
        if let Some(Op::Variable(side, source)) = variable.follows.map(|it| algorithm.exprs[it].op)
        {
            for (&old, &new) in
                old.iter().zip(gates.leaves.code(side, &algorithm.variables[source]))
            {
                behind = behind | old ^ new;
                next.push(old ^ tick & (old ^ new));
            }
            continue;
        }
        let sound = gates.sound_code(Side::Own, variable);
        let changes = changes(algorithm, &mut gates, index, &guards, &sound);
        // A move writes every variable, so what no rule changes loses its spare code.
        let bits = old.iter().zip(sound).zip(changes);
        next.extend(bits.map(|((&old, sound), change)| match old == sound {
            true => old ^ tick & go & change,
            false => old ^ moves & (change ^ sound ^ old),
        }));
    }

    let outputs = algorithm
        .outputs
        .iter()
        .flat_map(|it| gates.word(it.value).bits(it.bits).collect::<Vec<_>>());
    let outputs = outputs.collect();
    let counts = algorithm.exprs.counts(algorithm.legal.predicate);
    CellClock {
        next,
        outputs,
        fired: guards.iter().map(|&guard| moves & guard).collect(),
        counted: counts.into_iter().map(|(of, _)| gates.bit(of)).collect(),
        transits: algorithm.transits.iter().map(|&transit| gates.bit(transit)).collect(),
        token: algorithm.token.map_or(Wire::LOW, |token| gates.bit(token)),
        kind: algorithm.kind.map_or(Wire::LOW, |kind| gates.bit(kind)),
        enabled,
        behind,
        moves,
    }
}

/// The bits in which a move changes the `sound` code of the variable with this index. Rules that
/// apply together agree, so their changes can be merged.
fn changes(
    algorithm: &Algorithm,
    gates: &mut Gates,
    index: usize,
    guards: &[Wire],
    sound: &[Wire],
) -> Vec<Wire> {
    let mut changes = vec![Wire::LOW; sound.len()];
    for (rule, &guard) in algorithm.rules.iter().zip(guards) {
        for (change, new, &old) in izip!(&mut changes, gates.code_after(rule, index), sound) {
            *change = *change | guard & (new ^ old);
        }
    }
    changes
}
