//! Gouda and Haddix's lemmas, on seeded runs from random states.

use itertools::{Itertools, iproduct};
use ringsmith_sim::ring::view::Moment;
use ringsmith_sim::ring::{Fault, Run, Scenario, Scheduler};

use crate::{moments, random_run, ring};

const READY: usize = 2;

fn for_each_run(property: impl Fn(usize, &[Moment])) {
    for (n, scheduler, seed) in iproduct!([2, 3, 5, 8, 13], Scheduler::ALL, 0..6) {
        let steps = 8 * (n * n) as u64;
        property(n, &moments(&random_run(&ring("three-bit", n), scheduler, seed, steps)));
    }
}

#[test]
fn tokens_and_enablers_are_odd_in_number_and_never_grow() {
    for_each_run(|_, run| {
        for count in [|at: &Moment| at.tokens.count(), |at: &Moment| at.enabled.count()] {
            assert!(run.iter().all(|at| count(at) % 2 == 1));
            assert!(run.iter().map(count).tuple_windows().all(|(old, new)| new <= old));
        }
    });
}

#[test]
fn tokens_alternate_between_t_and_f_from_p0_on() {
    for_each_run(|_, run| {
        for at in run {
            let kinds = at.tokens.iter().map(|cell| at.is_t_token(cell)).collect_vec();
            assert!(kinds.iter().tuple_windows().all(|(a, b)| a != b));
            assert_eq!(kinds.first(), kinds.last());
        }
    });
}

#[test]
fn a_token_changes_its_kind_only_as_it_passes_to_p0() {
    for_each_run(|n, run| {
        for (old, new) in run.iter().tuple_windows() {
            for cell in (0..n).filter(|&cell| old.rule(cell) == Some("Z")) {
                let next = (cell + 1) % n;
                if new.tokens.contains(next) {
                    assert_eq!(new.is_t_token(next) != old.is_t_token(cell), next == 0);
                }
            }
        }
    });
}

#[test]
fn every_process_keeps_moving() {
    for_each_run(|n, run| {
        let late = &run[run.len() * 3 / 4..];
        assert!((0..n).all(|cell| late.iter().any(|at| at.rule(cell).is_some())));
    });
}

#[test]
fn ready_ends_up_set_only_under_an_f_token_which_arrives_where_it_is_clear() {
    for_each_run(|n, run| {
        for (old, new) in run[run.len() * 3 / 4..].iter().tuple_windows() {
            for cell in (0..n).filter(|&cell| new.state.bit(cell, READY)) {
                assert!(new.tokens.contains(cell) && new.is_t_token(cell) == Some(false));
                assert!(old.tokens.contains(cell));
            }
        }
    });
}

#[test]
fn spare_enablers_can_outlive_spare_tokens() {
    let run = moments(&random_run(&ring("three-bit", 16), Scheduler::Synchronous, 1, 2000));
    assert!(run[2000].is_legal() && run[2000].enabled.count() > 1);
}

#[test]
fn from_power_on_fast_and_slow_laps_alternate() {
    let n = 7;
    let run = moments(&Scenario::new(ring("three-bit", n), 300));
    let departures = run.iter().positions(|at| at.rule(n - 1) == Some("Z"));
    let laps = departures.tuple_windows().map(|(a, b)| b - a).take(4).collect_vec();
    assert_eq!(laps, [n, n * n + n, n, n * n + n]);
}

#[test]
fn one_flipped_t_heals_within_2n_minus_3_clocks() {
    let n = 6;
    for (step, cell) in iproduct!(0..(n * n + 2 * n) as u64, 0..n) {
        let faults = vec![Fault { step, cell, plane: 1 }];
        let scenario = Scenario { faults, ..Scenario::new(ring("three-bit", n), step + 40) };
        let healed = Run::new(scenario).unwrap().finish().stabilized_at.unwrap();
        assert!(healed <= step + 2 * n as u64 - 3);
    }
}
