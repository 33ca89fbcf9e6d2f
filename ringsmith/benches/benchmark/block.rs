//! Which arbiter to ship: cost, speed and service, beside round robin.

use ringsmith_fpga::board::Board;
use ringsmith_fpga::cost::load::{Load, Loaded, round_robin};
use ringsmith_fpga::cost::{Cost, measure};
use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{Additions, RingModel};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::ice40;

use crate::harness::Bench;

const CLIENTS: usize = 64;
const CLIENTS_UNDER_LOAD: usize = 16;

pub fn run(bench: &Bench) {
    costs(bench);
    service(bench);
    let proof =
        bench.once(&format!("prove dijkstra-4 -n {CLIENTS} --arbiter --protect --theorems --json"));
    let wait = proof.json()["bound_wait"].as_u64().unwrap();
    bench.target(
        "worst wait of 64, protected, proved",
        wait.to_string(),
        "2N",
        wait <= 2 * CLIENTS as u64,
    );
}

fn arbiter(design: &str, n: usize, protect: bool, reset: bool) -> Hardware {
    let ring = RingModel::new(design, n, None).unwrap();
    let ring = ring.with(Additions { arbiter: true, protect, reset }).unwrap();
    Hardware::generated(&ring, Style::Chain, None).unwrap()
}

fn costs(bench: &Bench) {
    let board = Board::named("hx8k-breakout").unwrap();
    let speed = |cost: Cost| cost.fmax_mhz.expect("64 clients fit");
    let cost = |name: &str, hardware: &Hardware| {
        let cost = measure(hardware, &board, ice40::OPTIONS).unwrap();
        let figures = format!("{} logic cells, {:.0} MHz", cost.added_logic_cells, speed(cost));
        bench.figure(format!("{name}, {CLIENTS} clients"), figures);
        cost
    };
    let [plain, protected] = [false, true].map(|it| arbiter("dijkstra-4", CLIENTS, it, false));
    cost("round robin", &round_robin(plain.ring(), false));
    cost("`dijkstra-4`", &plain);
    cost("`dijkstra-4 --protect`, with `upset`", &protected);
    cost(
        "`dijkstra-4 --protect --reset`, with `upset`",
        &arbiter("dijkstra-4", CLIENTS, true, true),
    );
    // Round robin has no such output. The harness connects only the plain ring's ports.
    let quiet = Hardware::new(plain.ring(), protected.verilog().clone(), None);
    let ours = cost("`dijkstra-4 --protect`, without `upset`", &quiet);
    let theirs = cost("round robin, triplicated", &round_robin(plain.ring(), true));

    let (cells, ratio) = (ours.added_logic_cells, speed(ours) / speed(theirs));
    let fewer = format!("under {}", theirs.added_logic_cells);
    bench.target(
        "protected: logic cells",
        cells.to_string(),
        &fewer,
        cells < theirs.added_logic_cells,
    );
    bench.target("protected: Fmax over round robin's", format!("{ratio:.1}x"), "3x", ratio >= 3.0);
}

fn service(bench: &Bench) {
    let designs = ["dijkstra-4", "dijkstra-k", "three-bit"];
    let ours = designs.map(|design| (design, arbiter(design, CLIENTS_UNDER_LOAD, false, false)));
    let theirs = ("round robin", round_robin(ours[0].1.ring(), false));
    for (name, hardware) in ours.iter().chain([&theirs]) {
        let loaded = Loaded::read(hardware).unwrap();
        for load in [Load::Light, Load::Full] {
            let served = loaded.serve(load).unwrap().expect("the waits are short");
            bench.figure(
                format!("{name}, {CLIENTS_UNDER_LOAD} clients, {load:?} load"),
                format!(
                    "waits {:.1} clocks; {:.1} grants in 100",
                    served.mean_wait, served.throughput
                ),
            );
        }
    }
}
