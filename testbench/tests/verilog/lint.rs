use itertools::Itertools;

use super::*;

fn lint(desk: &Desk, arguments: &[&str]) {
    let arguments = [&["--lint-only", "-Wall"], arguments].concat();
    desk.run(Tool::Verilator.path().unwrap(), &arguments).unwrap_or_else(|text| panic!("{text}"));
}

#[test]
fn every_form_passes_every_warning() {
    for (ring, options) in [2, 5].into_iter().flat_map(every_form) {
        lint(&Desk::with([("ring.v", ring.verilog(&options).unwrap())]), &["ring.v"]);
    }
}

#[test]
fn a_ring_of_4096_passes_too() {
    for style in Style::ALL {
        let options = Options { style, ..Options::default() };
        let text = Ring::new("three-bit", 4096, None).unwrap().verilog(&options).unwrap();
        lint(&Desk::with([("ring.v", text)]), &["ring.v"]);
    }
}

#[test]
fn two_rings_live_beside_other_files_in_any_order() {
    const USER: &str = "module user (input wire clk, output wire [3:0] a, output wire [5:0] b);
        north u_north (.clk(clk), .go(4'hf), .token(a));
        south u_south (.clk(clk), .go(6'h3f), .token(b));
        endmodule\n";
    let ring = |name: &str, cells| {
        let options = Options { name: Some(name.into()), ..Options::default() };
        Ring::new("three-bit", cells, None).unwrap().verilog(&options).unwrap()
    };
    for timescale in ["", "`timescale 1ns/1ps\n"] {
        let user = format!("{timescale}{USER}");
        let files =
            [("north.v", ring("north", 4)), ("south.v", ring("south", 6)), ("user.v", user)];
        let desk = Desk::with(files);
        for order in ["north.v", "south.v", "user.v"].into_iter().permutations(3) {
            lint(&desk, &order);
            desk.run("iverilog", &[&["-g2005"], &order[..]].concat()).unwrap();
        }
    }
}

#[test]
fn icarus_sees_no_unknown_bit() {
    for (ring, options) in every_form(5) {
        let clock = if ring.has_own_clocks() { "{5{clk}}" } else { "clk" };
        let bench = format!(
            "module bench;
               reg clk = 0; reg [4:0] in = 0; wire [4:0] out; integer known = 0;
               {} dut ({clock}, in, out);
               initial begin
                 repeat (200) begin
                   #1 if (^out !== 1'bx) known = known + 1;
                   clk = 1; #1 clk = 0; in = $random;
                 end
                 $display(\"%0d\", known);
               end
             endmodule",
            ring.top_name(&options)
        );
        let desk = Desk::with([("ring.v", ring.verilog(&options).unwrap()), ("bench.v", bench)]);
        assert_eq!(desk.run("iverilog", &["-g2005", "-Wall", "ring.v", "bench.v"]), Ok("".into()));
        assert_eq!(desk.run("vvp", &["a.out"]), Ok("200\n".into()), "{options:?}");
    }
}
