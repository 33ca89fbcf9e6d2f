//! Exact upsets against a plain search, and on blocks whose answers can be worked out.

mod search;

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_testbench::gates::{Block, Roles};
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::tools::Verilog;
use ringsmith_testbench::upsets::{Outcome, Report, Start, analyse};

fn analysed(text: &str) -> (Block, Report) {
    let roles = Roles { guess_reset: true, ..Roles::default() };
    let block = Block::read(&Verilog::generated("top", text), &roles).unwrap();
    let report = analyse(&block, Start::Anywhere, Limits::default()).unwrap();
    (block, report)
}

#[test]
fn random_machines_agree_with_a_search_of_their_states() {
    let (mut random, mut kinds) = (Xoshiro256PlusPlus::seed_from_u64(1), BTreeSet::new());
    for _ in 0..40 {
        let machine = search::Machine::random(&mut random);
        let text = machine.verilog("top");
        let (block, report) = analysed(&text);
        assert_eq!(report.findings.len(), search::BITS);
        for finding in &report.findings {
            let bit = block.circuit.flip_flops[finding.flip_flop].index.unwrap() as usize;
            assert_eq!((finding.outcome, finding.masked), machine.upset(bit), "q[{bit}] of {text}");
            if finding.outcome == Outcome::LocksUp {
                let after_reset = finding.witness.as_ref().unwrap().trapped_at - 1;
                assert_eq!(after_reset, machine.clocks_to_lock_up(bit), "q[{bit}] of {text}");
            }
            kinds.insert((finding.outcome.name(), finding.masked));
        }
        assert_eq!(report.from_anywhere.unwrap().0, machine.outcome(0..16), "{text}");
    }
    assert_eq!(kinds.len(), 6, "{kinds:?}");
}

/// The outcome of one flip-flop, and whether it is masked.
fn of(name: &str, (block, report): &(Block, Report)) -> (Outcome, bool) {
    let is_it = |at: usize| block.circuit.flip_flops[at].name() == name;
    let finding = report.findings.iter().find(|finding| is_it(finding.flip_flop)).unwrap();
    (finding.outcome, finding.masked)
}

#[test]
fn an_upset_that_only_one_input_in_2_to_the_32_reveals_is_not_masked() {
    let result = analysed(
        "module top (input clk, input [31:0] key, output y);
           reg secret = 0; always @(posedge clk) secret <= 0;
           assign y = secret && key == 32'h2b5a9c71;
         endmodule",
    );
    assert_eq!(of("secret", &result), (Outcome::Recovers(1), false));
}

#[test]
fn an_undefined_next_state_may_be_the_worst_one() {
    let with_default = |value| {
        analysed(&format!(
            "module top (input clk, rst, output reg [1:0] q);
               always @(posedge clk) if (rst) q <= 0; else case (q) 0: q <= 1; 1: q <= 2; 2: q <= 0; default: q <= {value}; endcase
             endmodule"
        ))
    };
    assert_eq!(of("q[0]", &with_default("0")).0, Outcome::Recovers(1));
    assert_eq!(of("q[0]", &with_default("2'bx")).0, Outcome::LocksUp);
}

#[test]
fn normal_is_what_follows_a_long_reset() {
    // Only the third clock of a reset clears `c`.
    let result = analysed(
        "module top (input clk, rst, output reg c);
           reg a, b; always @(posedge clk) if (rst) {a, b, c} <= {1'b0, a, b};
           else if (a & b) c <= 1;
         endmodule",
    );
    assert_eq!(of("c", &result), (Outcome::LocksUp, false));
}

#[test]
fn a_fifo_with_a_count_of_its_own_locks_up_for_want_of_a_check_on_it() {
    let result = analysed(
        "module top (input clk, rst, push, pop, input [7:0] d, output reg [7:0] q, output full, empty);
           reg [7:0] m [0:7]; reg [2:0] w, r; reg [3:0] n;
           assign full = n[3], empty = n == 0;
           wire writes = push && !full, reads = pop && !empty;
           always @(posedge clk) begin
             if (writes) m[w] <= d;
             if (reads) q <= m[r];
             {w, r, n} <= rst ? 0 : {w + writes, r + reads, n + writes - reads};
           end
         endmodule",
    );
    assert_eq!(result.1.findings.len(), 82);
    assert_eq!(of("w[2]", &result), (Outcome::LocksUp, false));
    assert_eq!(of("n[3]", &result), (Outcome::Lingers, false));
}
