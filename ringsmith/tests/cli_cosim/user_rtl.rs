//! The user's own Verilog.

use crate::support::Folder;
use crate::{PLAIN_RING, STATE_PATH, with_ring};

#[test]
fn a_plain_ring_passes_despite_lint_warnings_and_its_own_printing() {
    let noisy = "reg ready; wire [3:0] unused = ready; initial $display(\"hello\");";
    let folder = with_ring("reg ready;", noisy);
    let run = "--init random --scheduler distributed --fault 9:4.ready";
    let verdict = folder.json(&format!("{PLAIN_RING} {STATE_PATH} {run}"), 0);
    assert_eq!((&verdict["steps"], &verdict["compared"]), (&10_000.into(), &"state".into()));
}

#[test]
fn without_a_state_path_only_ports_are_compared_from_power_on() {
    let folder = with_ring("", "");
    assert!(folder.run(PLAIN_RING).exits(0).stdout.contains("only the ports"));
    folder.refuses(&format!("{PLAIN_RING} --init random"), "--state-path");
    folder.refuses(&format!("{PLAIN_RING} --fault 1:1.t"), "--state-path");
}

#[test]
fn wrong_ports_and_paths_are_named() {
    let folder = with_ring("", "");
    for (arguments, cause) in [
        ("--arbiter", "needs `input clk, input [4:0] req, output [4:0] grant`"),
        ("--param N=6", "has `input clk, input [5:0] go"),
        ("--param M=6", "not found in the design: M"),
        ("--state-path g[{i}].d.{field}", "`g[0].d.e`"),
        ("--state-path {field}[{i}]", "`ready[0]`"),
        ("--state-path g[{i}].d.{field} --level gates", "`g[0].d.e`"),
        ("--state-path g[{i}].c.e", "more than one field"),
        ("--state-path g[0].c.{field}", "is not a state path"),
        ("--style vector", "cannot be used with `--rtl`"),
        ("--rtl absent.v", "cannot read absent.v"),
        ("-I absent", "include folder absent"),
    ] {
        folder.refuses(&format!("{PLAIN_RING} {arguments}"), cause);
    }
    folder.refuses("cosim three-bit --rtl ring.v --top rung", "rung");
    folder.refuses(
        "cosim one-bit -n 5 --rtl ring.v --top ring --state-path g[{i}].c.token",
        "not a flip-flop",
    );
}

#[test]
fn verilog_that_does_not_compile_or_ends_the_run_is_an_error() {
    with_ring("reg ready;", "reg ready").refuses(PLAIN_RING, "ring.v:13");
    with_ring("e <= ~e;", "e <= ~e; if (t) $finish;").refuses(PLAIN_RING, "ring.v:20: $finish");
}

#[test]
fn a_loop_that_never_ends_is_an_error_and_one_that_ends_is_not() {
    let with_loop = |stride: u32| {
        let counting =
            format!("begin k = 0; while (k != {{go, 4'd1}}) k = k + {stride}; seen <= k; end");
        let extra = format!("reg ready; reg [4:0] k, seen = 0; always @(posedge clk) {counting}");
        with_ring("reg ready;", &format!("{extra} always @(posedge clk) if (seen == 2) $stop;"))
    };
    with_loop(1).run(PLAIN_RING).exits(0);
    with_loop(2).refuses(PLAIN_RING, "a loop does not end");
}

#[test]
fn verilog_saved_as_utf_16_is_the_same_ring() {
    let folder = Folder::new();
    let windows = format!("\u{feff}{}", crate::RING_V.replace('\n', "\r\n"));
    folder.write("ring.v", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.run(PLAIN_RING).exits(0);
}

#[test]
fn an_arbiter_written_by_hand_passes_at_both_levels() {
    let folder = Folder::new();
    folder.write("arbiter.v", include_str!("../../examples/verilog/hand_arbiter.v"));
    let run = "cosim three-bit -n 11 --arbiter --rtl arbiter.v --top hand_arbiter \
               --state-path {field}[{i}] --init random --fault 500:10.granted";
    for level in ["rtl", "gates"] {
        folder.run(&format!("{run} --level {level}")).exits(0);
    }
}
