//! The search of a protocol that draws lots. Its runs can go round in circles, so it needs the
//! whole graph of states.
//!
//! If an end can be reached from every state of the reduced graph, then no move is put off for
//! ever, and the same holds in the full one (Valmari's result on terminating systems).

use rustc_hash::FxHashMap;

use super::UNBOUNDED;
use super::longest::MAX_MESSAGES;
use super::stop::Stop;
use super::system::{Choice, Choices, Configuration, State, System};
use crate::election::Failure;

const BYTES_PER_STATE: usize = 200;

struct Edge {
    from: u32,
    to: u32,
    choice: Choice,
    messages: u32,
}

/// The states that offer several choices or none. An edge is a choice, and the lone ones after it.
#[derive(Default)]
pub(super) struct StateGraph {
    numbers: FxHashMap<Configuration, u32>,
    states: Vec<State>,
    /// In the order of the states that they leave.
    edges: Vec<Edge>,
    /// For each state but the first, the edge by which it was found.
    found_by: Vec<usize>,
    ends: Vec<u32>,
}

impl StateGraph {
    /// The most messages of any run, or [`UNBOUNDED`]. It leaves in `path` a run that fails, or
    /// else the longest, or the shortest if none is longest.
    pub fn search(system: &mut System, start: State, path: &mut Vec<Choice>) -> Result<u32, Stop> {
        let (mut graph, mut state) = (Self::default(), start);
        path.clear();
        let opening = follow_lone_choices(system, &mut state, path)?;
        graph.number(state, 0);
        let mut last = (0, None);
        let explored = graph.explore(system, &mut last);
        let most = explored.and_then(|()| graph.judge(system, &mut last));
        let replayed = graph.replay(system, last, path);
        let most = most?;
        replayed.map(|()| opening.saturating_add(most))
    }

    fn number(&mut self, state: State, found_by: usize) -> u32 {
        *self.numbers.entry(state.stations).or_insert_with(|| {
            self.states.push(state);
            self.found_by.push(found_by);
            self.states.len() as u32 - 1
        })
    }

    /// Finds every state, nearest first. `last` is the state and the choice that are being tried.
    fn explore(
        &mut self,
        system: &mut System,
        last: &mut (u32, Option<Choice>),
    ) -> Result<(), Stop> {
        let (mut choices, mut scratch) = (Choices::new(), Vec::new());
        for from in 0.. {
            let Some(&state) = self.states.get(from as usize) else { break };
            *last = (from, None);
            system.check_room(BYTES_PER_STATE * self.states.len() + 64 * self.edges.len())?;
            system.choices(&state, &mut choices)?;
            if choices.is_empty() {
                system.verdict(&state)?;
                self.ends.push(from);
            }
            for &choice in &choices {
                *last = (from, Some(choice));
                scratch.clear();
                let (next, messages) = cross(system, state, choice, &mut scratch)?;
                let to = self.number(next, self.edges.len());
                self.edges.push(Edge { from, to, choice, messages });
            }
        }
        Ok(())
    }

    fn judge(&mut self, system: &System, last: &mut (u32, Option<Choice>)) -> Result<u32, Stop> {
        let mut fail_at = |state: usize, failure| {
            *last = (state as u32, None);
            Err(Stop::from(failure))
        };
        let without_draws = self.longest_paths(|edge| !system.is_draw(edge.choice));
        if let Some(state) = without_draws.iter().position(Option::is_none) {
            return fail_at(state, Failure::Circles);
        }
        if let Some(state) = self.can_end().iter().position(|can| !can) {
            return fail_at(state, Failure::CannotEnd);
        }
        let longest = self.longest_paths(|_| true).into_iter().collect::<Option<Vec<_>>>();
        let Some(longest) = longest else {
            *last = (self.ends[0], None);
            return Ok(UNBOUNDED);
        };
        self.found_by = longest.iter().map(|&(_, edge)| edge).collect();
        let end = self.ends.iter().max_by_key(|&&end| longest[end as usize].0);
        *last = (*end.expect("every state can end"), None);
        Ok(longest[last.0 as usize].0)
    }

    /// For each state, the most messages on a way there by these edges, and the last edge of that
    /// way. It is `None` for a state on a circle or after one.
    fn longest_paths(&self, uses: impl Fn(&Edge) -> bool) -> Vec<Option<(u32, usize)>> {
        let mut unseen = vec![0u32; self.states.len()];
        self.edges.iter().filter(|edge| uses(edge)).for_each(|edge| unseen[edge.to as usize] += 1);
        let mut ready: Vec<_> = (0..unseen.len()).filter(|&state| unseen[state] == 0).collect();
        let mut best = vec![(0, 0); self.states.len()];
        while let Some(state) = ready.pop() {
            let first = self.edges.partition_point(|edge| (edge.from as usize) < state);
            let leaving =
                (first..).zip(&self.edges[first..]).take_while(|it| it.1.from as usize == state);
            for (number, edge) in leaving.filter(|it| uses(it.1)) {
                let to = edge.to as usize;
                best[to] = best[to].max((best[state].0 + edge.messages, number));
                unseen[to] -= 1;
                ready.extend((unseen[to] == 0).then_some(to));
            }
        }
        best.into_iter().zip(unseen).map(|(best, unseen)| (unseen == 0).then_some(best)).collect()
    }

    fn can_end(&self) -> Vec<bool> {
        let mut arrivals: Vec<_> = self.edges.iter().map(|edge| (edge.to, edge.from)).collect();
        arrivals.sort_unstable();
        let (mut can, mut pending) = (vec![false; self.states.len()], self.ends.clone());
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut can[state as usize], true) {
                let first = arrivals.partition_point(|&(to, _)| to < state);
                pending
                    .extend(arrivals[first..].iter().take_while(|it| it.0 == state).map(|it| it.1));
            }
        }
        can
    }

    /// Adds to `path` the way to a state, and one more choice from there.
    fn replay(
        &self,
        system: &mut System,
        (mut state, choice): (u32, Option<Choice>),
        path: &mut Vec<Choice>,
    ) -> Result<(), Stop> {
        let mut way: Vec<_> = choice.map(|choice| (state, choice)).into_iter().collect();
        while state != 0 {
            let edge = &self.edges[self.found_by[state as usize]];
            state = edge.from;
            way.push((state, edge.choice));
        }
        way.into_iter().rev().try_for_each(|(from, choice)| {
            cross(system, self.states[from as usize], choice, path).map(drop)
        })
    }
}

fn cross(
    system: &mut System,
    mut state: State,
    choice: Choice,
    path: &mut Vec<Choice>,
) -> Result<(State, u32), Stop> {
    path.push(choice);
    let messages =
        system.apply(&mut state, choice)? + follow_lone_choices(system, &mut state, path)?;
    Ok((state, messages))
}

fn follow_lone_choices(
    system: &mut System,
    state: &mut State,
    path: &mut Vec<Choice>,
) -> Result<u32, Stop> {
    let (mut sent, mut choices) = (0, Choices::new());
    while let Some(only) = system.only_choice(state, &mut choices)? {
        path.push(only);
        sent += system.apply(state, only)?;
        if sent > MAX_MESSAGES {
            return Err(Failure::Endless { messages: sent.into() }.into());
        }
    }
    Ok(sent)
}
