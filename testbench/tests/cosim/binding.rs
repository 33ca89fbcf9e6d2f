//! The Verilator binding, on small designs whose behaviour is plain to see.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_testbench::tools::Verilog;
use ringsmith_testbench::verilator::{self, Clock, Cycle, Library, Options};

const DESIGN: &str = r#"
module store (input clk);
  reg [11:0] memory [4:7];
endmodule

module sample (
  input clk, input [1:0] ticks, input [1:0] trouble, input [2:0] address,
  input [6:0] a, input [12:0] b, input [30:0] c, input [50:0] d, input [159:0] e,
  output [261:0] joined, output reg [7:0] first, output reg [7:0] second, output [11:0] word,
  output loop
);
  store ram (clk);
  assign joined = {e, d, c, b, a};
  assign word = ram.memory[address];
  assign loop = trouble == 3 && !loop;
  always @(posedge ticks[0]) first <= first + 1;
  always @(posedge ticks[1]) second <= second + 1;
  always @(posedge clk) if (trouble == 1) $finish; else if (trouble == 2) $stop;
endmodule
"#;

fn library() -> Library {
    let options = Options::default().public("store", "memory");
    verilator::compile(&Verilog::generated("sample", DESIGN), &options).unwrap()
}

#[test]
fn a_bus_packs_signals_of_every_width_at_every_offset() {
    let mut model = library().instantiate().unwrap();
    let joined = model.port("joined").unwrap();
    let cycle = Cycle {
        clock: Clock::Every(model.bus([[model.port("clk").unwrap()]])),
        inputs: model.bus([["a", "b", "c", "d", "e"].map(|name| model.port(name).unwrap())]),
        outputs: model.bus([[joined]]),
        before_edge: None,
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let (mut input, mut output): ([u64; 5], _) = (random.random(), [0; 5]);
        model.run(&cycle, 1, &input, &mut output).unwrap();
        input[4] &= (1 << 6) - 1;
        assert_eq!(output, input);

        let (lowest, width) = (random.random_range(0..198), random.random_range(1..=64));
        let bits = (0..width).map(|k| (input[(lowest + k) / 64] >> ((lowest + k) % 64) & 1) << k);
        assert_eq!(model.get(joined.slice(lowest, width)), bits.sum::<u64>());
    }
}

#[test]
fn a_clock_that_only_rises_gives_what_one_that_falls_does() {
    let text = "module adder(input clk, input [7:0] step, output reg [7:0] sum);
                wire [7:0] next = sum + step;
                always @(posedge clk) sum <= next;
              endmodule";
    let library = verilator::compile(&Verilog::generated("adder", text), &Options::default());
    let mut model = library.unwrap().instantiate().unwrap();
    let bus = |name| model.bus([[model.port(name).unwrap()]]);
    let rising = model.rising_clock("clk").unwrap();
    assert!(matches!(rising, Clock::Rising { .. }), "this Verilator finds edges in a new way");
    let cycles = [rising.clone(), Clock::Every(bus("clk")), rising].map(|clock| Cycle {
        clock,
        inputs: bus("step"),
        outputs: bus("sum"),
        before_edge: None,
    });
    let sums = cycles.map(|cycle| {
        let mut sums = [0; 3];
        model.run(&cycle, 3, &[1, 1, 8], &mut sums).unwrap();
        model.settle().unwrap();
        sums
    });
    assert_eq!(sums, [[1, 2, 10], [11, 12, 20], [21, 22, 30]]);
}

#[test]
fn only_the_chosen_clocks_tick() {
    let mut model = library().instantiate().unwrap();
    let port = |name| [model.port(name).unwrap()];
    let cycle = Cycle {
        clock: Clock::Chosen(model.bus([port("ticks")])),
        inputs: model.bus([port("a")]),
        outputs: model.bus([port("first"), port("second")]),
        before_edge: Some(model.bus([port("first")])),
    };
    let mut counts = [0; 9];
    model.run(&cycle, 3, &[0, 0b01, 0, 0b11, 0, 0b10], &mut counts).unwrap();
    assert_eq!(counts, [1, 0, 0, 2, 1, 1, 2, 2, 2]);
}

#[test]
fn a_deposit_in_a_memory_reaches_the_logic_of_that_model_alone() {
    let library = library();
    let [mut model, other] = [(); 2].map(|()| library.instantiate().unwrap());
    let words = model.array("ram.memory").unwrap();
    assert_eq!(words[2], model.signal("ram.memory[6]").unwrap());
    assert!(model.signal("ram.memory[3]").is_err());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            model.set(words[2], 0xfabc);
            model.set(model.port("address").unwrap(), 6);
            model.settle().unwrap();
        });
    });
    assert_eq!(model.get(model.port("word").unwrap()), 0xabc);
    assert_eq!(other.get(words[2]), 0);
}

#[test]
fn verilog_that_ends_the_simulation_gives_an_error_and_spares_the_process() {
    for (trouble, cause) in [(1, "$finish"), (2, "$stop"), (3, "converge")] {
        let mut model = library().instantiate().unwrap();
        model.set(model.port("trouble").unwrap(), trouble);
        model.set(model.port("clk").unwrap(), 1);
        for _ in 0..2 {
            let error = model.settle().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
