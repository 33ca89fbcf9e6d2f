//! The election model and its exhaustive search.

use ringsmith_protocol::Builtin;

use crate::harness::Bench;

pub fn run(bench: &Bench) {
    let sim = |design: &str, n: usize| {
        let run = bench.median(&format!("sim {design} -n {n} --json"));
        (run.json()["messages"].as_f64().unwrap() / run.seconds / 1e6, run)
    };
    let ((_, small), (rate, large)) = (sim("stages", 10_000), sim("stages", 100_000));
    let (what, ratio) = ("`sim stages -n 100000`", large.seconds / small.seconds);
    bench.target(
        format!("{what}, against N = 10,000"),
        format!("{ratio:.1}x"),
        "at most 15x",
        ratio <= 15.0,
    );
    bench.target(
        format!("{what}, memory"),
        format!("{:.0} MB", large.megabytes),
        "under 200 MB",
        large.megabytes < 200.0,
    );
    bench.target(
        format!("{what}, messages a second"),
        format!("{rate:.1} million"),
        "10 million",
        rate >= 10.0,
    );
    for (design, n) in
        [("min-max-plus", 70_001), ("hirschberg-sinclair", 70_001), ("le-lann", 3001)]
    {
        let rate = sim(design, n).0;
        bench.figure(
            format!("`sim {design} -n {n}`, messages a second"),
            format!("{rate:.1} million"),
        );
    }

    let spin = bench.spin_seconds();
    for design in Builtin::ALL {
        let n = if design.depends_on_timing() { 4 } else { 7 };
        let command = format!("check {} -n {n}", design.name());
        let seconds = bench.once(&command).seconds;
        let target = format!("SPIN's {spin:.1} s");
        bench.target(format!("`{command}`"), format!("{seconds:.2} s"), &target, seconds <= spin);
    }
    for design in [
        "stages -n 10",
        "le-lann -n 10",
        "stages-tracking -n 10",
        "alternate-unoriented -n 10",
        "hirschberg-sinclair -n 9",
    ] {
        let seconds = bench.once(&format!("check {design} --jobs 1")).seconds;
        bench.figure(format!("`check {design}`, one core"), format!("{seconds:.2} s"));
    }
    bench.figure("`compare`", format!("{:.2} s", bench.median("compare").seconds));
}
