//! One state of a run, in the terms of the papers.

use std::fmt::Write;
use std::ops::Range;

use ringsmith_rules::Variable;

use super::Window;
use crate::ring::{Batch, CellSet, Fault, PortRole, RingModel, State, Stimulus};

/// A state, and what happens in the step that starts from it.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The number of steps before it.
    pub step: u64,
    /// The state.
    pub state: State,
    /// What its copies vote for, if it has any.
    votes: Option<State>,
    /// The flips that led to it.
    pub faults: Vec<Fault>,
    /// The cells that hold a token.
    pub tokens: CellSet,
    /// The cells with a token in their synchronizer.
    pub in_flight: CellSet,
    /// The number of tokens, held or in flight.
    pub token_count: usize,
    /// The cells that could move.
    pub enabled: CellSet,
    /// The cells that an arbiter grants during the step.
    pub grants: CellSet,
    /// The cells where a token is lost in the step.
    pub collisions: CellSet,
    /// For each rule, the cells that move by it.
    fired: Vec<CellSet>,
    /// The cells in which a token would be a T-token, in the rings that have two kinds.
    kinds: Option<CellSet>,
    legal: bool,
    ring: RingModel,
}

impl Moment {
    /// Describes `state`, and the step that `stimulus` makes from it, if there is one.
    pub fn new(ring: &RingModel, step: u64, state: State, stimulus: Option<&Stimulus>) -> Self {
        let (n, mut survey) = (ring.n(), ring.survey(&state, stimulus));
        if stimulus.is_none() {
            survey.fired.clear();
        }
        let (transits, grant) = (&survey.transits, ring.output_plane(PortRole::Grant));
        let in_flight = |word| transits.iter().fold(0, |any, it| any | it.words()[word]);
        Self {
            step,
            faults: Vec::new(),
            legal: ring.is_legal(&survey),
            token_count: transits.iter().chain([&survey.token]).map(CellSet::count).sum(),
            in_flight: CellSet::from_word_fn(n, in_flight),
            tokens: survey.token,
            enabled: survey.enabled,
            collisions: CellSet::empty(n),
            fired: survey.fired,
            kinds: ring.algorithm().kind.map(|_| survey.kind),
            grants: grant.map_or(CellSet::empty(n), |plane| survey.outputs.swap_remove(plane)),
            ring: ring.clone(),
            votes: ring.is_protected().then(|| ring.votes(&state)),
            state,
        }
    }

    /// The steps of `batch` that lie in `window`.
    pub fn of_batch<'a>(
        ring: &'a RingModel,
        batch: &'a Batch,
        window: &Window,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let steps = indices(batch, window);
        let at = move |index| {
            let stimulus = (index < batch.steps).then(|| ring.stimulus(batch.input(index)));
            Self::at(ring, batch, index, stimulus.as_ref())
        };
        // A collision shows only in the moment after it, which is then the next one to be given.
        let mut waiting = None;
        steps.map(move |index| {
            let mut moment = waiting.take().unwrap_or_else(|| at(index));
            moment.find_collisions(waiting.insert(at(index + 1)));
            moment
        })
    }

    /// The state after the last step of `batch`.
    pub fn after(ring: &RingModel, batch: &Batch) -> Self {
        Self::at(ring, batch, batch.steps, None)
    }

    fn at(ring: &RingModel, batch: &Batch, index: usize, stimulus: Option<&Stimulus>) -> Self {
        let state = ring.state_from_words(batch.frame_before(index));
        let moment = Self::new(ring, batch.first_step + index as u64, state, stimulus);
        Self { faults: if index == 0 { batch.faults.clone() } else { Vec::new() }, ..moment }
    }

    /// The state that the rules see.
    pub(super) fn votes(&self) -> &State {
        self.votes.as_ref().unwrap_or(&self.state)
    }

    /// Whether the state meets the predicate of legality.
    pub fn is_legal(&self) -> bool {
        self.legal
    }

    /// A cell's variables as short text. A spare code has a `?` after it.
    pub fn values(&self, cell: usize) -> String {
        let variables = &self.ring.algorithm().variables;
        let mut text = String::new();
        for variable in variables {
            if !text.is_empty() && needs_commas(variables) {
                text.push(',');
            }
            let code = self.votes().value(cell, variable.bits.clone());
            let spare = if code < variable.codes() { "" } else { "?" };
            write!(text, "{}{spare}", variable.values.low + i64::from(code))
                .expect("text fits a string");
        }
        text
    }

    /// The rule by which `cell` moves in this step.
    pub fn rule(&self, cell: usize) -> Option<&'static str> {
        self.fired
            .iter()
            .zip(self.ring.rule_names())
            .find(|(cells, _)| cells.contains(cell))
            .map(|it| it.1)
    }

    /// Whether a token in `cell` is a T-token, in the rings that have two kinds.
    pub fn is_t_token(&self, cell: usize) -> Option<bool> {
        self.kinds.as_ref().map(|kinds| kinds.contains(cell))
    }

    /// Whether pictures mark enabled cells. In Dijkstra's rings that would only repeat the tokens.
    pub fn shows_enablers(&self) -> bool {
        self.kinds.is_some() || !self.ring.has_token()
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

/// The most characters in one of a variable's codes, as it is shown.
fn digits(variable: &Variable) -> usize {
    let width =
        |value: i64| usize::from(value < 0) + value.unsigned_abs().max(1).ilog10() as usize + 1;
    let low = variable.values.low;
    width(low).max(width(low + (1 << variable.bits.len()) - 1))
}

/// Whether a cell's values could not be told apart if they were run together.
fn needs_commas(variables: &[Variable]) -> bool {
    variables.iter().any(|variable| digits(variable) > 1)
}

/// The most characters in [`Moment::values`].
pub(super) fn values_width(ring: &RingModel) -> usize {
    let variables = &ring.algorithm().variables;
    let commas = if needs_commas(variables) { variables.len() - 1 } else { 0 };
    commas
        + variables.iter().map(|it| digits(it) + usize::from(it.has_spare_codes())).sum::<usize>()
}

/// The indices of the steps of `batch` that lie in `window`.
pub(super) fn indices(batch: &Batch, window: &Window) -> Range<usize> {
    let index = |step: u64| step.saturating_sub(batch.first_step).min(batch.steps as u64) as usize;
    index(*window.start())..index(window.end().saturating_add(1))
}
