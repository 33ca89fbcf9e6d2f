use super::*;

fn assert_flip_flops(name: &str, cells: usize, style: Style, expected: usize) {
    let options = Options { name: Some("top".into()), style, arbiter: false };
    let text = Ring::new(name, cells, None).unwrap().verilog(&options).unwrap();
    let script =
        format!("read_verilog ring.v; synth_ice40; select -assert-count {expected} t:SB_DFF*");
    let result = Desk::with([("ring.v", text)]).yosys(&script);
    result.unwrap_or_else(|text| panic!("{name} at {cells}: {text}"));
}

#[test]
fn three_bit_has_exactly_three_flip_flops_a_cell() {
    for (cells, style) in itertools::iproduct!([2, 33], Style::ALL) {
        assert_flip_flops("three-bit", cells, style, 3 * cells);
    }
}

#[test]
fn synthesis_keeps_every_ring_s_registers_as_they_are() {
    let expected = [
        ("one-bit", 5),
        ("one-bit-t-only", 5),
        ("two-bit", 10),
        ("dijkstra-k", 15),
        ("dijkstra-3", 10),
        ("dijkstra-4", 8),
        ("five-state", 15),
        ("multi-clock", 40),
    ];
    for (name, flip_flops) in expected {
        assert_flip_flops(name, 5, Style::Chain, flip_flops);
    }
}
