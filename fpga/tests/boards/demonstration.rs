//! What the LEDs show when no host is there.

use itertools::Itertools;
use ringsmith_fpga::board::{Assembly, Board, Contents, Pins, Serial};
use ringsmith_fpga::monitor::{ElectionBoard, Monitor};
use ringsmith_fpga::virtual_board::VirtualBoard;
use ringsmith_hdl::board::Contest;
use ringsmith_sim::ring::RingModel;

use crate::{on_icestick, stages};

/// A slow clock makes a minute of the demonstration quick to simulate.
const CLOCK_HZ: u32 = 6_000;

fn slow_board(name: &str, serial: Serial) -> VirtualBoard {
    let board = Board { clock_hz: CLOCK_HZ, ..Board::named(name).unwrap() };
    let ring = RingModel::new("three-bit", 5, None).unwrap();
    VirtualBoard::from_rtl(&Assembly::new(Contents::Ring(ring), board, serial).unwrap()).unwrap()
}

/// The lit LEDs at each sixth of a second, which is each step.
fn watch(board: &mut VirtualBoard, seconds: usize) -> Vec<Vec<usize>> {
    let glance = |_| {
        board.advance(CLOCK_HZ as usize / 6).unwrap();
        board.leds().into_iter().positions(|lit| lit).collect()
    };
    (0..6 * seconds).map(glance).collect()
}

#[test]
fn a_timer_corrupts_the_ring_and_it_heals_each_time() {
    let mut board = slow_board("icestick", Serial::Monitor(600));
    let seen = watch(&mut board, 160);
    let first_lap: Vec<usize> = seen.iter().map(|lit| lit[0]).dedup().take(6).collect();
    assert!(first_lap.iter().tuple_windows().all(|(a, b)| (a + 1) % 5 == *b), "{first_lap:?}");
    let crowded: Vec<usize> = seen.iter().positions(|lit| lit.len() != 1).collect();
    assert!(!crowded.is_empty());
    // Each corruption takes the place of a step, and a ring of 5 heals within 7 more.
    assert!(crowded.iter().all(|step| *step >= 96 && (step + 1) % 97 <= 7), "{crowded:?}");
}

#[test]
fn the_button_corrupts_the_ring_and_nothing_else_does() {
    let mut board = slow_board("icebreaker", Serial::Unused);
    assert!(watch(&mut board, 40).iter().all(|lit| lit.len() == 1 && lit[0] < 5));
    let mut most_tokens = 0;
    for _ in 0..8 {
        board.press(true);
        board.advance(3).unwrap();
        board.press(false);
        let seen = watch(&mut board, 2);
        most_tokens = seen.iter().map(Vec::len).fold(most_tokens, usize::max);
        assert_eq!(seen[11].len(), 1);
    }
    assert!(most_tokens >= 3);
}

#[test]
fn an_election_shows_its_leader_and_a_host_can_hold_another() {
    let election = stages();
    let mut board =
        VirtualBoard::from_rtl(&on_icestick(Contents::Election(election.clone()))).unwrap();
    board.advance(100).unwrap();
    assert_eq!(board.leds(), [false; 5]);
    board.advance(50_000).unwrap();
    assert_eq!(board.leds(), [false, false, true, false, false]);

    let mut board = ElectionBoard::new(Monitor::connect(board).unwrap(), &election).unwrap();
    for (ids, leader) in [([200, 255, 201], 0), ([1, 0, 128], 1)] {
        let contest = Contest { ids: ids.into(), initiators: vec![false, false, true] };
        let result = board.elect(&contest).unwrap();
        for (node, outputs) in result.nodes.iter().enumerate() {
            assert_eq!(
                (outputs.done, outputs.error, outputs.leader),
                (true, false, node == leader)
            );
            assert_eq!(outputs.leader_id, ids[leader]);
        }
        assert_eq!(result.messages, 12);
    }
}

#[test]
fn a_lone_led_blinks() {
    let pins = Pins::parse("set_io clk 21\nset_io led 99", &[]).unwrap();
    let board = Board { clock_hz: CLOCK_HZ, pins, ..Board::named("icestick").unwrap() };
    let assembly =
        Assembly::new(Contents::Ring(crate::three_bit()), board, Serial::Unused).unwrap();
    let seen = watch(&mut VirtualBoard::from_rtl(&assembly).unwrap(), 15);
    assert!(seen.iter().dedup().count() >= 8, "{seen:?}");
}

#[test]
fn an_election_that_never_ends_fails_at_the_deadline() {
    let mut election = stages();
    let on_board = on_icestick(Contents::Election(election.clone()));
    let monitor = Monitor::connect(VirtualBoard::from_rtl(&on_board).unwrap()).unwrap();
    let mut board = ElectionBoard::new(monitor, &election).unwrap();
    election.contest.initiators = vec![false; 3];
    let result = board.elect(&election.contest).unwrap();
    assert!(result.nodes.iter().all(|node| node.error && !node.done), "{result:?}");
    let result = board.elect(&stages().contest).unwrap();
    assert!(result.nodes.iter().all(|node| node.done && !node.error), "{result:?}");
}
