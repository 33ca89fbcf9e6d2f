//! Sampled upsets, beside a C++ harness that runs the twins under Verilator.

use std::fs;

use crate::harness::{Bench, median_of_three};

/// A block as an engineer would write it.
pub struct Block {
    pub top: &'static str,
    pub verilog: &'static str,
    /// `NAME=VALUE`.
    pub parameter: &'static str,
    /// Each register by its module, its path and its bits.
    registers: &'static [(&'static str, &'static str, usize)],
    /// The harness's view of the ports of a model `m`, whose random bits are `r`.
    ports: &'static str,
    /// The upsets of each flip-flop that take Ringsmith a few seconds.
    samples: u64,
}

pub const BLOCKS: [Block; 3] = [
    Block {
        top: "uart_rx",
        verilog: include_str!("../../examples/verilog/uart_rx.v"),
        parameter: "CLOCKS_PER_BIT=104",
        registers: &[
            ("uart_rx", "sync", 2),
            ("uart_rx", "state", 2),
            ("uart_rx", "timer", 7),
            ("uart_rx", "index", 3),
            ("uart_rx", "data", 8),
            ("uart_rx", "valid", 1),
        ],
        ports: "#define RESET(m, level) m.rst = level
                #define INPUTS(m, r) m.rx = r >> 20 & 1
                #define OUTPUTS(m) (m.data | m.valid << 8)",
        samples: 200_000,
    },
    Block {
        top: "round_robin",
        verilog: ringsmith_fpga::cost::load::ROUND_ROBIN,
        parameter: "N=16",
        registers: &[("guarded", "state.a", 32)],
        ports: "#define RESET(m, level)
                #define INPUTS(m, r) m.req = r >> 20
                #define OUTPUTS(m) m.grant",
        samples: 500_000,
    },
    Block {
        top: "fifo",
        verilog: include_str!("../../examples/verilog/fifo.v"),
        parameter: "WIDTH=8",
        registers: &[("fifo", "words", 128), ("fifo", "wr_ptr", 5), ("fifo", "rd_ptr", 5)],
        ports: "#define RESET(m, level) m.rst = level
                #define INPUTS(m, r) m.wr_en = r >> 20 & 1, m.rd_en = r >> 21 & 1, m.wr_data = r >> 24
                #define OUTPUTS(m) (m.rd_data | m.full << 8 | m.empty << 9)",
        samples: 50_000,
    },
];

/// The harness takes this many times fewer samples.
const HARNESS_SHARE: u64 = 32;
/// How far the two may differ in a share of the upsets. The harness's sample is small.
const TOLERANCE: f64 = 0.03;

pub fn run(bench: &Bench) {
    for block in &BLOCKS {
        let Block { top, parameter, samples, .. } = block;
        let [baseline, reached, apart] = harness(bench, block);
        let command = format!(
            "upsets --rtl {top}.v --top {top} --param {parameter} --json --jobs 1 --samples"
        );
        bench.attempt(&format!("{command} 512"));
        let sample = || bench.attempt(&format!("{command} {samples}"));
        let run = median_of_three(sample, |run| run.seconds);
        let json = run.json();
        let total = |count: &str| -> f64 {
            json["exposures"].as_array().unwrap().iter().map(|it| it[count].as_f64().unwrap()).sum()
        };
        let upsets = total("upsets");
        for (ours, theirs) in [(total("reached"), reached), (upsets - total("rejoined"), apart)] {
            assert!(
                (ours / upsets - theirs).abs() < TOLERANCE,
                "{top}: {ours} of {upsets}, not {theirs}"
            );
        }
        let rate = upsets / run.seconds;
        let measured = format!("{rate:.2e} upsets/s, {:.0}x the harness", rate / baseline);
        bench.target(
            format!("sampled upsets of `{top}`, one core"),
            measured,
            "30x",
            rate >= 30.0 * baseline,
        );
    }
}

pub fn of_election_nodes(bench: &Bench) {
    bench.once("gen stages -n 4 --name vote -o vote.v");
    let election = bench.attempt("upsets --rtl vote.v --top vote --tie id=0x07090205 --tie start=15 --window 2500 --horizon 3000 --json --jobs 1");
    let flip_flops = election.json()["flip_flops"].as_array().unwrap().len();
    let measured = format!("{flip_flops} flip-flops in {}", election.cost());
    bench.figure("sampled upsets of four election nodes, one core, cold", measured);
}

/// The upsets a second by the harness's own timer, the share that reached an output, and the share
/// that left the twins apart.
fn harness(bench: &Bench, block: &Block) -> [f64; 3] {
    let Block { top, verilog, parameter, registers, ports, samples } = block;
    let (mut public, mut each) = ("`verilator_config\n".to_owned(), String::new());
    for (module, path, bits) in *registers {
        let name = path.rsplit('.').next().unwrap();
        public += &format!("public_flat_rw -module \"{module}\" -var \"{name}\"\n");
        each += &format!(" each({top}__DOT__{}, {bits})", path.replace('.', "__DOT__"));
    }
    fs::create_dir_all(bench.path(top)).unwrap();
    for (name, text) in [
        (format!("{top}.v"), verilog.to_string()),
        (format!("{top}/block.h"), format!("{ports}\n#define REGISTERS(each){each}\n")),
        ("public.vlt".to_owned(), public),
        ("twins.cpp".to_owned(), include_str!("../baselines/twins.cpp").to_owned()),
    ] {
        bench.write(&name, &text);
    }
    let arguments = format!(
        "--cc --exe --build -O3 --x-assign fast --x-initial fast -Wno-fatal -G{parameter} --prefix Vblock \
         -MAKEFLAGS 'OPT_FAST=-O3 OPT_GLOBAL=-O3' --top-module {top} --Mdir {top} public.vlt {top}.v twins.cpp"
    );
    bench.tool("verilator", &arguments).succeeded();
    let measure = || {
        let run = bench.tool(&format!("./{top}/Vblock"), &(samples / HARNESS_SHARE).to_string());
        let numbers = run.succeeded().stdout;
        let mut numbers = numbers.split_whitespace().map(|number| number.parse::<f64>().unwrap());
        [(); 3].map(|()| numbers.next().unwrap())
    };
    median_of_three(measure, |[rate, ..]| *rate)
}
