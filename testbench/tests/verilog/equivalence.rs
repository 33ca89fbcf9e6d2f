//! Yosys proves each derived form equal to the chain: from equal states, whatever they are, the
//! outputs and the next states are equal, and so are the states at power-on.

use itertools::Itertools;
use ringsmith_sim::ring::Additions;

use super::*;

const CELLS: usize = 5;

/// One design of a pair.
struct Side {
    text: String,
    top: String,
    style: Style,
    /// Connections other than the input and the output.
    ties: String,
}

fn side(ring: &Ring, options: &Options) -> Side {
    let clock = if ring.has_own_clocks() { format!("{{{CELLS}{{clk}}}}") } else { "clk".into() };
    Side {
        text: ring.verilog(options).unwrap(),
        top: ring.top_name(options),
        style: options.style,
        ties: format!(".clk({clock})"),
    }
}

fn wrapped(ring: &Ring, arbiter: bool) -> Ring {
    Ring::of(&ring.model().clone().with(Additions { arbiter, ..Additions::default() }).unwrap())
}

fn prove_equal(ring: &Ring, arbiter: bool, sides: [&Side; 2]) -> Result<String, String> {
    let ring = wrapped(ring, arbiter);
    let (input, output) = (ring.model().input_name(), ring.model().output_name());
    let bits =
        ring.model().fields().iter().flat_map(|field| {
            itertools::iproduct!(0..CELLS, 0..field.bits).map(move |at| (field, at))
        });
    let bits = bits.collect_vec();
    let (mut instances, mut probes) = (String::new(), String::new());
    for (side, name) in sides.into_iter().zip(["a", "b"]) {
        instances += &format!(
            "wire [{CELLS}-1:0] {name}_out; wire [{}:0] {name}_state;
             {} {name} ({}, .{input}(in), .{output}({name}_out));\n",
            bits.len() - 1,
            side.top,
            side.ties
        );
        for (index, (field, (cell, bit))) in bits.iter().enumerate() {
            let register = match (side.style, field.bits) {
                (Style::Chain, _) => format!("cells[{cell}].{}[{bit}]", field.register),
                (Style::Vector, 1) => format!("{}[{cell}]", field.register),
                (Style::Vector, _) => format!("{}{bit}[{cell}]", field.register),
            };
            probes += &format!("connect -nounset -set {name}_state[{index}] {name}.{register}; ");
        }
    }
    let miter = format!(
        "module miter (input clk, input [{CELLS}-1:0] in, output same);
           {instances} assign same = a_state == b_state && a_out == b_out;
         endmodule"
    );
    let script = format!(
        "read_verilog a.v b.v miter.v; hierarchy -top miter; proc; flatten; cd miter; {probes} cd ..
         sat -verify -seq 1 -prove same 1 miter
         setattr -unset init
         sat -verify -seq 2 -set-at 1 a_state b_state -prove same 1 miter"
    );
    let files =
        [("a.v", sides[0].text.clone()), ("b.v", sides[1].text.clone()), ("miter.v", miter)];
    Desk::with(files).yosys(&script.lines().join(";"))
}

fn chains() -> impl Iterator<Item = (Ring, Options)> {
    every_form(CELLS).into_iter().filter(|(_, options)| options.style == Style::Chain)
}

fn vector(ring: &Ring, arbiter: bool) -> Side {
    side(ring, &Options { name: None, style: Style::Vector, arbiter })
}

fn instrumented(ring: &Ring, arbiter: bool, flip: u32) -> Side {
    Side {
        text: wrapped(ring, arbiter).instrumented("probed").unwrap().verilog(),
        top: "probed".into(),
        style: Style::Vector,
        ties: format!(".clk(clk), .tick({{{CELLS}{{1'b1}}}}), .flip(64'd{flip})"),
    }
}

#[test]
fn the_vector_style_equals_the_chain() {
    for (ring, options) in chains().filter(|(ring, _)| !ring.has_own_clocks()) {
        let sides = [&side(&ring, &options), &vector(&ring, options.arbiter)];
        prove_equal(&ring, options.arbiter, sides)
            .unwrap_or_else(|why| panic!("{options:?}: {why}"));
    }
}

#[test]
fn the_instrumented_ring_equals_the_bare_one_while_left_alone() {
    for (ring, options) in chains() {
        let sides = [&side(&ring, &options), &instrumented(&ring, options.arbiter, 0)];
        prove_equal(&ring, options.arbiter, sides)
            .unwrap_or_else(|why| panic!("{options:?}: {why}"));
    }
}

#[test]
fn the_proof_fails_for_designs_that_differ() {
    let (ring, options) = chains().next().unwrap();
    let mut faulty = vector(&ring, false);
    faulty.text = faulty.text.replace("ready & ~x & ~z", "ready & ~z");
    for other in [faulty, instrumented(&ring, false, 1 << 14)] {
        let why = prove_equal(&ring, false, [&side(&ring, &options), &other]).unwrap_err();
        assert!(why.contains("proof did fail"), "{why}");
    }
}
