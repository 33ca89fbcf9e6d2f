//! A depth-first search of one ring's schedules, for the longest run or one that fails.
//!
//! Moves of different nodes commute. So once a move has been searched, it *sleeps* in the search of
//! its siblings until its node does something else: a run in which it comes first at its node has
//! been covered already. These are Godefroid's sleep sets.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::stop::Stop;
use super::system::{Choice, Choices, Configuration, State, System, Takes};
use crate::election::Failure;

/// A run with more messages than this is taken to be endless. It bounds the recursion too.
pub(super) const MAX_MESSAGES: u32 = 1000;
/// A table that grows holds its old entries and its new room at once.
const BYTES_PER_STATE: usize = 100;
const STATES_BETWEEN_CHECKS: usize = 1024;

#[derive(Clone, Copy)]
struct Finished {
    /// The most messages still to come, in the runs that were not left out.
    remaining: u32,
    asleep: Takes,
}

/// A state, and how the search came to it.
#[derive(Clone)]
struct Visit {
    state: State,
    messages: u32,
    asleep: Takes,
}

impl From<State> for Visit {
    fn from(state: State) -> Self {
        Self { state, messages: 0, asleep: Takes::NONE }
    }
}

#[derive(Default)]
pub(super) struct Longest {
    /// The states that offer a choice, and what is known of each once it is finished. They lie in
    /// the order in which they were met, so that those in use are mostly in the processor's cache.
    states: IndexMap<Configuration, Option<Finished>, FxBuildHasher>,
    /// After a failure, the run that leads to it.
    pub path: Vec<Choice>,
}

impl Longest {
    /// Forgets the states of the last ring.
    pub fn clear(&mut self) {
        let used = self.states.len();
        self.states.clear();
        self.states.shrink_to(8 * used);
    }

    /// The most messages of any run from `start`.
    pub fn search(&mut self, system: &mut System, start: State) -> Result<u32, Stop> {
        self.path.clear();
        self.most_from(system, &mut start.into())
    }

    /// After a search, leaves a longest run in `path`.
    pub fn retrace(&mut self, system: &mut System, start: State) -> Result<(), Stop> {
        let (mut visit, mut choices) = (Visit::from(start), Choices::new());
        loop {
            self.follow_lone_choices(system, &mut visit, &mut choices)?;
            let Some(mut best) = choices.first().map(|&first| (0, first)) else { return Ok(()) };
            for &choice in &choices {
                let messages = self.most_after(system, &mut visit.clone(), choice)?;
                if messages > best.0 {
                    best = (messages, choice);
                }
            }
            self.apply(system, &mut visit, best.1)?;
        }
    }

    /// The most messages of a whole run that goes on from here and is not asleep.
    fn most_from(&mut self, system: &mut System, visit: &mut Visit) -> Result<u32, Stop> {
        let (depth, mut choices) = (self.path.len(), Choices::new());
        let is_awake = self.follow_lone_choices(system, visit, &mut choices)?;
        let mut most = visit.messages;
        if is_awake && choices.is_empty() {
            system.verdict(&visit.state)?;
        } else if is_awake && !choices.iter().all(|&it| visit.asleep.covers(system.take(it))) {
            most += self.remaining(system, visit, &choices)?;
        }
        self.path.truncate(depth);
        Ok(most)
    }

    #[inline]
    fn remaining(
        &mut self,
        system: &mut System,
        visit: &Visit,
        choices: &Choices,
    ) -> Result<u32, Stop> {
        let entry = self.states.entry(visit.state.stations);
        let (index, mut asleep) = (entry.index(), visit.asleep);
        match *entry.or_default() {
            Some(known) if asleep.includes(known.asleep) => return Ok(known.remaining),
            Some(known) => asleep = asleep.common(known.asleep),
            None if (index + 1).is_multiple_of(STATES_BETWEEN_CHECKS) => {
                system.check_room(BYTES_PER_STATE * index)?
            }
            None => {}
        }
        let (mut covered, mut most) = (asleep, visit.messages);
        for &choice in choices {
            let take = system.take(choice);
            if !asleep.covers(take) {
                let mut next = Visit { asleep: covered, ..*visit };
                most = most.max(self.most_after(system, &mut next, choice)?);
                covered = covered.with(take);
            }
        }
        let remaining = most - visit.messages;
        self.states[index] = Some(Finished { remaining, asleep });
        Ok(remaining)
    }

    /// Goes on until there are several `choices` or none. It returns false if a lone one sleeps.
    #[inline]
    fn follow_lone_choices(
        &mut self,
        system: &mut System,
        visit: &mut Visit,
        choices: &mut Choices,
    ) -> Result<bool, Stop> {
        while let Some(only) = system.only_choice(&visit.state, choices)? {
            if visit.asleep.covers(system.take(only)) {
                return Ok(false);
            }
            self.apply(system, visit, only)?;
        }
        Ok(true)
    }

    #[inline]
    fn most_after(
        &mut self,
        system: &mut System,
        visit: &mut Visit,
        choice: Choice,
    ) -> Result<u32, Stop> {
        self.apply(system, visit, choice)?;
        let most = self.most_from(system, visit)?;
        self.path.pop();
        Ok(most)
    }

    #[inline(always)]
    fn apply(
        &mut self,
        system: &mut System,
        visit: &mut Visit,
        choice: Choice,
    ) -> Result<(), Stop> {
        self.path.push(choice);
        visit.asleep = visit.asleep.without_node_of(choice);
        visit.messages += system.apply(&mut visit.state, choice)?;
        if visit.messages > MAX_MESSAGES {
            return Err(Failure::Endless { messages: visit.messages.into() }.into());
        }
        Ok(())
    }
}
