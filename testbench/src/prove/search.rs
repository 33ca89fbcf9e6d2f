//! Questions about all runs of a machine at once, answered by fixed points.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::machine::{Machine, Moves};
use super::trace::Trace;
use super::walk::Walk;
use crate::bdd::{Point, Set};
use crate::limits::Stop;

/// The longest of some runs.
pub(super) enum Longest {
    /// The most steps that count, and a run that has that many.
    Finite(u64, Option<Trace>),
    /// A loop with a step that counts.
    Endless(Trace),
}

/// A run of one of `steps`, if there is any.
pub(super) fn any_step(machine: &Machine, steps: Set) -> Result<Option<Trace>, Stop> {
    if steps.is_empty()? {
        return Ok(None);
    }
    let mut walk = Walk::from(machine, &machine.starts(&steps))?;
    walk.step_anywhere(&machine.moves(steps))?;
    walk.finish().map(Some)
}

/// The least set that holds `seed` and is closed under `neighbours`.
pub(super) fn reachable(seed: Set, neighbours: impl Fn(&Set) -> Set) -> Result<Set, Stop> {
    fixpoint(seed, |states| Ok(neighbours(states) | states))
}

/// The largest part of `states` that none of `moves` leads out of.
pub(super) fn lasting(machine: &Machine, moves: &Moves, states: &Set) -> Result<Set, Stop> {
    Ok(!reachable(!states, |outside| machine.before(moves, outside))?)
}

/// A loop in a part of `inside` where a scheduler can stay for ever, however the coins fall. With
/// none, every run leaves `inside` with probability 1, or stops there.
pub(super) fn end_component(
    machine: &Machine,
    steps: &Set,
    inside: &Set,
) -> Result<Option<Trace>, Stop> {
    fair_end_component(machine, steps, inside, &[machine.space.constant(true)])
}

/// The same for a scheduler that must again and again take a step of each of `duties`. It can do
/// so with probability 1 where it can always reach each of them without risk of leaving.
pub(super) fn fair_end_component(
    machine: &Machine,
    steps: &Set,
    inside: &Set,
    duties: &[Set],
) -> Result<Option<Trace>, Stop> {
    let choices = machine.for_some_coins(steps);
    let staying = |states: &Set| {
        !machine.for_some_coins(&(!machine.swapped(states) & steps)) & &choices & states
    };
    let trap = fixpoint(inside.clone(), |states| {
        let safe = fixpoint(states.clone(), |states| Ok(machine.for_some_input(&staying(states))))?;
        let moves = machine.moves(staying(&safe) & steps);
        duties.iter().try_fold(safe, |fair, duty| {
            let ready = machine.starts(&(duty & &moves.labelled));
            Ok(reachable(ready, |later| machine.before(&moves, later))? & &fair)
        })
    })?;
    if trap.is_empty()? {
        return Ok(None);
    }
    let moves = machine.moves(staying(&trap) & steps);
    let round = |walk: &mut Walk| {
        duties.iter().try_for_each(|duty| {
            let duty = machine.moves(duty & &moves.labelled);
            walk.reach(&moves, &machine.starts(&duty.labelled))?;
            walk.step(&duty, &trap)
        })
    };
    Walk::from(machine, &trap)?.into_loop(round).map(Some)
}

/// Applies `change` to `states` until that makes no difference.
fn fixpoint(mut states: Set, change: impl Fn(&Set) -> Result<Set, Stop>) -> Result<Set, Stop> {
    loop {
        let changed = change(&states)?;
        if changed.equals(&states)? {
            return Ok(states);
        }
        states = changed;
    }
}

