//! The page in Chromium, beside the command on one core.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::harness::Bench;

/// The command's arguments, and the same as the page's design, size and scheduler.
const SEARCHES: [(&str, &str); 4] = [
    ("three-bit -n 11 --scheduler central", "three-bit 11 central"),
    ("five-state -n 12 --scheduler distributed", "five-state 12 distributed"),
    ("three-bit -n 16", "three-bit 16 synchronous"),
    ("stages -n 9", "stages 1,2,3,4,5,6,7,8,9"),
];

pub fn run(bench: &Bench) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let built = Command::new(root.join("scripts/page")).stdout(Stdio::null()).status();
    assert!(built.unwrap().success());
    let megabytes = root.join("out/ringsmith.html").metadata().unwrap().len() as f64 / 1e6;
    bench.target("size", format!("{megabytes:.2} MB"), "3 MB", megabytes <= 3.0);

    let quoted = |path: &str| shlex::try_quote(path).unwrap().into_owned();
    let stopwatch = quoted(root.join("ringsmith/page/tests/stopwatch.mjs").to_str().unwrap());
    let ringsmith = quoted(env!("CARGO_BIN_EXE_ringsmith"));
    let mut slowest_opening: f64 = 0.0;
    for (arguments, settings) in SEARCHES {
        let command =
            bench.tool("env", &format!("RAYON_NUM_THREADS=1 {ringsmith} check {arguments}"));
        let page = bench.tool("node", &format!("{stopwatch} {settings}")).succeeded().json();
        assert!(page["verdict"].as_str().unwrap().contains("Worst case"), "{page}");
        let seconds = page["check"].as_f64().unwrap();
        let ratio = seconds / command.succeeded().seconds;
        let measured = format!("{seconds:.2} s, {ratio:.1}x the command");
        bench.target(format!("`check {arguments}`"), measured, "within 3x", ratio <= 3.0);
        slowest_opening = slowest_opening.max(page["usable"].as_f64().unwrap());
    }
    bench.target("usable after", format!("{slowest_opening:.2} s"), "1 s", slowest_opening <= 1.0);
}
