//! The packed engine and its schedulers.

use itertools::{Itertools, iproduct};
use ringsmith_sim::ring::{CellSet, Fault, Run, Scenario, Scheduler};

use crate::{batches, every_patient_ring, every_ring, moments, random_run, ring};

#[test]
fn packed_steps_equal_cell_by_cell_steps_across_word_boundaries() {
    for (n, scheduler) in iproduct!([2, 3, 63, 64, 65, 129], Scheduler::ALL) {
        for ring in every_ring(n) {
            for batch in batches(&random_run(&ring, scheduler, n as u64, 30), usize::MAX) {
                for index in 0..batch.steps {
                    let stimulus = ring.stimulus(batch.input(index));
                    let before =
                        ring.step(&ring.state_from_words(batch.frame_before(index)), &stimulus);
                    let state = ring.state_after(&before);
                    let after = ring.step(&state, &stimulus);
                    let plane = |bits: &[bool]| {
                        let planes =
                            bits.chunks(n).map(|bits| CellSet::from_fn(n, |cell| bits[cell]));
                        planes.flat_map(|plane| plane.words().to_vec()).collect_vec()
                    };
                    let early_grant =
                        if ring.has_early_outputs() { plane(&before.output) } else { Vec::new() };
                    let frame = [state.words(), &plane(&after.output), &early_grant].concat();
                    assert_eq!(batch.frame(index), frame, "{ring}, {scheduler}");
                    let one_rule_at_most =
                        |cell: usize| before.fired.iter().filter(|by| by[cell]).count() <= 1;
                    assert!((0..n).all(one_rule_at_most), "{ring}");
                }
            }
        }
    }
}

#[test]
fn a_run_does_not_depend_on_where_batches_end() {
    for (ring, scheduler) in iproduct!(every_ring(9), Scheduler::ALL) {
        let mut scenario = random_run(&ring, scheduler, 5, 100);
        scenario.faults = [40, 0, 41, 40].map(|step| Fault { step, cell: 3, plane: 0 }).into();
        let frames = |size| {
            batches(&scenario, size).into_iter().flat_map(|batch| batch.frames).collect_vec()
        };
        assert_eq!(frames(1), frames(usize::MAX), "{ring}, {scheduler}");
    }
}

#[test]
fn each_scheduler_moves_whom_it_should_and_leaves_go_random_elsewhere() {
    let ring = ring("three-bit", 70);
    for scheduler in Scheduler::ALL {
        let (mut movers, mut idle_go) = (Vec::new(), Vec::new());
        let batch = &batches(&random_run(&ring, scheduler, 2, 400), usize::MAX)[0];
        for index in 0..batch.steps {
            let stimulus = ring.stimulus(batch.input(index));
            let clock = ring.step(&ring.state_from_words(batch.frame_before(index)), &stimulus);
            movers.push((
                clock.moves.iter().filter(|&&moves| moves).count(),
                clock.moves == clock.enabled,
            ));
            idle_go.extend(
                (0..70)
                    .filter(|&cell| !clock.enabled[cell])
                    .map(|cell| stimulus.input.contains(cell)),
            );
        }
        assert!(movers.iter().all(|&(count, _)| count > 0));
        assert_eq!(movers.iter().all(|&(count, _)| count == 1), scheduler == Scheduler::Central);
        assert_eq!(movers.iter().all(|&(_, all)| all), scheduler == Scheduler::Synchronous);
        assert_eq!(idle_go.iter().all_equal(), scheduler == Scheduler::Synchronous);
    }
}

#[test]
fn every_step_of_many_clocks_changes_something_and_the_ring_stabilizes() {
    for (n, scheduler) in iproduct!([2, 4, 11], Scheduler::ALL) {
        let run = moments(&random_run(&ring("multi-clock", n), scheduler, 3, 3000));
        assert!(run.iter().tuple_windows().all(|(old, new)| old.state != new.state));
        assert!(run[3000].is_legal());
    }
}

#[test]
fn stabilized_at_follows_the_last_illegal_state() {
    for (ring, seed) in iproduct!(every_patient_ring(5), 0..20) {
        let mut scenario = random_run(&ring, Scheduler::Distributed, seed, 60);
        scenario.faults = [seed, 2 * seed + 1].map(|step| Fault { step, cell: 2, plane: 0 }).into();
        let run = moments(&scenario);
        let legal_from = run.iter().rposition(|at| !at.is_legal()).map_or(0, |last| last + 1);
        let summary = Run::new(scenario).unwrap().finish();
        assert_eq!(
            summary.stabilized_at,
            (legal_from < run.len()).then_some(legal_from as u64),
            "{ring}"
        );
        assert!(summary.is_safe());
    }
}

#[test]
fn a_ring_with_no_enabled_cell_ends_the_run() {
    let summary = Run::new(Scenario::new(ring("one-bit-t-only", 4), 10)).unwrap().finish();
    assert_eq!((summary.steps, summary.stuck, summary.holders), (0, true, vec![0]));
}

#[test]
fn spare_codes_read_as_zero_until_the_cell_moves() {
    for (design, spare) in [("dijkstra-3", 3), ("five-state", 7), ("dijkstra-k", 5)] {
        let ring = ring(design, 5);
        let run_from = |values: [i64; 5]| {
            let mut scenario = Scenario::new(ring.clone(), 40);
            ring.set_field(&mut scenario.start, "x", &values).unwrap();
            moments(&scenario)
        };
        let (plain, odd) = (run_from([0, 1, 0, 0, 2]), run_from([spare, 1, spare, 0, 2]));
        assert!(plain.iter().zip(&odd).all(|(plain, odd)| plain.tokens == odd.tokens));
        assert_eq!(plain[40].state, odd[40].state);
    }
}
