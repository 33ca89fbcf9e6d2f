//! Tries a table at one size, and says in as few facts as it can why it fails.

use itertools::Itertools;
use ringsmith_sim::rules::Goal;

use super::evidence::{Counterexample, Evidence, Flaw};
use super::puzzle::Value;
use super::states::{State, States, Stay};
use crate::limits::Stop;

pub enum Outcome {
    /// With this worst case, in steps.
    Stabilizes(u32),
    Fails(Vec<Counterexample>),
}

/// The most dead ends and breaches of closure that one trial explains.
const MOST_LOCAL_FLAWS: usize = 8;

/// Tries the table. A run of `too_slow` steps to the first legal state is a failure too.
pub fn try_table(states: &States, too_slow: Option<u32>) -> Result<Outcome, Stop> {
    let trial = Trial::new(states)?;
    let local = trial.local_flaws()?;
    if !local.is_empty() {
        return Ok(Outcome::Fails(local));
    }
    if let Some(starved) = trial.starvation()? {
        return Ok(Outcome::Fails(vec![starved]));
    }
    let lengths = match states.stay(0..states.count(), |state| !trial.is_legal(state))? {
        Stay::Endless(state) => return Ok(Outcome::Fails(vec![trial.illegal_loop(state)?])),
        Stay::Bounded(lengths) => lengths,
    };
    let worst = lengths.iter().copied().max().unwrap_or(0);
    Ok(match too_slow {
        Some(steps) if worst >= steps => Outcome::Fails(vec![trial.slow_run(&lengths, steps)?]),
        _ => Outcome::Stabilizes(worst),
    })
}

struct Trial<'a> {
    states: &'a States<'a>,
    legal: Vec<bool>,
}

impl<'a> Trial<'a> {
    fn new(states: &'a States) -> Result<Self, Stop> {
        let mut legal = Vec::with_capacity(states.count() as usize);
        states.sweep(|_, values| legal.push(states.satisfies(values)))?;
        let mut shrinking = states.puzzle.legal_always;
        while std::mem::take(&mut shrinking) {
            states.sweep(|state, _| {
                if legal[state as usize]
                    && states.after(state).iter().any(|&it| !legal[it as usize])
                {
                    (legal[state as usize], shrinking) = (false, true);
                }
            })?;
        }
        Ok(Self { states, legal })
    }

    fn is_legal(&self, state: State) -> bool {
        self.legal[state as usize]
    }

    /// A run's values, and the evidence that it can happen.
    fn follow(&self, run: &[State]) -> (Vec<Vec<Value>>, Evidence<'a>) {
        let States { puzzle, size, table, .. } = self.states;
        let run = run.iter().map(|&state| self.states.values(state)).collect_vec();
        let mut evidence = Evidence::new(puzzle, size, table);
        evidence.steps(&run);
        (run, evidence)
    }

    /// Flaws that show in one state or one step.
    fn local_flaws(&self) -> Result<Vec<Counterexample>, Stop> {
        let (states, goal) = (self.states, self.states.puzzle.goal);
        let must_move = goal.keeps_moving();
        let mut flaws = Vec::new();
        states.sweep(|state, values| {
            if flaws.len() == MOST_LOCAL_FLAWS {
                return;
            }
            if states.is_stuck(values) {
                if must_move || !self.is_legal(state) {
                    flaws.push((Flaw::Stuck, vec![state]));
                }
            } else if self.is_legal(state) {
                if goal == Goal::Silent {
                    flaws.push((Flaw::Restless, vec![state]));
                } else if let Some(&next) =
                    states.after(state).iter().find(|&&it| !self.is_legal(it))
                {
                    flaws.push((Flaw::Escapes, vec![state, next]));
                }
            }
        })?;
        let explain = |(flaw, run): (Flaw, Vec<State>)| {
            let (values, mut evidence) = self.follow(&run);
            let (start, mut cells) = (&values[0], 0..states.size.n);
            if flaw == Flaw::Stuck {
                cells.for_each(|cell| evidence.reaction(start, cell));
            } else if flaw == Flaw::Restless {
                let cell = cells.find(|&cell| states.is_enabled(start, cell));
                evidence.activity(start, cell.expect("the state is not stuck"));
                if states.puzzle.legal_always {
                    self.all_that_follows(run[0], &mut evidence)?;
                }
            }
            if flaw != Flaw::Stuck || !must_move {
                values.iter().for_each(|state| evidence.predicate(state));
            }
            Ok(evidence.against(flaw, values))
        };
        flaws.into_iter().map(explain).collect()
    }

    /// Shows that the predicate holds in every state that can follow.
    fn all_that_follows(&self, start: State, evidence: &mut Evidence) -> Result<(), Stop> {
        let (reached, _) = self.states.reachable(start, |_| true, |_| false)?;
        for state in reached.into_keys().chain([start]) {
            let values = self.states.values(state);
            (0..values.len()).for_each(|cell| evidence.reaction(&values, cell));
            evidence.predicate(&values);
        }
        Ok(())
    }

    fn starvation(&self) -> Result<Option<Counterexample>, Stop> {
        if self.states.puzzle.goal != Goal::Circulates {
            return Ok(None);
        }
        let legal = (0..self.states.count()).filter(|&state| self.is_legal(state)).collect_vec();
        for cell in 0..self.states.size.n {
            let starves = |state| self.is_legal(state) && !self.states.has_token(state, cell);
            if let Stay::Endless(state) = self.states.stay(legal.iter().copied(), starves)? {
                let (run, mut evidence) =
                    self.follow(&self.states.shortest(state, starves, |it| it == state)?);
                run.iter().for_each(|state| evidence.token(state, cell));
                return Ok(Some(evidence.against(Flaw::Starves { cell }, run)));
            }
        }
        Ok(None)
    }

    /// Takes a run that ends in an illegal state on to one in which the predicate is false, which
    /// under `legal always` may be later.
    fn exposed(&self, flaw: Flaw, mut run: Vec<State>) -> Result<Counterexample, Stop> {
        let (states, end) = (self.states, run[run.len() - 1]);
        let breaks = |state| !states.satisfies(&states.values(state));
        if !breaks(end) {
            run.extend(&states.shortest(end, |_| true, breaks)?[1..]);
        }
        let (run, mut evidence) = self.follow(&run);
        evidence.predicate(&run[run.len() - 1]);
        Ok(evidence.against(flaw, run))
    }

    fn illegal_loop(&self, state: State) -> Result<Counterexample, Stop> {
        let mut run = self.states.shortest(state, |it| !self.is_legal(it), |it| it == state)?;
        // Any of its states would do as the illegal one. Start at the one that needs fewest facts.
        let (values, steps) = self.follow(&run);
        run.pop();
        let weight = |&at: &usize| {
            let mut evidence = steps.clone();
            evidence.predicate(&values[at]);
            (self.states.satisfies(&values[at]), evidence.weight())
        };
        let start = (0..run.len()).min_by_key(weight).expect("a loop has a state");
        run.rotate_left(start);
        run.push(run[0]);
        self.exposed(Flaw::Loops, run)
    }

    fn slow_run(&self, lengths: &[u32], steps: u32) -> Result<Counterexample, Stop> {
        let start = lengths.iter().position(|&length| length == steps).expect("a run is so slow");
        let onward = |&state: &State| {
            let left = lengths[state as usize] - 1;
            self.states
                .after(state)
                .into_iter()
                .find(|&it| left > 0 && lengths[it as usize] == left)
        };
        let run = std::iter::successors(Some(start as State), onward).collect();
        self.exposed(Flaw::Slow { steps }, run)
    }
}
