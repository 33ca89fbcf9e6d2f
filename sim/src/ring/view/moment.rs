//! One state of a run, in the terms of the papers.

use std::ops::Range;

use super::Window;
use crate::ring::rules::{Reaction, View};
use crate::ring::{Batch, CellSet, Fault, RingModel, State, Stimulus, arbiter};

/// A state, and what happens in the step that starts from it.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The number of steps before it.
    pub step: u64,
    /// The state.
    pub state: State,
    /// The flips that led to it.
    pub faults: Vec<Fault>,
    /// The cells that hold a token.
    pub tokens: CellSet,
    /// The cells with a token in their synchronizer.
    pub in_flight: CellSet,
    /// The number of tokens, held or in flight. The state is legal when it is one.
    pub token_count: usize,
    /// The cells that could move.
    pub enabled: CellSet,
    /// The cells that an arbiter grants during the step.
    pub grants: CellSet,
    /// The cells where a token is lost in the step.
    pub collisions: CellSet,
    /// For each rule, the cells that move by it.
    fired: Vec<CellSet>,
    /// The plane that tells T-tokens from F-tokens, in the rings that have both.
    kind_plane: Option<usize>,
    rule_names: &'static [&'static str],
}

impl Moment {
    /// Describes `state`, and the step that `stimulus` makes from it, if there is one.
    pub fn new(ring: &RingModel, step: u64, state: State, stimulus: Option<&Stimulus>) -> Self {
        let (n, words, bits) = (ring.n(), ring.plane_words(), ring.rules.bits());
        let react = |word| ring.rules.react(&View::of_word(state.words(), n, words, bits, word));
        let reactions: Vec<_> = (0..words).map(react).collect();
        let cells = |pick: &dyn Fn(usize, &Reaction<u64>) -> u64| {
            let words = reactions.iter().enumerate().map(|(word, reaction)| pick(word, reaction));
            CellSet::from_words(n, &words.collect::<Vec<_>>())
        };
        let grants = cells(&|word, reaction| match stimulus {
            Some(stimulus) if ring.is_arbiter() => {
                arbiter::grant(stimulus.input.words()[word], state.plane(bits)[word], reaction)
            }
            _ => 0,
        });
        let going = cells(&|word, _| match stimulus {
            None => 0,
            Some(_) if ring.is_arbiter() => !grants.words()[word],
            Some(Stimulus { input, ticks }) => {
                input.words()[word] & ticks.as_ref().map_or(u64::MAX, |ticks| ticks.words()[word])
            }
        });
        let rule_names = ring.about().rules;
        let fired = |rule| cells(&|word, reaction| reaction.rules[rule] & going.words()[word]);
        let tokens = cells(&|_, reaction| reaction.token);
        let in_stage = |stage: usize| cells(&|_, reaction| reaction.in_flight[stage]).count();
        Self {
            step,
            faults: Vec::new(),
            token_count: tokens.count() + in_stage(0) + in_stage(1),
            tokens,
            in_flight: cells(&|_, reaction| reaction.in_flight[0] | reaction.in_flight[1]),
            enabled: cells(&|_, reaction| reaction.enabled),
            collisions: CellSet::empty(n),
            fired: (0..rule_names.len()).map(fired).collect(),
            kind_plane: kind_plane(ring),
            rule_names,
            grants,
            state,
        }
    }

    /// The steps of `batch` that lie in `window`.
    pub fn of_batch<'a>(
        ring: &'a RingModel,
        batch: &'a Batch,
        window: &Window,
    ) -> impl Iterator<Item = Self> + use<'a> {
        indices(batch, window).map(move |index| {
            let mut moment = Self::at(ring, batch, index, Some(&ring.stimulus(batch.input(index))));
            moment.find_collisions(&Self::at(ring, batch, index + 1, None));
            moment
        })
    }

    /// The state after the last step of `batch`.
    pub fn after(ring: &RingModel, batch: &Batch) -> Self {
        Self::at(ring, batch, batch.steps, None)
    }

    pub(super) fn at(
        ring: &RingModel,
        batch: &Batch,
        index: usize,
        stimulus: Option<&Stimulus>,
    ) -> Self {
        let state = ring.state_from_words(batch.frame_before(index));
        let moment = Self::new(ring, batch.first_step + index as u64, state, stimulus);
        Self { faults: if index == 0 { batch.faults.clone() } else { Vec::new() }, ..moment }
    }

    /// Whether exactly one token exists.
    pub fn is_legal(&self) -> bool {
        self.token_count == 1
    }

    /// The rule by which `cell` moves in this step.
    pub fn rule(&self, cell: usize) -> Option<&'static str> {
        self.fired.iter().position(|cells| cells.contains(cell)).map(|rule| self.rule_names[rule])
    }

    /// Whether a token in `cell` is a T-token, in the rings that have two kinds.
    pub fn is_t_token(&self, cell: usize) -> Option<bool> {
        self.kind_plane.map(|plane| self.state.bit(cell, plane))
    }

    pub(super) fn find_collisions(&mut self, next: &Self) {
        if next.token_count >= self.token_count {
            return;
        }
        let n = self.tokens.n();
        let passes_on = |cell: usize| match self.is_t_token(cell) {
            Some(kind) => next.is_t_token(cell) != Some(kind),
            None => {
                let mut neighbours = [cell + 1, cell + n - 1].into_iter();
                self.rule(cell).is_some() && neighbours.any(|other| next.tokens.contains(other % n))
            }
        };
        let has =
            |moment: &Self, cell| moment.tokens.contains(cell) || moment.in_flight.contains(cell);
        let loses = |cell| has(self, cell) && !has(next, cell);
        let mut lost = CellSet::from_fn(n, |cell| loses(cell) && !passes_on(cell));
        if lost.count() == 0 {
            // Two tokens have merged into one that lives on: blame the first cell that is left bare.
            let bare = (0..n).find(|&cell| loses(cell)).or(self.tokens.iter().next());
            lost = CellSet::from_fn(n, |cell| Some(cell) == bare);
        }
        self.collisions = lost;
    }
}

/// The plane that tells T-tokens from F-tokens. Dijkstra's rings have tokens of only one kind.
pub(super) fn kind_plane(ring: &RingModel) -> Option<usize> {
    ring.field_planes().find(|(field, _)| field.name == "t").map(|(_, planes)| planes.start)
}

/// The indices of the steps of `batch` that lie in `window`.
pub(super) fn indices(batch: &Batch, window: &Window) -> Range<usize> {
    let index = |step: u64| step.saturating_sub(batch.first_step).min(batch.steps as u64) as usize;
    index(*window.start())..index(window.end().saturating_add(1))
}
