//! Rings of boards, as Verilog, and the faults that a trial must catch in them.

use ringsmith_fpga::board::{Assembly, Board, Contents, Election, wiring};
use ringsmith_fpga::network::{Report, Trial};
use ringsmith_fpga::virtual_board::Configured;
use ringsmith_hdl::board::{NODE_CABLE, TOP};
use ringsmith_sim::election::{Protocol, Scenario};
use ringsmith_sim::ring::{Additions, RingModel};
use ringsmith_testbench::tools::Verilog;
use ringsmith_testbench::verilator::Effort;

use crate::on_icestick;

/// Node `index`, with each text in its Verilog replaced.
fn board(contents: &Contents, index: usize, changes: &[(&str, &str)]) -> Configured {
    let assembly: Assembly = on_icestick(contents.node(index).unwrap());
    let text = changes.iter().fold(assembly.text().unwrap(), |text, (right, wrong)| {
        assert!(text.contains(right), "no `{right}` in\n{text}");
        text.replace(right, wrong)
    });
    Configured::from_verilog(&Verilog::generated(TOP, text), &assembly, Effort::QuickBuild).unwrap()
}

fn boards(contents: &Contents) -> Vec<Configured> {
    (0..contents.n()).map(|index| board(contents, index, &[])).collect()
}

fn trial(seed: u64, clock_ratio: f64) -> Trial {
    Trial { seed, clock_ratio, troubles: 8 }
}

#[track_caller]
fn assert_fails(report: Report, cause: &str) {
    assert!(report.failure.as_ref().is_some_and(|it| it.contains(cause)), "{report:#?}");
}

#[test]
fn a_ring_of_cells_heals_and_a_wrong_cell_is_caught() {
    let ring = RingModel::new("multi-clock", 3, None).unwrap();
    let contents = Contents::Ring(ring.clone());
    let mut boards = boards(&contents);
    for (seed, clock_ratio) in [(1, 1.0), (2, 1.5), (3, 8.0)] {
        let report = trial(seed, clock_ratio).of_cells(&boards, &ring).unwrap();
        assert_eq!((report.episodes.len(), &report.failure), (9, &None), "{report:#?}");
    }
    let one_more_register =
        "reg late = 0;\nalways @(posedge clk) late <= cell_t;\nassign right_t = late;";
    for (change, cause) in [
        (("assign right_t = cell_t;", one_more_register), "board 1 shows"),
        (("monitor_step | monitor_run", "1'b0"), "does not yet go round"),
    ] {
        boards[1] = board(&contents, 1, &[change]);
        assert_fails(trial(1, 1.5).of_cells(&boards, &ring).unwrap(), cause);
    }
}

#[test]
fn protected_cells_with_a_reset_span_boards_too() {
    let ring = RingModel::new("multi-clock", 2, None)
        .unwrap()
        .with(Additions { protect: true, reset: true, ..Additions::default() })
        .unwrap();
    let report = trial(1, 1.5).of_cells(&boards(&Contents::Ring(ring.clone())), &ring).unwrap();
    assert_eq!((report.episodes.len(), &report.failure), (9, &None), "{report:#?}");
}

#[test]
fn an_election_is_held_again_and_a_board_that_does_not_join_in_is_caught() {
    let protocol = Protocol::named("hirschberg-sinclair").unwrap();
    let scenario = Scenario {
        initiators: vec![3],
        swapped: vec![1],
        ..Scenario::new(protocol, vec![5, 9, 2, 7])
    };
    let contents = Contents::Election(Election::of(&scenario).unwrap());
    let mut boards = boards(&contents);
    for (seed, clock_ratio) in [(1, 1.0), (2, 8.0)] {
        let report = trial(seed, clock_ratio).of_nodes(&boards, &scenario).unwrap();
        assert_eq!((report.episodes.len(), &report.failure), (9, &None), "{report:#?}");
    }
    for (change, cause) in [
        (("ID = 8'd9", "ID = 8'd1"), "leader"),
        (("assign reset = ~running", "assign reset = 1'b0"), "not every board knows a leader"),
    ] {
        boards[1] = board(&contents, 1, &[change]);
        assert_fails(trial(1, 1.0).of_nodes(&boards, &scenario).unwrap(), cause);
    }
}

/// The headers are those of amaranth-boards and of the iCEBreaker's own pin file.
#[test]
fn every_wire_meets_its_opposite_on_a_header() {
    let boards: Vec<Board> = Board::all().collect();
    let (first, second) = (wiring(NODE_CABLE, 0, 3, &boards), wiring(NODE_CABLE, 1, 3, &boards));
    for (right, left) in first[9..].iter().zip(&second[..9]) {
        assert_eq!((right.to_node, &right.to_wire), (1, &left.wire));
        assert_eq!((left.to_node, &left.to_wire), (0, &right.wire));
        assert!(right.direction != left.direction || right.wire == "ground");
    }
    let expected = [
        ("J2-", [1, 2, 3, 4, 7, 8, 9, 10, 5], "J1-", [3, 4, 5, 6, 7, 8, 9, 10, 2]),
        ("PMOD1A-", [1, 2, 3, 4, 7, 8, 9, 10, 5], "PMOD1B-", [1, 2, 3, 4, 7, 8, 9, 10, 5]),
        ("J2-", [9, 10, 11, 12, 13, 14, 17, 18, 15], "J2-", [25, 26, 27, 28, 29, 30, 33, 34, 31]),
    ];
    for (board, (left, left_pins, right, right_pins)) in expected.into_iter().enumerate() {
        let expected = [
            left_pins.map(|it| format!("{left}{it}")),
            right_pins.map(|it| format!("{right}{it}")),
        ];
        let headers: Vec<_> =
            first.iter().map(|wire| wire.contacts[board].header.clone()).collect();
        assert_eq!(headers, expected.concat());
    }
}
