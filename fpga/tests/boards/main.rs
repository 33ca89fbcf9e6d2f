//! Boards, their designs under Verilator, and the monitor on lines that misbehave.

mod demonstration;
mod lines;
mod network;
mod pins;
mod protocol;
mod verilog;

use ringsmith_fpga::board::{Assembly, Board, Contents, DEFAULT_BAUD, Election, Serial};
use ringsmith_fpga::virtual_board::VirtualBoard;
use ringsmith_sim::election::{self, Protocol};
use ringsmith_sim::ring::{Fault, RingModel, Scenario, Scheduler};

fn three_bit() -> RingModel {
    RingModel::new("three-bit", 8, None).unwrap()
}

fn stages() -> Election {
    let scenario = election::Scenario::new(Protocol::named("stages").unwrap(), vec![5, 9, 2]);
    Election::of(&scenario).unwrap()
}

fn on_icestick(contents: Contents) -> Assembly {
    Assembly::new(contents, Board::named("icestick").unwrap(), Serial::Monitor(DEFAULT_BAUD))
        .unwrap()
}

fn powered_on(ring: &RingModel) -> VirtualBoard {
    VirtualBoard::from_rtl(&on_icestick(Contents::Ring(ring.clone()))).unwrap()
}

/// A random start, a random schedule and a fault.
fn rough_run(ring: &RingModel, steps: u64) -> Scenario {
    Scenario {
        start: ring.random_state(7),
        scheduler: Scheduler::Distributed,
        faults: vec![Fault { step: steps / 2, cell: 1, plane: 0 }],
        ..Scenario::new(ring.clone(), steps)
    }
}
