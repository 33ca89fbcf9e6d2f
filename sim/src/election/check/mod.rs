//! Searches every order of IDs and every schedule.
//!
//! Two reductions keep that affordable, and both hold for any program. A node does not know its
//! place in the ring, so only one rotation of each order is tried. And of the schedules that differ
//! only in the order of actions that cannot affect each other, only one need be followed.

mod automaton;
mod search;

use itertools::Itertools;
use rayon::prelude::*;
use ringsmith_protocol::Variable;

use super::{Action, ElectionError, Failure, Network, Protocol, Scenario};
use crate::progress::{self, Progress};
use search::{Move, Search, Stop};

/// The largest ring that [`check`] takes.
pub const MAX_CHECK_NODES: usize = 10;
/// Up to this size the search also varies the initiators, and swaps and reorders where allowed.
const THOROUGH_NODES: usize = 4;
/// Rings are searched in batches, so that the first failure is the same on any number of cores.
const BATCH: usize = 48;

/// What a search found.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The most messages of any run in which every node initiates, or how one run goes wrong.
    pub worst_messages: Result<u64, Failure>,
    /// That run.
    pub witness: Scenario,
    /// The most messages with any of the sets of initiators. Fewer initiators can cost more.
    pub worst_with_any_initiators: u64,
    /// How many orders of IDs there are to cover, counting rotations as one.
    pub orders: usize,
    /// How many sets of initiators there are to cover with each.
    pub initiator_sets: usize,
    /// How many sets of swapped nodes there are to cover with each.
    pub swaps: usize,
    /// Whether links were allowed to reorder.
    pub reorder: bool,
}

/// Checks each size in turn, up to the first that fails.
pub fn check_sizes(protocol: &Protocol, sizes: &[usize]) -> Result<Vec<Finding>, ElectionError> {
    sizes.iter().try_for_each(|&n| check_size(n))?;
    let findings = sizes.iter().map(|&n| check(protocol, n));
    findings
        .take_while_inclusive(|finding| {
            matches!(finding, Ok(Finding { worst_messages: Ok(_), .. }))
        })
        .collect()
}

fn check_size(n: usize) -> Result<(), ElectionError> {
    ElectionError::check_size("`check` of an election", n, MAX_CHECK_NODES)
}

/// Checks that `protocol` elects one leader among the IDs 0 to `n - 1`, however they are placed.
pub fn check(protocol: &Protocol, n: usize) -> Result<Finding, ElectionError> {
    check_size(n)?;
    let (program, thorough) = (protocol.program(), n <= THOROUGH_NODES);
    let (mut swaps, mut initiator_sets) = (vec![Vec::new()], vec![(0..n).collect_vec()]);
    if thorough {
        initiator_sets = (1..=n).rev().flat_map(|size| (0..n).combinations(size)).collect();
        if !program.oriented {
            swaps = (0..n).powerset().collect();
        }
    }
    let reorder = thorough && program.unordered;
    let live = program.live_variables();
    let orders = (1..n).product::<usize>();
    let rings = swaps.iter().flat_map(|swapped| {
        (1..n as u32).permutations(n - 1).map(move |others| Scenario {
            swapped: swapped.clone(),
            reorder,
            ..Scenario::new(protocol.clone(), [vec![0], others].concat())
        })
    });

    let progress = Progress::new(format!("checking N = {n}"), Some((orders * swaps.len()) as u64));
    let mut worst = None::<Worst>;
    for batch in &rings.chunks(BATCH) {
        if progress::interrupted() {
            return Err(ElectionError::Interrupted);
        }
        let search =
            |ring| search_ring(ring, &initiator_sets, &live).inspect(|_| progress.advance(1));
        let found: Vec<_> =
            batch.collect_vec().into_par_iter().with_max_len(1).map(search).collect();
        for ring in found {
            let ring = ring?;
            worst = Some(match worst {
                Some(earlier) => earlier.or_worse(ring),
                None => ring,
            });
        }
        if worst.as_ref().is_some_and(|worst| worst.messages.is_err()) {
            break;
        }
    }
    let Worst { messages, with_any_initiators, mut scenario, path } =
        worst.expect("there is at least one ring");
    scenario.schedule = schedule(&scenario, &path)?;
    Ok(Finding {
        worst_messages: messages,
        witness: scenario,
        orders,
        initiator_sets: initiator_sets.len(),
        swaps: swaps.len(),
        reorder,
        worst_with_any_initiators: with_any_initiators,
    })
}

/// The costliest run so far, or one that fails.
struct Worst {
    messages: Result<u64, Failure>,
    with_any_initiators: u64,
    scenario: Scenario,
    path: Vec<Move>,
}

impl Worst {
    fn or_worse(self, later: Self) -> Self {
        let with_any_initiators = self.with_any_initiators.max(later.with_any_initiators);
        let later_is_worse = match (&self.messages, &later.messages) {
            (Ok(earlier), Ok(later)) => later > earlier,
            (earlier, _) => earlier.is_ok(),
        };
        Self { with_any_initiators, ..if later_is_worse { later } else { self } }
    }
}

/// The worst run on one ring. The first set of initiators is every node.
fn search_ring(
    ring: Scenario,
    initiator_sets: &[Vec<usize>],
    live: &[Vec<Variable>],
) -> Result<Worst, ElectionError> {
    let mut search = Search::new(&ring, live);
    let (mut most, mut with_everyone) = (0, None);
    for initiators in initiator_sets {
        match search.costliest_run(initiators) {
            Ok(messages) => {
                most = most.max(messages);
                with_everyone.get_or_insert_with(|| (messages, search.path()));
            }
            Err(Stop::Fails(failure)) => {
                let scenario = Scenario { initiators: initiators.clone(), ..ring.clone() };
                return Ok(Worst {
                    messages: Err(failure),
                    with_any_initiators: most,
                    scenario,
                    path: search.path(),
                });
            }
            Err(Stop::Refused(error)) => return Err(error),
        }
    }
    let (messages, path) = with_everyone.expect("there is at least one set of initiators");
    Ok(Worst { messages: Ok(messages), with_any_initiators: most, scenario: ring, path })
}

/// The search names the packet that a node takes. A schedule gives its place in the link.
fn schedule(scenario: &Scenario, path: &[Move]) -> Result<Vec<Action>, ElectionError> {
    let mut network = Network::new(scenario)?;
    let mut actions = Vec::new();
    for &Move { node, takes } in path {
        let action = takes.map_or(Action::Wake(node), |(port, packet)| {
            let overtakes = network.pending(node, port).position(|pending| pending == packet);
            Action::Take { node, port, overtakes: overtakes.expect("the search saw it there") }
        });
        network.act(action, |_| {})?;
        actions.push(action);
    }
    Ok(actions)
}
