//! The graph of gates, and the reading of Verilog into it.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_sim::ring::RingModel;
use ringsmith_testbench::gates::{Gate, GatesError, Graph, Obstacle, RingCircuit, Wire};
use ringsmith_testbench::tools::Verilog;

/// The truth tables of three inputs.
const INPUTS: [u8; 3] = [0xaa, 0xcc, 0xf0];

fn truth_table(graph: &Graph, wire: Wire) -> u8 {
    let plain = match graph.gates()[wire.gate()] {
        Gate::Low => 0,
        Gate::Input => INPUTS[wire.gate() - 1],
        Gate::And(a, b) => truth_table(graph, a) & truth_table(graph, b),
        Gate::Xor(a, b) => truth_table(graph, a) ^ truth_table(graph, b),
    };
    if wire.is_inverted() { !plain } else { plain }
}

#[test]
fn folding_and_sharing_keep_every_function() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..2000 {
        let mut graph = Graph::default();
        let mut known = vec![(Wire::LOW, 0)];
        known.extend(INPUTS.map(|table| (graph.input(), table)));
        for _ in 0..12 {
            let [(a, x), (b, y), (c, z)] = [(); 3].map(|()| *known.choose(&mut random).unwrap());
            let (wire, table) = match random.random_range(0..5) {
                0 => (!a, !x),
                1 => (graph.and(a, b), x & y),
                2 => (graph.record(|| a | b), x | y),
                3 => (graph.xor(a, b), x ^ y),
                _ => (graph.mux(a, b, c), x & y | !x & z),
            };
            assert_eq!(truth_table(&graph, wire), table);
            known.push((wire, table));
        }
    }
}

fn read(body: &str) -> Result<RingCircuit, GatesError> {
    let text =
        format!("module top(input clk, input [1:0] go, output [1:0] token); {body} endmodule");
    let ring = RingModel::new("one-bit", 2, None).unwrap();
    RingCircuit::read(&Verilog::generated("top", text), &ring, None)
}

#[test]
fn flip_flops_keep_their_names_and_power_on_values() {
    let body = "reg [4:5] r = 2'b10; always @(posedge clk) r <= go; assign token = r;";
    let circuit = read(body).unwrap();
    let mut found: Vec<_> = (circuit.hidden_names.iter().zip(&circuit.hidden))
        .map(|(name, flip_flop)| (name.as_str(), flip_flop.power_on, flip_flop.d))
        .collect();
    found.sort();
    assert_eq!(found, [("r[4]", true, circuit.input[1]), ("r[5]", false, circuit.input[0])]);
}

#[test]
fn what_is_not_gates_between_flip_flops_is_named() {
    let registered = |always: &str| format!("reg [1:0] r; {always} assign token = r;");
    for (body, expected) in [
        (registered("always @* if (go[0]) r = go;"), Obstacle::Latch),
        (registered("always @(negedge clk) r <= go;"), Obstacle::FallingEdge),
        (registered("always @(posedge go[0]) r <= ~r;"), Obstacle::DerivedClock),
        (
            registered("always @(posedge clk, posedge go[0]) if (go[0]) r <= 0; else r <= ~r;"),
            Obstacle::AsynchronousReset,
        ),
        ("assign token = go & {2{clk}};".to_owned(), Obstacle::ClockAsData),
        ("assign token = go & ~{token[0], token[1]};".to_owned(), Obstacle::CombinationalLoop),
        ("wire [1:0] w; assign token = go ^ w;".to_owned(), Obstacle::Undriven("`w`".to_owned())),
        (
            "assign token = ~go; assign token = go + 1;".to_owned(),
            Obstacle::SeveralDrivers("`token`".to_owned()),
        ),
    ] {
        match read(&body) {
            Err(GatesError::Obstacle(found)) => assert_eq!(found, expected, "{body}"),
            other => panic!("{body}: {other:?}"),
        }
    }
}