/// The run with the most `counted` steps, between which it may take any number of `free` ones.
/// A step may be of both kinds.
pub(super) fn longest(
    machine: &Machine,
    counted: &Moves,
    free: Option<&Moves>,
) -> Result<Longest, Stop> {
    let everything = machine.space.constant(true);
    // Layer k: the states that have k counted steps ahead, and those of them that start with one.
    let mut layers = vec![(everything.clone(), everything)];
    loop {
        let (ahead, _) = &layers[layers.len() - 1];
        let entry = machine.before(counted, ahead);
        if entry.is_empty()? {
            break;
        }
        let further = match free {
            Some(free) => reachable(entry.clone(), |later| machine.before(free, later))?,
            None => entry.clone(),
        };
        if further.equals(ahead)? {
            let round = |walk: &mut Walk| {
                free.map_or(Ok(()), |free| walk.reach(free, &entry))?;
                walk.step(counted, ahead)
            };
            return Walk::from(machine, &entry)?.into_loop(round).map(Longest::Endless);
        }
        layers.push((further, entry));
    }

    let steps = layers.len() - 1;
    if steps == 0 {
        return Ok(Longest::Finite(0, None));
    }
    let mut walk = Walk::from(machine, &layers[steps].1)?;
    for pair in layers.windows(2).rev() {
        let ((ahead, _), (_, entry)) = (&pair[0], &pair[1]);
        free.map_or(Ok(()), |free| walk.reach(free, entry))?;
        walk.step(counted, ahead)?;
    }
    Ok(Longest::Finite(steps as u64, Some(walk.finish()?)))
}

/// The longest run that starts each step in `inside`, for `moves` that leave no choice, never
/// stop there, and never lead back into it.
///
/// This follows every state forwards. For the three-bit ring those sets are less than half the
/// size of the ones that [`longest`] needs, and none has to be kept.
pub(super) fn longest_stay(
    machine: &Machine,
    moves: &Moves,
    inside: &Set,
) -> Result<Longest, Stop> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let (mut reached, mut steps, mut last) = (machine.space.constant(true), 0, None);
    while let Some(example) = common(&reached, inside, &mut random)? {
        let state = machine.only(&machine.state(&example));
        let later = machine.after(moves, &reached);
        if later.equals(&reached)? {
            let round = |walk: &mut Walk| walk.step(moves, inside);
            return Walk::from(machine, &state)?.into_loop(round).map(Longest::Endless);
        }
        (reached, steps, last) = (later, steps + 1, Some(state));
    }

    let Some(last) = last else { return Ok(Longest::Finite(0, None)) };
    let starts = (1..steps).fold(last, |states, _| machine.before(moves, &states));
    let mut walk = Walk::from(machine, &starts)?;
    (0..steps).try_for_each(|_| walk.step_anywhere(moves))?;
    Ok(Longest::Finite(steps, Some(walk.finish()?)))
}

/// A point in both sets. While `large` is at its largest, a guess costs far less than the answer.
fn common(large: &Set, other: &Set, random: &mut impl Rng) -> Result<Option<Point>, Stop> {
    const GUESSES: usize = 256;
    for _ in 0..GUESSES {
        if let Some(point) = large.pick(|| random.random())?
            && other.contains(&point)?
        {
            return Ok(Some(point));
        }
    }
    (large & other).first()
}

/// A loop of `moves` that has a step of each of `duties`, if there is one (Emerson and Lei). It
/// lies `inside` a set that `moves` never lead back into.
pub(super) fn fair_loop(
    machine: &Machine,
    inside: &Set,
    moves: &Moves,
    duties: &[Moves],
) -> Result<Option<Trace>, Stop> {
    let fair = fixpoint(inside.clone(), |states| {
        // Any order is right. For an arbiter's cells this one lets a token travel a whole lap in
        // each round, and is many times quicker.
        duties.iter().try_rfold(states.clone(), |states, duty| {
            reachable(machine.before(duty, &states), |later| machine.before(moves, later))
        })
    })?;
    if fair.is_empty()? {
        return Ok(None);
    }
    let ready: Vec<_> = duties.iter().map(|duty| machine.before(duty, &fair)).collect();
    let round = |walk: &mut Walk| {
        duties.iter().zip(&ready).try_for_each(|(duty, ready)| {
            walk.reach(moves, ready)?;
            walk.step(duty, &fair)
        })
    };
    Walk::from(machine, &fair)?.into_loop(round).map(Some)
}
