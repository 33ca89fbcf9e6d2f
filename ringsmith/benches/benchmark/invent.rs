//! The search for rules, beside SPIN's check of one given ring.

use crate::harness::Bench;

pub const FEWEST_STATES: &str = include_str!("../../examples/questions/fewest-states.ring");

pub fn run(bench: &Bench) {
    bench.write("fewest-states.ring", FEWEST_STATES);
    let spin = bench.spin_seconds();
    bench.figure("SPIN, three-bit, N = 8, central", format!("{spin:.1} s"));
    for (states, sizes, verdict) in
        [(4, "2..7", "found"), (4, "2..8", "none"), (5, "2..9", "found")]
    {
        let options = format!("--param M={states} -n {sizes}");
        let run = bench.attempt(&format!(
            "invent --rules fewest-states.ring {options} --scheduler central --json"
        ));
        assert_eq!(run.json()["verdict"], verdict, "{}", run.stderr);
        bench.target(
            format!("`invent {options}`: {verdict}"),
            format!("{}, 1/{:.0} of SPIN", run.cost(), spin / run.seconds),
            "within 1/5 of SPIN's time at N = 8",
            run.seconds <= spin / 5.0,
        );
    }
}
