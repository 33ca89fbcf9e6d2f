//! Equivalence, beside the co-simulation that only samples it.

use crate::harness::Bench;

pub fn run(bench: &Bench) {
    let cold = |arguments: String| {
        bench.empty_cache();
        bench.once(&arguments)
    };
    for style in ["chain", "vector"] {
        let [equiv, cosim] = ["equiv", "cosim"]
            .map(|verb| cold(format!("{verb} three-bit -n 1024 --style {style}")));
        bench.target(
            format!("`equiv three-bit -n 1024`, {style}, cold"),
            equiv.cost(),
            &format!("a cold `cosim`: {:.1} s", cosim.seconds),
            equiv.seconds < cosim.seconds,
        );
        let large = cold(format!("equiv three-bit -n 4096 --style {style}"));
        bench.figure(format!("`equiv three-bit -n 4096`, {style}, cold"), large.cost());
    }
}
