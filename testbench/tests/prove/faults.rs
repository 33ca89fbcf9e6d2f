//! Each property of a bare ring is refuted by some fault.

use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::{Limits, Stop};
use ringsmith_testbench::prove::{Flaw, Property, ProveError, Question, Subject};

use crate::{edited, generated, prove};

const MOVES: &str = "moves = go & enabled;";
const Z: &str = "z = moves & token & (t | ready);";

fn ring(n: usize) -> RingModel {
    RingModel::new("three-bit", n, None).unwrap()
}

#[track_caller]
fn flaw(scheduler: Scheduler, edits: &[(&str, &str)]) -> Flaw {
    let design = Subject::read(&edited(&ring(5), edits)).unwrap();
    prove(&design, scheduler).refutation().expect("the fault is refuted").1
}

#[test]
fn a_cell_that_ignores_go_is_refuted_where_go_matters() {
    let fault = [(MOVES, "moves = (go | 5'b01000) & enabled;")];
    assert_eq!(flaw(Scheduler::Central, &fault), Flaw::MovesWithoutGo);
    assert_eq!(flaw(Scheduler::Distributed, &fault), Flaw::MovesWithoutGo);
}

#[test]
fn a_cell_that_moves_on_the_go_of_others_is_refuted_even_by_its_ports() {
    let hardware = edited(&ring(5), &[(MOVES, "moves = {5{|go}} & enabled;")]);
    for hardware in [Hardware::new(&ring(5), hardware.verilog().clone(), None), hardware] {
        let findings = prove(&Subject::read(&hardware).unwrap(), Scheduler::Distributed);
        assert_eq!(findings.refutation().unwrap().1, Flaw::MovesUnbidden(0));
    }
}

#[test]
fn a_ring_that_freezes_on_some_go_is_refuted() {
    for frozen in ["&go", "go == 5'b01010"] {
        let fault = format!("moves = {frozen} ? 5'd0 : go & enabled;");
        for scheduler in [Scheduler::Central, Scheduler::Distributed] {
            assert!(matches!(flaw(scheduler, &[(MOVES, &fault)]), Flaw::IgnoresGo(_)));
        }
    }
}

#[test]
fn a_ring_that_needs_two_go_at_once_is_refuted() {
    let fault = [(MOVES, "moves = go & {go[3:0], go[4]} & enabled;")];
    assert_eq!(flaw(Scheduler::Distributed, &fault), Flaw::FrozenToken);
}

#[test]
fn cells_with_their_own_clocks_must_heed_their_own_go_and_clock() {
    let ring = RingModel::new("multi-clock", 2, None).unwrap();
    for (old, new) in [("(go)", "(go | 2'b10)"), ("(clk)", "({2{clk[0]}})")] {
        let plant = |mut text: String| {
            let at = text.rfind(old).expect("the top passes it on");
            text.replace_range(at..at + old.len(), new);
            text
        };
        let design = Subject::read(&Hardware::mutated(&ring, Style::Chain, None, plant).unwrap());
        let findings = prove(&design.unwrap(), Scheduler::Distributed);
        assert_eq!(findings.refutation().unwrap().1, Flaw::MovesUnbidden(1));
    }
}

#[test]
fn a_cell_that_makes_tokens_breaks_closure() {
    for scheduler in Scheduler::ALL {
        let fault = [("t <= t ^ z;", "t <= t ^ z ^ (x & ready & 5'b10000);")];
        assert_eq!(flaw(scheduler, &fault), Flaw::LeavesLegalStates);
    }
}

#[test]
fn a_dead_cell_freezes_the_token() {
    for scheduler in Scheduler::ALL {
        assert_eq!(
            flaw(scheduler, &[(MOVES, "moves = go & enabled & 5'b10111;")]),
            Flaw::FrozenToken
        );
    }
}

