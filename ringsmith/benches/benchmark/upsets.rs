//! Exact upsets, beside SPIN's search of a small ring.

use crate::harness::Bench;
use crate::upsets_sampled::{BLOCKS, Block};

pub fn run(bench: &Bench) {
    let spin = bench.spin_seconds();
    for Block { top, verilog, parameter, .. } in &BLOCKS {
        bench.write(&format!("{top}.v"), verilog);
        bench.empty_cache();
        let run = bench.attempt(&format!(
            "upsets --rtl {top}.v --top {top} --param {parameter} --exact --json"
        ));
        let flip_flops = run.json()["flip_flops"].as_array().expect("it has exact answers").len();
        bench.target(
            format!("exact upsets of `{top}`, {flip_flops} flip-flops, cold"),
            run.cost(),
            &format!("SPIN at N = 8: {spin:.1} s"),
            run.seconds <= spin,
        );
    }
}
