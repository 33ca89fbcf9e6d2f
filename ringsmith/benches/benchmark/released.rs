//! This build beside the last release, on one core: rule files, and the slowest paths.

use std::process::Command;

use crate::harness::{Bench, Timing};

const COMMIT: &str = "91d762a";
const OURS: &str = env!("CARGO_BIN_EXE_ringsmith");

/// Builds the release from the repository's history, once.
fn released_binary() -> String {
    let folder = format!("{}/{COMMIT}", env!("CARGO_TARGET_TMPDIR"));
    let script = "mkdir -p \"$1\" && git archive \"$2\" | tar -xC \"$1\" && cd \"$1\" && \
                  cargo build --quiet --release --locked --bin ringsmith --target-dir target";
    let mut build = Command::new("bash");
    build.args(["-o", "pipefail", "-c", script, "build", &folder, COMMIT]);
    assert!(
        build.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).status().unwrap().success()
    );
    format!("{folder}/target/release/ringsmith")
}

pub fn run(bench: &Bench) {
    let released = released_binary();
    rule_files(bench, &released);
    ring_searches(bench, &released);
    other_slow_paths(bench, &released);
}

/// The faster of two runs on one core, of which the first also warms the cache.
fn time(bench: &Bench, program: &str, arguments: &str) -> Timing {
    let runs = [(); 2].map(|()| bench.tool(program, &format!("{arguments} --jobs 1")).succeeded());
    runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

fn rule_files(bench: &Bench, released: &str) {
    bench.write("copy.ring", &bench.once("list three-bit").stdout);
    for (verb, options) in [
        ("campaign", "-n 64 --scheduler distributed --steps 2000 --scenarios 1e6"),
        ("cosim", "-n 64 --scheduler distributed --steps 5e7 --style vector"),
        ("cosim", "-n 1024 --scheduler distributed --steps 4e6 --style vector"),
        ("cosim", "-n 64 --scheduler distributed --steps 5e6"),
        ("check", "-n 10 --scheduler central"),
    ] {
        let before = time(bench, released, &format!("{verb} three-bit {options}")).seconds;
        for (design, least) in [("three-bit", 1.0), ("--rules copy.ring", 0.8)] {
            let command = format!("{verb} {design} {options}");
            let ratio = before / time(bench, OURS, &command).seconds;
            bench.target(
                format!("`{command}`"),
                format!("{ratio:.2}x the release"),
                &format!("{least}x"),
                ratio >= least,
            );
        }
    }
    for verb in ["sim", "check"] {
        let seconds = bench.median(&format!("{verb} --rules copy.ring -n 5")).seconds;
        bench.target(
            format!("`{verb}` of a small file"),
            format!("{seconds:.3} s"),
            "0.1 s",
            seconds < 0.1,
        );
    }
}

fn ring_searches(bench: &Bench, released: &str) {
    for ring in ["dijkstra-4 -n 16", "dijkstra-3 -n 18"] {
        let command = format!("check {ring} --scheduler central --memory 4");
        let [before, now] = [released, OURS].map(|program| time(bench, program, &command));
        let (speed, memory) = (before.seconds / now.seconds, now.megabytes / before.megabytes);
        let measured =
            format!("{:.2} s, {speed:.1}x the release, in {memory:.2} of its memory", now.seconds);
        bench.target(
            format!("`{command}`"),
            measured,
            "4x, in a third",
            speed >= 4.0 && memory <= 1.0 / 3.0,
        );
    }
}

fn other_slow_paths(bench: &Bench, released: &str) {
    for (command, least) in [
        ("campaign stages -n 32 --scenarios 512", 20.0),
        ("check stages -n 9", 5.0),
        ("check hirschberg-sinclair -n 7", 5.0),
        ("prove three-bit -n 11 --arbiter", 5.0),
    ] {
        let [before, now] = [released, OURS].map(|program| time(bench, program, command));
        let speed = before.seconds / now.seconds;
        let measured = format!("{}, {speed:.1}x the release", now.cost());
        bench.target(format!("`{command}`"), measured, &format!("{least}x"), speed >= least);
    }
}
