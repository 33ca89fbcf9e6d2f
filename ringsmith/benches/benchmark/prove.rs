//! Proofs, and the cost of the rings on an iCE40.

use ringsmith_fpga::board::Board;
use ringsmith_fpga::cost::{Cost, measure};
use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{CATALOGUE, RingModel};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::{Verilog, ice40};

use crate::baselines::RING_V;
use crate::harness::{Bench, Timing};

const ONE_HOT_V: &str = include_str!("../baselines/one_hot.v");
const CELLS: usize = 64;
const LONG_RUN_SECONDS: u64 = 600;

pub fn run(bench: &Bench) {
    costs(bench);
    proofs(bench);
}

fn describe(proof: &Timing) -> String {
    let bound = &proof.json()["worst_steps"];
    format!("{}, bound {bound}", proof.cost())
}

fn proofs(bench: &Bench) {
    let spin = bench.spin_seconds();
    bench.empty_cache();
    let proof = bench.once("prove three-bit -n 24 --json");
    let target = format!("SPIN at N = 8: {spin:.1} s");
    bench.target("`prove three-bit -n 24`, cold", describe(&proof), &target, proof.seconds <= spin);
    for arguments in ["-n 12 --scheduler distributed", "-n 12 --arbiter"] {
        let proof = bench.once(&format!("prove three-bit {arguments} --json"));
        bench.figure(format!("`prove three-bit {arguments}`"), describe(&proof));
    }

    // The time grows with a little more than the sixth power of N, so aim from a shorter run.
    let short = bench.once("prove three-bit -n 32 --json");
    bench.figure("`prove three-bit -n 32`", describe(&short));
    let growth = (0.75 * LONG_RUN_SECONDS as f64 / short.seconds).powf(1.0 / 6.5);
    let n = ((32.0 * growth) as usize).min(CELLS);
    let long =
        bench.attempt(&format!("prove three-bit -n {n} --timeout {LONG_RUN_SECONDS} --json"));
    let result = if long.status == Some(0) { describe(&long) } else { long.stderr.trim().into() };
    bench.figure(format!("`prove three-bit -n {n}`, ten minutes allowed"), result);
}

fn costs(bench: &Bench) {
    let board = Board::named("hx8k-breakout").unwrap();
    let model = |name| RingModel::new(name, CELLS, None).unwrap();
    let ours = |ring: &RingModel| {
        measure(&Hardware::generated(ring, Style::Chain, None).unwrap(), &board, ice40::OPTIONS)
            .unwrap()
    };
    let theirs = |top, text: &str, options| {
        let hardware = Hardware::new(&model("three-bit"), Verilog::generated(top, text), None);
        measure(&hardware, &board, options).unwrap()
    };
    let speed = |cost: Cost| cost.fmax_mhz.expect("a ring of 64 fits");
    let summary = |cost: Cost| {
        let (added, alone) = (cost.added_logic_cells, cost.alone.logic_cells);
        let flip_flops = cost.alone.flip_flops;
        format!(
            "{added} logic cells ({alone} alone), {flip_flops} flip-flops, {:.0} MHz",
            speed(cost)
        )
    };

    let plain = theirs("ring", &RING_V.replace("N = 8", &format!("N = {CELLS}")), "");
    let three_bit = ours(&model("three-bit"));
    bench.figure("baseline ring of 64, plain `synth_ice40`", summary(plain));
    let per_cell = three_bit.added_logic_cells as f64 / CELLS as f64;
    bench.target(
        "ring of 64: logic cells per cell, in the harness",
        format!("{per_cell:.2}"),
        "4",
        per_cell <= 4.0,
    );
    let ratio = speed(three_bit) / speed(plain);
    bench.target(
        "ring of 64: Fmax over the baseline's",
        format!("{ratio:.2}x"),
        "1.8x",
        ratio >= 1.8,
    );

    let rings = CATALOGUE.iter().filter_map(|about| RingModel::new(about.name, CELLS, None).ok());
    for ring in rings.chain([model("three-bit").with_arbiter().unwrap()]) {
        bench.figure(format!("cost of the {ring}"), summary(ours(&ring)));
    }
    let counter = theirs("one_hot", ONE_HOT_V, ice40::OPTIONS);
    bench.figure("cost of a self-correcting one-hot counter of 64", summary(counter));
}
