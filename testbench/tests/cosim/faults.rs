//! Faults planted in the Verilog are caught.

use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::ring::Scheduler::{self, Central, Distributed};
use ringsmith_sim::ring::{RingModel, Scenario};
use ringsmith_testbench::cosim::{Mismatch, Phase, Simulator};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::Verilog;

use crate::{edit, ring};

fn planted(ring: &RingModel, style: Style, from: &str, to: &str) -> Simulator {
    let hardware = Hardware::mutated(ring, style, None, |text| edit(&text, from, to));
    Simulator::rtl(&hardware.unwrap()).unwrap()
}

/// The generated text, changed at will, as a user would bring it.
fn users(ring: &RingModel, state_path: Option<&str>, from: &str, to: &str) -> Simulator {
    let options = Options { name: Some("mine".into()), style: Style::Vector, ..Options::default() };
    let text = Ring::of(ring).verilog(&options).unwrap();
    let verilog = Verilog::generated("mine", edit(&text, from, to));
    let state_path = state_path.map(|path| path.parse().unwrap());
    Simulator::rtl(&Hardware::new(ring, verilog, state_path)).unwrap()
}

/// The mismatch of a run from power-on, which must replay from the reported scenario and not from
/// one a step shorter.
fn mismatch(simulator: &Simulator, scheduler: Scheduler, steps: u64) -> Option<Mismatch> {
    let scenario = Scenario { scheduler, ..Scenario::new(simulator.ring().clone(), steps) };
    let report = simulator.run(&scenario).unwrap();
    let mismatch = report.mismatch.clone()?;
    assert!(!report.passed());
    assert_eq!(report.scenario.steps, mismatch.step + 1);
    assert_eq!(simulator.run(&report.scenario).unwrap().mismatch, report.mismatch);
    if mismatch.phase != Phase::Start {
        assert!(simulator.run(&scenario.first_steps(mismatch.step)).unwrap().passed());
    }
    Some(mismatch)
}

fn schedulers_that_catch(simulator: &Simulator) -> Vec<Scheduler> {
    let catches = |&scheduler: &Scheduler| mismatch(simulator, scheduler, 10_000).is_some();
    Scheduler::ALL.into_iter().filter(catches).collect()
}

#[test]
fn faults_in_the_cell_are_caught_under_every_scheduler() {
    let faults = [
        ("ignores the enabler", "moves = go & enabled", "moves = go"),
        ("cell 0 has no enabler of its own", "e ^ left_e ^ first", "e ^ left_e"),
        ("cell 0 has no token of its own", "t ^ left_t ^ first", "t ^ left_t"),
        ("never gets ready", "wire y = ", "wire y = 1'b0 & "),
        ("passes an F-token at once", "(t | ready)", "1'b1"),
        ("makes a T-token wait", "(t | ready)", "ready"),
        ("stays ready", "ready <= ", "ready <= ready | "),
        ("powers on ready", "ready = 1'b0", "ready = 1'b1"),
        ("acts on the falling edge", "posedge clk", "negedge clk"),
    ];
    for (fault, from, to) in faults {
        let simulator = planted(&ring("three-bit", 5), Style::Chain, from, to);
        assert_eq!(schedulers_that_catch(&simulator), Scheduler::ALL, "{fault}");
    }
}

#[test]
fn a_fault_in_one_cell_is_not_lost_in_the_loop_over_its_neighbours() {
    for (from, to) in [
        (".go     (go)", ".go     (go & ~(67'd1 << 40))"),
        ("{e[65:0], e[66]}", "{e[65:40], e[38], e[38:0], e[66]}"),
    ] {
        let simulator = planted(&ring("three-bit", 67), Style::Chain, from, to);
        let mismatch = mismatch(&simulator, Distributed, 1000).expect(to);
        assert!(mismatch.to_string().contains("cell 40,"), "{mismatch}");
    }
}

#[test]
fn a_cell_that_ignores_go_is_caught_wherever_go_can_be_low() {
    let ring = ring("three-bit", 5);
    let simulator = planted(&ring, Style::Vector, "moves = go & enabled", "moves = enabled");
    // From power-on there is one enabler, which every scheduler must move.
    for scheduler in Scheduler::ALL {
        let scenario = |seed| Scenario {
            scheduler,
            start: ring.random_state(seed),
            ..Scenario::new(ring.clone(), 100)
        };
        let caught = (0..10).any(|seed| !simulator.run(&scenario(seed)).unwrap().passed());
        assert_eq!(caught, [Central, Distributed].contains(&scheduler));
    }
}

#[test]
fn a_fault_in_one_late_cell_is_traced_to_it() {
    let simulator =
        planted(&ring("three-bit", 70), Style::Chain, "(go),", "(go & ~(70'd1 << 68)),");
    for scheduler in Scheduler::ALL {
        let Mismatch { step, cell, signal, expected, actual, .. } =
            mismatch(&simulator, scheduler, 1_000_000).unwrap();
        assert_eq!((step, cell, signal, expected, actual), (68, 68, "e", 1, 0));
    }
}

#[test]
fn wrong_state_behind_right_outputs_shows_only_with_a_state_path() {
    // Only differences in `e` matter, so the ports cannot tell that all of it is inverted.
    let (ring, from, to) = (ring("three-bit", 5), "e = 5'd0;", "e = ~5'd0;");
    assert_eq!(schedulers_that_catch(&users(&ring, None, from, to)), []);
    assert_eq!(
        schedulers_that_catch(&users(&ring, Some("{field}[{i}]"), from, to)),
        Scheduler::ALL
    );
}

#[test]
fn a_token_that_is_wrong_only_before_the_edge_is_caught() {
    let simulator =
        users(&ring("three-bit", 5), None, "assign token = ", "assign token = (go & {5{~clk}}) ^ ");
    let mismatch = mismatch(&simulator, Distributed, 100).unwrap();
    assert_eq!((mismatch.step, mismatch.signal, mismatch.phase), (0, "token", Phase::BeforeEdge));
}

#[test]
fn an_arbiter_that_grants_without_an_enabler_is_caught() {
    let arbiter = ring("three-bit", 5).with_arbiter().unwrap();
    let simulator = users(&arbiter, None, " & (enabled | granted)", "");
    assert_eq!(mismatch(&simulator, Distributed, 10_000).unwrap().signal, "grant");
}

#[test]
fn cells_that_share_one_clock_are_caught_once_the_clocks_differ() {
    let simulator = planted(&ring("multi-clock", 3), Style::Chain, "(clk),", "(clk[0]),");
    assert_eq!(schedulers_that_catch(&simulator), [Central, Distributed]);
}
