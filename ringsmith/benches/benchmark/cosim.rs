//! `cosim` of rings, beside the C++ harness.

use crate::harness::Bench;

/// Style, N, steps, and the least ratio to the baseline's clocks a second.
const SPEED_TARGETS: [(&str, usize, u64, f64); 5] = [
    ("vector", 8, 100_000_000, 1.5),
    ("vector", 64, 100_000_000, 10.0),
    ("vector", 1024, 10_000_000, 10.0),
    ("chain", 64, 10_000_000, 1.3),
    ("chain", 1024, 500_000, 1.3),
];

fn command(style: &str, n: usize, steps: u64) -> String {
    format!("cosim three-bit -n {n} --style {style} --scheduler distributed --steps {steps}")
}

pub fn run(bench: &Bench) {
    first_and_repeated_run(bench);
    speed(bench);
    memory(bench);
    other_designs(bench);
}

fn first_and_repeated_run(bench: &Bench) {
    let (command, baseline) = (command("chain", 1024, 1000), bench.harness_build_seconds(1024));
    bench.empty_cache();
    let first = bench.once(&command).seconds;
    let measured = format!("{first:.1} s, 1/{:.1} of {baseline:.0} s", baseline / first);
    bench.target(
        "first `cosim`, N = 1024",
        measured,
        "1/5 of the baseline's build",
        first <= baseline / 5.0,
    );

    let builds =
        || std::fs::metadata(bench.path("cache/v2/verilator")).unwrap().modified().unwrap();
    let before = builds();
    let again = format!("{:.0} ms", bench.median(&command).seconds * 1e3);
    bench.target("the same again", again, "builds nothing", builds() == before);
}

/// Our times are of the whole process, and the baseline's are of its loop alone.
fn speed(bench: &Bench) {
    for (style, n, steps, least) in SPEED_TARGETS {
        bench.once(&command(style, n, 1));
        let baseline = bench.harness_clocks_per_second(n);
        let measure = |options| {
            let rate = steps as f64 / bench.median(&(command(style, n, steps) + options)).seconds;
            (format!("{:.2} M clocks/s, {:.2}x", rate / 1e6, rate / baseline), rate / baseline)
        };
        let (what, (measured, ratio)) =
            (format!("`cosim`, {style}, N = {n}"), measure(" --jobs 1"));
        bench.target(&what, measured, &format!("{least}x the baseline"), ratio >= least);
        bench.figure(what + ", on every core", measure("").0);
    }
}

fn memory(bench: &Bench) {
    let [short, long] =
        [10_000, 100_000_000].map(|steps| bench.median(&command("vector", 64, steps)).megabytes);
    let measured = format!("{long:.1} MB against {short:.1} MB");
    // A long run also starts a device on each core.
    bench.target("memory for 10^8 steps", measured, "that for 10^4, to 1 MB", long <= short + 1.0);
}

fn other_designs(bench: &Bench) {
    const STEPS: u64 = 1_000_000;
    for design in [
        "five-state -n 100",
        "dijkstra-k -n 300 --style vector",
        "multi-clock -n 24",
        "three-bit -n 11 --arbiter",
        "three-bit -n 50 --level gates",
    ] {
        let command =
            |steps| format!("cosim {design} --scheduler distributed --init random --steps {steps}");
        let first = bench.once(&command(1)).seconds;
        let rate = STEPS as f64 / bench.median(&command(STEPS)).seconds / 1e6;
        bench.figure(
            format!("`cosim {design}`"),
            format!("built in {first:.1} s, {rate:.2} M clocks/s"),
        );
    }
}
