//! Simpler scenarios to try in place of one that fails.

use ringsmith_sim::election::Scenario;

/// The scenario without one of its complications, or without some of its nodes.
pub(super) fn simpler(scenario: &Scenario) -> impl Iterator<Item = Scenario> {
    let n = scenario.ids.len();
    let plainer = [
        Scenario { slow_link: None, ..scenario.clone() },
        Scenario { swapped: Vec::new(), ..scenario.clone() },
        Scenario { initiators: (0..n).collect(), ..scenario.clone() },
    ];
    // Large cuts come first, since a run's time grows with the square of its nodes.
    let lengths = std::iter::successors(Some(n / 2), |length| Some(length / 2));
    let cuts = lengths.take_while(|&length| length > 0).flat_map(move |length| {
        (0..n).step_by(length).map(move |first| first..n.min(first + length))
    });
    let smaller = cuts.map(|nodes| nodes.rev().fold(scenario.clone(), without_node));
    let candidates = plainer.into_iter().chain(smaller);
    candidates.filter(move |candidate| candidate != scenario && candidate.validate().is_ok())
}

fn without_node(scenario: Scenario, gone: usize) -> Scenario {
    let renumber = |&node: &usize| (node != gone).then(|| node - usize::from(node > gone));
    let mut smaller = Scenario {
        initiators: scenario.initiators.iter().filter_map(renumber).collect(),
        swapped: scenario.swapped.iter().filter_map(renumber).collect(),
        slow_link: scenario.slow_link.as_ref().and_then(renumber),
        ..scenario
    };
    smaller.ids.remove(gone);
    smaller
}
