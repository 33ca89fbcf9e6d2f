//! The normal states of a block, and the ways back to them.

use super::Outcome;
use super::machine::Machine;
use super::relation::Relation;
use crate::bdd::Set;
use crate::limits::Stop;

pub(super) struct Normal {
    /// The states within 0, 1, 2... clocks of a long reset, or of power-on.
    pub layers: Vec<Set>,
    /// Where the block counts as recovered: the normal states, or those from which the legal signal
    /// stays high. No clock leads out of this set.
    pub recovered: Set,
    /// The steps while the reset is active, if there is one.
    pub resetting: Option<Relation>,
}

impl Normal {
    pub fn of(machine: &Machine) -> Result<Self, Stop> {
        let mut start = machine.power_on.clone();
        let resetting = machine.resetting.as_ref().map(|it| machine.relation(it)).transpose()?;
        if let Some(relation) = &resetting {
            // Of all that a reset passes through, what is left however long it lasts.
            let passed = relation.layers(start)?.pop().expect("there is a first layer");
            start = last(fixpoint(passed, |states| relation.image(states))?);
        }
        let layers = machine.relation(&machine.running)?.layers(start)?;
        let recovered = match &machine.legal {
            None => layers[layers.len() - 1].clone(),
            Some(legal) => !last(leading_to(machine, machine.possible(&!legal))?),
        };
        Ok(Self { layers, recovered, resetting })
    }

    pub fn all(&self) -> &Set {
        &self.layers[self.layers.len() - 1]
    }
}

/// `start`, and what `change` makes of it again and again, until that makes no difference.
fn fixpoint(start: Set, change: impl Fn(&Set) -> Set) -> Result<Vec<Set>, Stop> {
    let mut layers = vec![start];
    loop {
        let changed = change(&layers[layers.len() - 1]);
        if changed.equals(&layers[layers.len() - 1])? {
            return Ok(layers);
        }
        layers.push(changed);
    }
}

fn last(mut layers: Vec<Set>) -> Set {
    layers.pop().expect("there is a first layer")
}

/// The states that can be in `target` within 0, 1, 2... clocks.
fn leading_to(machine: &Machine, target: Set) -> Result<Vec<Set>, Stop> {
    fixpoint(target, |states| machine.preimage(states) | states)
}

/// The first of `sets` for which `holds` does, given that it does for all later ones too.
pub(super) fn first_where(
    sets: &[Set],
    holds: impl Fn(&Set) -> Result<bool, Stop>,
) -> Result<Option<usize>, Stop> {
    let (mut low, mut high) = (0, sets.len());
    while low < high {
        let middle = low.midpoint(high);
        if holds(&sets[middle])? { high = middle } else { low = middle + 1 }
    }
    Ok((low < sets.len()).then_some(low))
}

/// States in which a run can stay for ever, and those within 1, 2, 3... clocks of them.
pub(super) type Trap<'a> = &'a [Set];

/// Works out only as much as the questions so far have needed.
pub(super) struct Recovery<'a> {
    machine: &'a Machine<'a>,
    /// The states that can still be abnormal after 0, 1, 2... clocks.
    slow: Vec<Set>,
    /// Once `slow` has stopped shrinking: the ways to a state that no inputs bring back.
    doomed: Option<Vec<Set>>,
}

impl<'a> Recovery<'a> {
    pub fn new(machine: &'a Machine<'a>, recovered: &Set) -> Self {
        Self { machine, slow: vec![!recovered], doomed: None }
    }

    pub fn outcome(&mut self, states: &Set) -> Result<Outcome, Stop> {
        // Asking costs as much as a clock does, so it is done ever less often.
        while self.doomed.is_none() && states.meets(&self.slow[self.slow.len() - 1])? {
            for _ in 0..self.slow.len().div_ceil(8) {
                self.add_clock()?;
            }
        }
        if let Some(clocks) = first_where(&self.slow, |slow| Ok(!states.meets(slow)?))? {
            return Ok(Outcome::Recovers(clocks as u64));
        }
        let doomed = self.doomed.as_ref().and_then(|layers| layers.last());
        let locks_up = states.meets(doomed.expect("the search has ended"))?;
        Ok(if locks_up { Outcome::LocksUp } else { Outcome::Lingers })
    }

    /// What an outcome other than recovery ends in.
    pub fn trap(&self, outcome: Outcome) -> Option<Trap<'_>> {
        match outcome {
            Outcome::Recovers(_) => None,
            Outcome::Lingers => Some(&self.slow[self.slow.len() - 1..]),
            Outcome::LocksUp => self.doomed.as_deref(),
        }
    }

    fn add_clock(&mut self) -> Result<(), Stop> {
        let (machine, slowest) = (self.machine, &self.slow[self.slow.len() - 1]);
        if self.doomed.is_some() {
            return Ok(());
        }
        let slower = machine.preimage(slowest);
        if slower.equals(slowest)? {
            let can_return =
                last(fixpoint(!slowest, |states| machine.steered_into(states) | states)?);
            self.doomed = Some(leading_to(machine, !can_return)?);
        } else {
            self.slow.push(slower);
        }
        Ok(())
    }
}
