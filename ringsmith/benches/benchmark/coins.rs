//! Rings with coins, beside Storm and SPIN.

use std::fs;

use crate::harness::{Bench, Timing};

const PYTHON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../target/stormpy/bin/python");
const STORM: &str = include_str!("../baselines/herman_storm.py");

pub fn run(bench: &Bench) {
    // A user's own copy, under another name.
    let own = bench.once("list herman").stdout.replace("ring herman", "ring mine");
    bench.write("biased.ring", &own.replace("coin heads", "coin heads = 3/10"));
    bench.write("mine.ring", &own);
    let check = |n: usize| format!("check --rules mine.ring -n {n} --memory 7 --json");

    let (ours, storm) = (bench.median(&check(17)), storm_seconds(bench, 17));
    let ratio = storm / ours.seconds;
    let measured = format!("{}; {ratio:.0}x faster than Storm", describe(&ours, 17));
    bench.target("Herman, N = 17", measured, "100x", ratio >= 100.0);

    let (ours, spin) = (bench.once(&check(21)), bench.spin_seconds());
    let measured = format!("{}; SPIN takes {spin:.1} s", describe(&ours, 21));
    bench.target("Herman, N = 21", measured, "within SPIN's time at N = 8", ours.seconds <= spin);

    for n in [23, 25, 27, 29] {
        let ours = bench.once(&check(n));
        let met = ours.seconds <= 600.0 && ours.megabytes <= 8000.0;
        bench.target(format!("Herman, N = {n}"), describe(&ours, n), "ten minutes and 8 GB", met);
    }

    let biased = bench.once("check --rules biased.ring -n 13 --json");
    let length = biased.json()["expected_exact"].as_str().map_or(0, str::len);
    let measured = format!("{:.2} s, {length} characters", biased.seconds);
    bench.target("the exact fraction with a bias of 3/10, N = 13", measured, "given", length > 0);

    let run = bench.once("check beauquier -n 11 --scheduler central --json");
    let steps = run.json()["expected_steps"].as_f64().unwrap();
    let measured = format!("{steps:.4} steps; {}", run.cost());
    bench.figure("Beauquier, N = 11, central", measured);

    campaign(bench);
}

/// The cost of a search of Herman's ring, whose answer must be 4abc/N.
fn describe(run: &Timing, n: usize) -> String {
    let published = (4 * (n / 3) * ((n + 1) / 3) * n.div_ceil(3)) as f64 / n as f64;
    let json = run.json();
    assert!((json["expected_steps"].as_f64().unwrap() / published - 1.0).abs() < 1e-6, "{json}");
    let exact = json["expected_exact"].as_str().unwrap_or("no fraction");
    format!("{exact}; {}", run.cost())
}

/// The time of the better engine.
fn storm_seconds(bench: &Bench, n: usize) -> f64 {
    assert!(fs::exists(PYTHON).unwrap(), "`scripts/setup bench` installs stormpy");
    bench.write("herman_storm.py", STORM);
    let time = |n: usize, engine: &str| {
        let run = bench.tool(PYTHON, &format!("herman_storm.py {n} {engine}")).succeeded();
        let measured = format!("{}; {}", run.stdout.trim(), run.cost());
        bench.figure(format!("Storm, {engine}, N = {n}"), measured);
        run.seconds
    };
    time(n, "sparse").min(time(n, "symbolic"))
}

fn campaign(bench: &Bench) {
    let [herman, three_bit] = ["herman", "three-bit"].map(|design| {
        let command = format!("campaign {design} -n 63 --scenarios 1e6 --steps 2000 --jobs 1");
        bench.median(&command).seconds
    });
    let cost = herman / (three_bit / 3.0);
    let measured = format!("{herman:.2} s; {cost:.1}x the time of `three-bit` per flip-flop");
    bench.target("campaign of `herman`, N = 63", measured, "at most 3x", cost <= 3.0);
}
