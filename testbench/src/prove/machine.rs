//! A design as sets: its states, its outputs, and the steps that it can take.

use std::rc::Rc;

use itertools::izip;

use super::subject::Subject;
use super::variables::{StateVariables, Time, Variables};
use crate::bdd::{Direction, Point, Renaming, Set, Space, Variable};
use crate::limits::Stop;

/// A flip-flop before and after a clock.
pub(super) struct Stored {
    /// The steps that change it.
    pub changes: Set,
    /// Its cell, if it is on the state path.
    pub cell: Option<usize>,
    /// Whether it is a synchronizer's stage, which shifts without `go`.
    pub is_stage: bool,
}

pub(super) struct Machine {
    pub space: Rc<Space>,
    /// In the order of [`Subject::flip_flops`].
    pub stored: Vec<Stored>,
    /// `go` or `req`, by cell.
    pub inputs: Vec<Variable>,
    /// At `coin * n + cell`.
    pub coins: Vec<Variable>,
    /// Which clocks tick, by cell. Empty if the cells share one.
    pub ticks: Vec<Variable>,
    /// At `plane * n + cell`, as functions of the state and the inputs. `token` or `grant` is first.
    pub outputs: Vec<Set>,
    /// The predicate of `legal`. In faulty Verilog this may depend on the inputs.
    pub predicate: Set,
    pub outputs_agree: Set,
    /// For an arbiter, each `grant` of the last clock.
    pub last_outputs: Vec<Set>,
    /// The states after power-on or, if there is a reset, after that.
    pub power_on: Set,
    /// Every clock: a state, the inputs, and the state that follows.
    pub clocks: Set,
    state: StateVariables,
    all_next: Set,
    all_inputs: Set,
    all_coins: Set,
    swap: Renaming,
}

/// Some steps of a [`Machine`].
#[derive(Clone)]
pub(super) struct Moves {
    /// Over the state, the inputs and the next state.
    pub labelled: Set,
    /// The same without the inputs.
    pairs: Set,
}

impl Machine {
    pub fn new(space: Rc<Space>, subject: &Subject) -> Result<Self, Stop> {
        let (ring, flip_flops) = (subject.ring(), &subject.flip_flops);
        let Variables { inputs, coins, ticks, state } = Variables::new(&space, subject);
        let [now, next] = [Time::Now, Time::Next].map(|time| state.values(time));
        let sources = (subject.inputs.iter().zip(inputs.iter().chain(&coins)))
            .chain(subject.ticks.iter().zip(&ticks))
            .map(|(wire, variable)| (wire, &variable.high))
            .chain(flip_flops.iter().map(|bit| &bit.now).zip(&now));
        let sources = sources.map(|(wire, set)| (wire.gate(), set.clone()));
        let value = space.evaluate(&subject.graph, &subject.needed, sources);
        let updates = state.order().map(|bit| !(value(flip_flops[bit].next) ^ &next[bit]));
        let initial = flip_flops
            .iter()
            .zip(&now)
            .filter_map(|(bit, now)| Some(now.clone().inverted_if(!bit.start?)));
        let variables = &ring.algorithm().variables;
        let is_stage =
            |plane| variables.iter().any(|it| it.follows.is_some() && it.bits.contains(&plane));
        let stored = izip!(flip_flops, &now, &next).map(|(bit, now, next)| Stored {
            changes: now ^ next,
            cell: bit.place.map(|(cell, _)| cell),
            is_stage: bit.place.is_some_and(|(_, plane)| is_stage(plane)),
        });
        Ok(Self {
            outputs: subject.outputs.iter().map(|&wire| value(wire)).collect(),
            last_outputs: subject.last_outputs.iter().map(|&wire| value(wire)).collect(),
            predicate: value(subject.predicate),
            outputs_agree: value(subject.outputs_agree),
            all_coins: space.all(coins.iter().map(|coin| coin.high.clone())),
            power_on: space.all(initial),
            clocks: space.all(updates),
            all_next: space.all(state.at(Time::Next).map(|it| it.high.clone())),
            all_inputs: space
                .all(inputs.iter().chain(&coins).chain(&ticks).map(|input| input.high.clone())),
            swap: state.swap()?,
            stored: stored.collect(),
            space,
            state,
            inputs,
            coins,
            ticks,
        })
    }

    /// For each flip-flop, the steps that change it.
    pub fn changes(&self) -> impl DoubleEndedIterator<Item = Set> {
        self.stored.iter().map(|bit| bit.changes.clone())
    }

    pub fn moves(&self, labelled: Set) -> Moves {
        Moves { pairs: self.for_some_input(&labelled), labelled }
    }

    pub fn for_some_input(&self, set: &Set) -> Set {
        set.forgetting(&self.all_inputs)
    }

    /// The states and inputs with which, for some fall of the coins, one of `steps` is taken.
    pub fn for_some_coins(&self, steps: &Set) -> Set {
        steps.forgetting(&self.all_next).forgetting(&self.all_coins)
    }

    /// The same set, with the state before a step and the state after it swapped.
    pub fn swapped(&self, set: &Set) -> Set {
        set.renamed(&self.swap)
    }

    /// The states in which one of `steps` starts.
    pub fn starts(&self, steps: &Set) -> Set {
        self.for_some_input(steps).forgetting(&self.all_next)
    }

    /// The states from which one of `moves` leads into `states`.
    pub fn before(&self, moves: &Moves, states: &Set) -> Set {
        states.image(&moves.pairs, Direction::Backward)
    }

    /// The states to which one of `moves` leads from `states`.
    pub fn after(&self, moves: &Moves, states: &Set) -> Set {
        states.image(&moves.pairs, Direction::Forward)
    }

    /// The flip-flops at `point`.
    pub fn state(&self, point: &Point) -> Vec<bool> {
        self.state.read(point)
    }

    /// The set of just this state.
    pub fn only(&self, state: &[bool]) -> Set {
        self.space.all(self.state.literals(state))
    }
}
