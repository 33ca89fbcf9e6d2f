//! Every verb at a small and a large size, with an empty cache and then with a full one.

use crate::harness::Bench;

const COMMANDS: &[&str] = &[
    "list",
    "doctor",
    "gen three-bit -n 5",
    "gen dijkstra-k -n 60000 --style vector",
    "gen min-max-plus -n 900",
    "sim five-state -n 5 --init random",
    "sim five-state -n 5000 --init random --steps 1e6",
    "sim alternate -n 5",
    "sim alternate -n 50000",
    "check dijkstra-3 -n 5 --scheduler distributed",
    "check dijkstra-3 -n 12 --scheduler distributed",
    "check uni-stages -n 3",
    "check uni-stages -n 8",
    "compare -n 5,500",
    "cosim dijkstra-4 -n 5",
    "cosim dijkstra-4 -n 700 --steps 1e5",
    "cosim dijkstra-4 -n 50 --level gates",
    "cosim dijkstra-4 -n 5 --level bitstream --board icestick --steps 1000",
    "cosim min-max -n 5",
    "cosim min-max -n 150",
    "campaign two-bit -n 5",
    "campaign five-state -n 700 --scenarios 10000",
    "campaign min-max -n 5 --scenarios 500",
    "invent --rules question.ring --param M=3 -n 2..4 --scheduler central",
    "invent --rules question.ring --param M=5 -n 2..8 --scheduler central",
    "equiv five-state -n 5",
    "equiv five-state -n 700",
    "upsets --rtl uart_rx.v --top uart_rx --param CLOCKS_PER_BIT=9",
    "upsets --rtl uart_rx.v --top uart_rx --param CLOCKS_PER_BIT=1250",
    "prove dijkstra-3 -n 5",
    "prove dijkstra-3 -n 20",
    "export five-state -n 3 -o block",
    "export three-bit -n 11 --arbiter -o arbiter",
    "build two-bit -n 5 --board icestick -o board",
    "build three-bit -n 150 --board hx8k-breakout -o board",
    "build le-lann -n 3 --board icestick -o board",
    "build le-lann -n 13 --board icebreaker -o board",
];

pub fn run(bench: &Bench) {
    bench.write("question.ring", crate::invent::FEWEST_STATES);
    bench.write("uart_rx.v", include_str!("../../examples/verilog/uart_rx.v"));
    for command in COMMANDS {
        bench.empty_cache();
        let (cold, warm) = (bench.once(command), bench.once(command));
        let (cold, warm, megabytes) = (cold.seconds, warm.seconds, warm.megabytes);
        bench.figure(
            format!("`{command}`"),
            format!("{cold:.3} s cold; {warm:.3} s and {megabytes:.0} MB warm"),
        );
    }
}
