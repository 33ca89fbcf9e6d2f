//! Campaigns, beside the C++ harness. Every time is that of a whole process.

use ringsmith::sim::ring::{CATALOGUE, RingModel};

use crate::harness::{Bench, Timing};

/// The cell-steps in one timed run of `three-bit`.
const WORK: usize = 100_000_000_000;
const STEPS: usize = 2000;
const PILOT_SCENARIOS: usize = 256;

pub fn run(bench: &Bench) {
    let baseline = bench.harness_build_seconds(64);
    bench.empty_cache();
    let first = bench.once(&campaign("three-bit", 64, 1000, "")).seconds;
    let measured = format!("{first:.2} s; baseline builds in {baseline:.1} s");
    bench.target("first campaign, N = 64", measured, "at most 2x", first <= 2.0 * baseline);

    for n in [8, 64, 1024] {
        let ours = rate(bench, "three-bit", n, WORK, 1);
        let ratio = ours / bench.harness_clocks_per_second(n);
        let measured = format!("{ours:.2e} steps/s, {ratio:.0}x the baseline");
        bench.target(format!("campaign on one core, N = {n}"), measured, "100x", ratio >= 100.0);
    }

    let one_core = rate(bench, "three-bit", 64, WORK, 1);
    let gain = rate(bench, "three-bit", 64, WORK, 2) / one_core;
    bench.target("campaign on two cores, N = 64", format!("{gain:.2}x one"), "1.8x", gain >= 1.8);
    other_rings(bench, one_core);

    let [few, many] = [100_000, 1_000_000]
        .map(|count| warm(bench, &campaign("three-bit", 64, count, "")).megabytes);
    let measured = format!("{few:.1} MB, then {many:.1} MB");
    bench.target("campaign with ten times the scenarios", measured, "the same", many < 1.1 * few);

    for (what, command) in [
        (
            "every single and double upset, N = 32",
            "campaign three-bit -n 32 --scheduler distributed --upsets all",
        ),
        ("1000 elections of `stages`, N = 8", "campaign stages -n 8 --scenarios 1000"),
        (
            "2000 elections of `stages`, N = 32, on one core",
            "campaign stages -n 32 --scenarios 2000 --jobs 1",
        ),
    ] {
        bench.figure(what, format!("{:.2} s", warm(bench, command).seconds));
    }
}

fn other_rings(bench: &Bench, three_bit: f64) {
    let planes = |name| RingModel::new(name, 64, None).unwrap().planes() as f64;
    let single_clock = CATALOGUE
        .iter()
        .filter(|about| RingModel::new(about.name, 64, None).is_ok_and(|it| !it.has_own_clocks()));
    let others = single_clock.filter(|about| about.name != "three-bit");
    let rings = others.map(|about| (about.name, planes(about.name)));
    for (design, own_planes) in rings.chain([("three-bit --arbiter", planes("three-bit") + 1.0)]) {
        let ours = rate(bench, design, 64, WORK / 4, 1);
        let cost = three_bit * planes("three-bit") / (ours * own_planes);
        let measured =
            format!("{ours:.2e} steps/s; {cost:.1}x the time of `three-bit` per flip-flop");
        bench.target(
            format!("campaign of `{design}`, N = 64"),
            measured,
            "at most 5x",
            cost <= 5.0,
        );
    }
}

fn campaign(design: &str, n: usize, scenarios: usize, options: &str) -> String {
    format!(
        "campaign {design} -n {n} --scheduler distributed --steps {STEPS} --scenarios {scenarios} --json {options}"
    )
}

/// Compared steps a second, in the median of three runs with a warm cache.
fn rate(bench: &Bench, design: &str, n: usize, work: usize, jobs: usize) -> f64 {
    // The scenarios of a ring that gets stuck are short, so it needs more of them.
    let pilot = bench.once(&campaign(design, n, PILOT_SCENARIOS, "")).json();
    let steps = pilot["steps"].as_u64().unwrap() as usize / PILOT_SCENARIOS;
    let run = bench.median(&campaign(design, n, work / (n * steps), &format!("--jobs {jobs}")));
    run.json()["steps"].as_f64().unwrap() / run.seconds
}

fn warm(bench: &Bench, command: &str) -> Timing {
    bench.once(&format!("{command} --shard 1/1000"));
    bench.once(command)
}