#[test]
fn a_token_that_stays_put_while_enablers_circle_is_refuted() {
    let fault = [("t <= t ^ z;", "t <= t ^ (z & 5'b10111);")];
    for scheduler in Scheduler::ALL {
        assert!(matches!(flaw(scheduler, &fault), Flaw::Starves(_)));
    }
}

#[test]
fn tokens_of_equal_speed_never_merge() {
    let fault = [(Z, "z = moves & token;")];
    for scheduler in Scheduler::ALL {
        assert_eq!(flaw(scheduler, &fault), Flaw::NeverLegal);
    }
}

#[test]
fn ignoring_the_enabler_is_refuted_once_cells_can_lag() {
    assert_eq!(flaw(Scheduler::Distributed, &[(MOVES, "moves = go;")]), Flaw::Starves(0));
}

#[test]
fn a_second_token_at_the_ports_breaks_exclusion_across_clocks() {
    let ring = RingModel::new("multi-clock", 2, None).unwrap();
    let plant = |text: String| text.replace("token = t ^ t2 ^ first;", "token = t ^ t2;");
    let design =
        Subject::read(&Hardware::mutated(&ring, Style::Chain, None, plant).unwrap()).unwrap();
    assert_eq!(prove(&design, Scheduler::Distributed).refutation().unwrap().1, Flaw::TwoHolders);
}

#[test]
fn a_trap_in_one_state_of_2_to_the_30_is_found() {
    let trap = "moves = {e, t, ready} == 30'h2b5a9c71 ? 10'd0 : go & enabled;";
    let design = Subject::read(&edited(&ring(10), &[(MOVES, trap)])).unwrap();
    let findings = prove(&design, Scheduler::Synchronous);
    let (_, flaw, trace) = findings.refutation().unwrap();
    assert_eq!(flaw, Flaw::DeadEnd);
    let start = design.scenario(trace, Scheduler::Synchronous).unwrap().start;
    assert_eq!(start.plane(0)[0] << 20 | start.plane(1)[0] << 10 | start.plane(2)[0], 0x2b5a_9c71);
}

#[test]
fn flip_flops_off_the_state_path_start_in_any_state_too() {
    let latch_up =
        "moves = go & enabled & {5{~jammed}};\n  always @(posedge clk) jammed <= jammed;";
    let edits = [("reg [4:0] ready;", "reg [4:0] ready;\n  reg jammed = 1'b0;"), (MOVES, latch_up)];
    assert_eq!(flaw(Scheduler::Synchronous, &edits), Flaw::FrozenToken);
}

#[test]
fn flip_flops_that_no_output_reads_are_left_out() {
    let counter =
        "reg [4:0] ready;\n  reg [31:0] age = 0;\n  always @(posedge clk) age <= age + 1;";
    let with_path = edited(&ring(5), &[("reg [4:0] ready;", counter)]);
    let design =
        Subject::read(&Hardware::new(&ring(5), with_path.verilog().clone(), None)).unwrap();
    assert_eq!(design.flip_flop_count(), 15);
    assert_eq!(prove(&design, Scheduler::Distributed).bound(Property::Convergence), Some(20));
}

#[test]
fn running_out_of_memory_is_never_a_verdict() {
    let design = generated(&ring(26));
    let mut undecided = Vec::new();
    // The engine collects garbage in the background, so where a limit bites varies from run to
    // run. At this size several of these limits leave room for all but convergence.
    let limits = [32, 512, 2048, 4096, 6144, 8192, 1 << 20].map(|kibibytes| kibibytes << 10);
    for memory in limits {
        match design.prove(Question::default(), Limits { memory, ..Limits::default() }) {
            Ok(findings) => assert_eq!(findings.bound(Property::Convergence), Some(68)),
            Err(ProveError::Undecided { stop: Stop::Memory, property, .. }) => {
                undecided.push(property)
            }
            Err(error) => panic!("{error}"),
        }
    }
    assert!(undecided.contains(&Property::Convergence), "{undecided:?}");
    assert!(undecided.len() < limits.len(), "{undecided:?}");
}
