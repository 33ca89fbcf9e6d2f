//! What the boards hold with the monitor, how long a build takes, and the monitor's speed.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::Bench;

pub fn run(bench: &Bench) {
    builds(bench);
    estimates(bench);
    bitstream_level(bench);
    throughput(bench);
    ring_of_boards(bench);
}

fn builds(bench: &Bench) {
    bench.empty_cache();
    for (design, n, board, has_target) in [
        ("three-bit", 8, "icestick", false),
        ("three-bit", 32, "icestick", true),
        ("stages", 4, "icestick", true),
        ("three-bit", 32, "icebreaker", false),
        ("stages", 24, "hx8k-breakout", true),
    ] {
        let build = bench.attempt(&format!("build {design} -n {n} --board {board} -o out --json"));
        let fits = build.status == Some(0);
        let measured = if fits {
            let (cells, fmax) = (&build.json()["logic_cells"], &build.json()["fmax_mhz"]);
            format!("{cells} logic cells, {fmax} MHz, built in {:.0} s", build.seconds)
        } else {
            build.stderr.trim().into()
        };
        let what = format!("`build {design} -n {n} --board {board}`, with the monitor");
        if has_target {
            bench.target(what, measured, "fits", fits);
        } else {
            bench.figure(what, measured);
        }
    }
    let again = bench.once("build three-bit -n 32 --board icestick -o out");
    bench.figure("a repeated `build`", format!("{:.2} s", again.seconds));
}

/// The sizes that `build` suggests when it refuses one that is far too large.
fn estimates(bench: &Bench) {
    for board in ["icestick", "icebreaker", "hx8k-breakout"] {
        for (design, n) in [("three-bit", 5000), ("stages", 200)] {
            let refusal = bench.attempt(&format!("build {design} -n {n} --board {board} -o out"));
            let (_, advice) = refusal.stderr.split_once("Up to about -n ").expect("it is refused");
            let most = advice.split(' ').next().unwrap();
            bench.figure(
                format!("largest `{design}` with the monitor on the `{board}`, estimated"),
                format!("{most}; N = {n} is refused in {:.0} s", refusal.seconds),
            );
        }
    }
}

fn bitstream_level(bench: &Bench) {
    let cosim = "cosim three-bit -n 32 --level bitstream --board icestick --init random";
    let first = bench.once(&format!("{cosim} --steps 1"));
    let long = bench.median(&format!("{cosim} --scheduler distributed --steps 2000"));
    bench.figure(
        "`cosim three-bit -n 32 --level bitstream`, after `build`",
        format!(
            "{:.0} s to prepare, then {:.0} steps a second",
            first.seconds,
            2000.0 / long.seconds
        ),
    );
}

fn ring_of_boards(bench: &Bench) {
    let cosim = "cosim stages --ids 5,9,2 --level bitstream --node all \
                 --board icestick,icebreaker,hx8k-breakout";
    let first = bench.once(cosim);
    let long = bench.median(&format!("{cosim} --troubles 100"));
    bench.figure(
        "`cosim --node all`, an election on three boards",
        format!(
            "{:.0} s to build, then {:.0} troubles a second",
            first.seconds,
            100.0 / long.seconds
        ),
    );
}

/// The line allows one step for each reading of the state that it can carry. Times are those of
/// the whole `monitor` process, against a virtual board that never outruns a real one.
fn throughput(bench: &Bench) {
    // At the slower clock Verilator has time to spare, so those rows measure the host alone.
    let slow_board = "--pins slow.pcf --device hx1k --package tq144 --clock-mhz 1.3824";
    let pins = "set_io clk 21\nset_io rx 9\nset_io tx 8\nset_io led0 99\n";
    bench.write("slow.pcf", pins);
    for (n, board, baud) in [
        (8, slow_board, 115_200),
        (32, slow_board, 115_200),
        (8, "--board icestick", 1_000_000),
        (32, "--board icestick", 1_000_000),
    ] {
        let mut board = bench.command(&format!("board three-bit -n {n} {board} --baud {baud}"));
        let mut board = board.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(board.stdout.take().unwrap()).lines();
        let port = output.next().unwrap().unwrap();
        let steps = baud / n * 6;
        let options =
            format!("--baud {baud} --init random --scheduler distributed --steps {steps}");
        let run = bench.attempt(&format!("monitor --port {port} {options} --json"));
        board.kill().unwrap();
        board.wait().unwrap();

        let run = run.succeeded();
        let allowed = f64::from(baud) / 10.0 / run.json()["bytes_per_step"].as_f64().unwrap();
        let rate = f64::from(steps) / run.seconds;
        bench.target(
            format!("`monitor`, ring of {n} on a virtual board at {baud} baud"),
            format!("{rate:.0} steps a second, {:.0}% of the line's limit", 100.0 * rate / allowed),
            "at least 50%",
            rate >= allowed / 2.0,
        );
    }
}
