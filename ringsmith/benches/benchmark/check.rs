//! The exhaustive search of rings beside SPIN, and the reference model alone.

use crate::harness::Bench;

pub fn run(bench: &Bench) {
    beside_spin(bench);
    for arguments in [
        "five-state -n 11 --scheduler distributed",
        "dijkstra-3 -n 13 --scheduler central",
        "three-bit -n 16",
        "multi-clock -n 3 --scheduler distributed",
    ] {
        bench.figure(
            format!("`check {arguments}`"),
            bench.once(&format!("check {arguments}")).cost(),
        );
    }
    model(bench);
}

fn beside_spin(bench: &Bench) {
    let spin = bench.spin_seconds();
    bench.figure("SPIN, three-bit, N = 8, central", format!("{spin:.1} s"));
    let cases = [
        (8, "central", 0.01, "100x faster than SPIN"),
        (10, "central", 4.0, "within 4x SPIN's time at N = 8, under 3 GB"),
        (9, "distributed", 1.0, "within SPIN's time at N = 8"),
    ];
    for (n, scheduler, share, target) in cases {
        let arguments = format!("check three-bit -n {n} --scheduler {scheduler}");
        let run = bench.median(&arguments);
        let measured = format!("{}, {:.0}x faster", run.cost(), spin / run.seconds);
        bench.target(
            format!("`{arguments}`"),
            measured,
            target,
            run.seconds <= share * spin && run.megabytes < 3000.0,
        );
    }
}

fn model(bench: &Bench) {
    let sim = |n: usize, steps: u64| {
        bench
            .median(&format!("sim three-bit -n {n} --steps {steps} --scheduler distributed --json"))
    };
    for (n, steps) in [(8, 100_000_000), (64, 100_000_000), (1024, 10_000_000), (50_000, 200_000)] {
        let rate = steps as f64 / sim(n, steps).seconds;
        bench.figure(
            format!("`sim three-bit`, N = {n}, distributed"),
            format!("{rate:.2e} steps/s"),
        );
    }
    let [short, long] = [10_000, 100_000_000].map(|steps| sim(64, steps).megabytes);
    bench.figure("`sim` memory, 10^4 and 10^8 steps", format!("{short:.1} MB and {long:.1} MB"));
}
