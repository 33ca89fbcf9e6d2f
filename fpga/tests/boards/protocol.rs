//! The monitor's hardware against the model, and against frames as the manual gives them.

use std::convert::Infallible;

use ringsmith_fpga::board::Contents;
use ringsmith_fpga::monitor::{Line, Monitor, RingBoard};
use ringsmith_fpga::virtual_board::VirtualBoard;
use ringsmith_hdl::board::protocol::{FLIP, READ, RUN, SET};
use ringsmith_sim::ring::RingModel;
use ringsmith_sim::ring::view::live::{Command, LiveRing, Session};
use ringsmith_testbench::cosim::lockstep;

use crate::{on_icestick, powered_on, rough_run, three_bit};

fn connected(board: VirtualBoard, ring: &RingModel) -> RingBoard {
    RingBoard::new(Monitor::connect(board).unwrap(), ring).unwrap()
}

fn agrees(board: &mut RingBoard, ring: &RingModel, steps: u64) {
    let report = lockstep(&rough_run(ring, steps), board, |_| Ok::<_, Infallible>(())).unwrap();
    assert!(report.passed() && report.summary.steps == steps, "{ring}: {report}");
}

/// Between them they have constant bits, wide fields, a second word, ticks and requests.
#[test]
fn each_kind_of_ring_agrees_with_the_model() {
    for ring in [
        RingModel::new("dijkstra-4", 67, None).unwrap(),
        RingModel::new("multi-clock", 3, None).unwrap(),
        RingModel::new("dijkstra-k", 5, None).unwrap().with_arbiter().unwrap(),
    ] {
        agrees(&mut connected(powered_on(&ring), &ring), &ring, 400);
    }
}

#[test]
fn the_largest_ring_that_the_monitor_can_reach_works_and_the_next_is_refused() {
    let ring = RingModel::new("one-bit", 2016, None).unwrap();
    agrees(&mut connected(powered_on(&ring), &ring), &ring, 6);
    let larger = Contents::Ring(RingModel::new("one-bit", 2017, None).unwrap());
    assert!(on_icestick(larger).text().unwrap_err().to_string().contains("up to N = 2016"));
}

#[test]
fn the_host_may_be_three_percent_off_either_way() {
    for baud in [970_000, 980_000, 1_020_000, 1_030_000] {
        let mut board = powered_on(&three_bit());
        board.set_host_baud(baud);
        agrees(&mut connected(board, &three_bit()), &three_bit(), 1000);
    }
    let mut board = powered_on(&three_bit());
    board.set_host_baud(1_100_000);
    assert!(Monitor::connect(board).is_err());
}

#[test]
fn frames_add_little_to_what_must_cross_the_line() {
    let mut board = connected(powered_on(&three_bit()), &three_bit());
    agrees(&mut board, &three_bit(), 10_000);
    let (traffic, needed) = (board.traffic(), 10_000 * board.bytes_per_step() as u64);
    assert!(traffic.bytes_received.max(traffic.bytes_sent) < needed * 21 / 20, "{traffic:?}");
}

#[test]
fn the_live_screen_steps_and_edits_the_board() {
    let ring = three_bit();
    let mut board = connected(powered_on(&ring), &ring);
    let mut session = Session::new(&mut board, rough_run(&ring, 100)).unwrap();
    for command in [Command::Scramble, Command::Step, Command::Flip, Command::Step, Command::Back] {
        session.apply(command).unwrap();
    }
    let shown = session.state().clone();
    assert_eq!(session.disagreements(), 0);
    assert_ne!(shown, ring.power_on());
    assert_eq!(LiveRing::read(&mut board).unwrap(), shown);
}

fn request(payload: &[u8]) -> Vec<u8> {
    let checked = [&[payload.len() as u8], payload].concat();
    let crc = crc::Crc::<u16>::new(&crc::CRC_16_MCRF4XX).checksum(&checked);
    [&[0xA5], &checked[..], &crc.to_le_bytes()].concat()
}

/// Sends bytes, and collects all that comes back.
fn talk(board: &mut VirtualBoard, bytes: &[u8]) -> Vec<u8> {
    board.send(bytes).unwrap();
    let (mut reply, mut buffer) = (Vec::new(), [0; 64]);
    while let count @ 1.. = board.receive(&mut buffer).unwrap() {
        reply.extend(&buffer[..count]);
    }
    reply
}

#[test]
fn the_example_in_the_manual_is_what_the_board_does() {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>();
    let request = request(&[0x01, 0x0D, 0xFF, 0x00]);
    let reply = talk(&mut powered_on(&three_bit()), &request);
    for frame in [hex(&request).join(" "), hex(&reply).join(" ")] {
        assert!(
            include_str!("../../../docs/formats.md").contains(&format!("`{frame}`")),
            "{frame}"
        );
    }
}

#[test]
fn a_ring_that_has_run_at_full_speed_has_healed() {
    let mut board = powered_on(&three_bit());
    let mut tokens_after = |commands: &[u8]| {
        let reply = talk(&mut board, &request(&[&[0x01], commands, &[0x00]].concat()));
        // The start byte, the sequence number, `e`, `t` and `ready` come first.
        reply.get(5).map(|tokens| tokens.count_ones())
    };
    let invert_every_other_t = [FLIP | READ, 1, 0b1010_1010];
    assert_eq!(tokens_after(&invert_every_other_t), Some(7));
    assert_eq!(tokens_after(&[SET | RUN, 0xFF]), None);
    assert_eq!(tokens_after(&[READ]), Some(1));
}

#[test]
fn a_request_with_any_bit_wrong_does_nothing() {
    let mut board = powered_on(&three_bit());
    let (flip, read) = (request(&[1, 0x02, 0, 0xFF, 0]), request(&[2, 0x08, 0]));
    let before = talk(&mut board, &read);
    for bit in 0..8 * flip.len() {
        let mut damaged = flip.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(talk(&mut board, &[&damaged[..], &[0; 260], &read].concat()), before, "{bit}");
    }
    talk(&mut board, &flip);
    assert_ne!(talk(&mut board, &read), before);
}

#[test]
fn neither_a_malformed_request_nor_a_flood_jams_the_monitor() {
    let mut board = powered_on(&three_bit());
    let read = request(&[2, 0x08, 0]);
    let before = talk(&mut board, &read);
    for payload in [&[1][..], &[1, 0x01], &[1, 0x02, 0], &[1, 0x08], &[1, 0, 9, 0x08]] {
        talk(&mut board, &request(payload));
        assert_eq!(talk(&mut board, &read), before, "{payload:?}");
    }
    let long = request(&[&[3][..], &[0x08; 200], &[0]].concat());
    let replies = talk(&mut board, &[long.repeat(8), vec![0; 260]].concat());
    assert!(replies.len() < 8 * 804 && replies.len().is_multiple_of(804), "{}", replies.len());
    assert_eq!(talk(&mut board, &read), before);
}
