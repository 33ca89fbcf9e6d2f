//! Searches every order of IDs and every schedule.
//!
//! The search first runs the program on *marked* IDs, which can only be passed on and compared with
//! each other. If no run needs more of them, each order stands for all IDs that are so ordered.
//! Otherwise it starts again with numbers, and tries other values too. Random words are marked
//! likewise.
//!
//! From the top: `checker` plans each size, `sweep` shares its rings out, and a `worker` searches
//! one with `longest`, or with `chance` if it draws. Those walk a `system` of `station`s, each an
//! `automaton`'s node with its `inboxes`. Three reductions are for any program: persistent sets in
//! `system`, sleep sets in `longest`, and `hunches`. One is for marked IDs alone: `alike` orders.

mod alike;
mod automaton;
mod cases;
mod chance;
mod checker;
mod conditions;
mod finding;
mod hunches;
mod inboxes;
mod longest;
#[cfg(test)]
mod soundness;
mod station;
mod stop;
mod sweep;
mod system;
mod worker;

use itertools::Itertools;

use self::cases::has_ties;
use self::checker::Checker;
pub use self::finding::{Demands, Finding, Winner};
use super::{ElectionError, Protocol};

/// The largest ring that [`check`] takes.
const MAX_CHECK_NODES: usize = 10;
/// With ties there are far more orders of IDs.
const MAX_RANKED_NODES: usize = 8;
/// Up to this size the search also varies the initiators, and swaps and reorders where allowed.
const THOROUGH_NODES: usize = 4;
/// The widths that hardware has.
const WIDTHS: [u32; 2] = [8, 16];
/// The most messages, where there is no most.
const UNBOUNDED: u32 = u32::MAX;

/// Checks that `protocol` elects one leader among `n` nodes.
pub fn check(protocol: &Protocol, n: usize) -> Result<Finding, ElectionError> {
    Ok(Demands::default().check(protocol, &[n])?.remove(0))
}

impl Demands {
    /// Refuses sizes and widths that no protocol can be checked at.
    pub fn admit(&self, sizes: &[usize]) -> Result<(), ElectionError> {
        if let Some(bits) = self.id_bits.filter(|bits| !WIDTHS.contains(bits)) {
            return Err(ElectionError::SearchWidth(bits));
        }
        if let Some(count) = self.draws.filter(|count| !(2..=256).contains(count)) {
            return Err(ElectionError::DrawCount(count));
        }
        let admit = |&n| ElectionError::check_size("`check` of an election", n, MAX_CHECK_NODES);
        sizes.iter().try_for_each(admit)
    }

    /// Checks each size in turn, up to the first that fails.
    pub fn check(
        &self,
        protocol: &Protocol,
        sizes: &[usize],
    ) -> Result<Vec<Finding>, ElectionError> {
        self.admit(sizes)?;
        if has_ties(protocol.program()) {
            let job = "`check` of a protocol that reads IDs which may repeat";
            sizes.iter().try_for_each(|&n| ElectionError::check_size(job, n, MAX_RANKED_NODES))?;
        }
        let mut checker = Checker::new(protocol, *self);
        let elects = |it: &Result<_, _>| matches!(it, Ok(Finding { worst_messages: Ok(_), .. }));
        sizes.iter().map(|&n| checker.finding(n)).take_while_inclusive(elects).collect()
    }

    /// The widths of IDs to try, the narrowest first.
    fn widths(&self) -> Vec<u32> {
        self.id_bits.map_or(WIDTHS.into(), |bits| vec![bits])
    }
}
