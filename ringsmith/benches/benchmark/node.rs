//! Election nodes in hardware: how many fit, how fast they close, and how fast they co-simulate.

use itertools::Itertools;
use ringsmith_hdl::election::PROGRAM_WORDS;
use ringsmith_protocol::Builtin;

use crate::harness::{Bench, Timing};

pub fn run(bench: &Bench) {
    placement(bench);
    every_protocol(bench);
    cosimulation(bench);
}

fn build(bench: &Bench, design: &str, nodes: usize, board: &str) -> Timing {
    bench.attempt(&format!("build {design} -n {nodes} --board {board} --no-monitor -o out --json"))
}

fn placement(bench: &Bench) {
    for (board, nodes) in [("hx8k-breakout", 32), ("icestick", 4)] {
        let run = build(bench, "stages", nodes, board);
        let built = run.status == Some(0);
        let measured = if built {
            let (cells, fmax) = (&run.json()["logic_cells"], fmax(&run));
            format!("{cells} logic cells, {fmax:.0} MHz, built in {:.0} s", run.seconds)
        } else {
            run.stderr.trim().to_owned()
        };
        bench.target(
            format!("{nodes} nodes of `stages`, {board}"),
            measured,
            "placed and routed",
            built,
        );
    }
}

fn fmax(build: &Timing) -> f64 {
    build.json()["fmax_mhz"].as_f64().expect("a build reports its Fmax")
}

fn every_protocol(bench: &Bench) {
    let names = Builtin::ALL.map(Builtin::name);
    let words = |name| bench.once(&format!("gen {name} --listing --json")).json()["words"].as_u64();
    let (words, largest) = names.iter().map(|name| (words(name).unwrap(), name)).max().unwrap();
    bench.target(
        "the largest protocol",
        format!("{words} words (`{largest}`)"),
        &format!("at most {PROGRAM_WORDS}, in one block RAM"),
        words as usize <= PROGRAM_WORDS,
    );

    let closes_at = |name| fmax(&build(bench, name, 3, "hx8k-breakout").succeeded());
    let (least, most) = names.into_iter().map(closes_at).minmax().into_option().unwrap();
    let measured = format!("{least:.0} to {most:.0} MHz");
    bench.target("Fmax of every protocol, 3 nodes, HX8K", measured, "48 MHz", least >= 48.0);
}

fn cosimulation(bench: &Bench) {
    let builds = || bench.tool("find", "cache -name model.so").succeeded().stdout.lines().count();
    bench.empty_cache();
    let cold = bench.once("cosim stages --ids 5,2,9,7");
    bench.figure("first `cosim stages --ids 5,2,9,7`", format!("{:.1} s", cold.seconds));
    let before = builds();
    let other = bench.median("cosim min-max-plus --ids 8,200,3,41,6");
    bench.target(
        "`cosim` with other IDs, protocol and N",
        format!("{:.3} s, {} new builds", other.seconds, builds() - before),
        "no new build",
        before > 0 && builds() == before,
    );
    for (design, nodes) in [("stages", 100), ("hirschberg-sinclair", 256)] {
        let run = bench.once(&format!("cosim {design} -n {nodes} --json"));
        let node_clocks = run.json()["clocks"].as_f64().unwrap() * f64::from(nodes);
        let rate = node_clocks / run.seconds / 1e6;
        let measured = format!("{:.1} s, {rate:.0} million node-clocks a second", run.seconds);
        bench.figure(format!("`cosim {design} -n {nodes}`"), measured);
    }
}
