//! Sound Verilog, mutated at random: `equiv` and `prove` never pass what Icarus Verilog shows to be
//! wrong, in the source or in the synthesized netlist.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use regex::Regex;
use ringsmith_sim::ring::{CellSet, RingModel};
use ringsmith_testbench::equiv::{self, EquivError};
use ringsmith_testbench::gates::{GatesError, Level};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Question, Subject};
use ringsmith_testbench::tools::{Verilog, ice40};

const MUTANTS: usize = 120;
const FIELDS: [&str; 3] = ["e", "t", "ready"];
const ALL_GO: usize = 7;

const HEAD: &str = "
module pass_on (input [2:0] a, input [2:0] unused, output [2:0] y, z);
  assign y = a, z = a | unused;
endmodule
module ring (input clk, input [2:0] go, output [2:0] token);
  reg [2:0] e = 0, t = 0, ready = 0, partial;
  wire [2:0] enabled, moves, pass, hold, floating, passed, opened;
  pass_on open (.a(go), .y(passed), .z(opened));
  always @* (* full_case *) case (ready[1:0]) 0, 1, 2: partial = ready; endcase
";
const BODY: &str = "
  assign enabled = e ^ {e[1:0], ~e[2]};
  assign token = t ^ {t[1:0], ~t[2]};
  assign moves = go & enabled;
  assign pass = moves & token & (t | ready);
  assign hold = (moves & token & ~(t | ready)) | (~moves & ready);
  always @(posedge clk) begin e <= (e ^ moves); t <= (t ^ pass); ready <= (hold); end
";

/// `{}` is the signal that was there. The first few leave nothing undefined.
const DEFINED: usize = 7;
const REPLACEMENTS: [&str; 19] = [
    "(~{})",
    "({} & go)",
    "({} | e & t)",
    "({} & ~ready)",
    "({} | 3'b100)",
    "({e, t, ready} == 9'o527 ? 3'd0 : {})",
    "({} | {} & t)",
    "3'bx",
    "({} | 3'b0x0)",
    "({} & 3'b11z)",
    "(&ready ? 3'bx : {})",
    "(|go ? {} : 3'bx)",
    "(go[0] & ~|go ? 3'bx : {})",
    "({} | floating & ready)",
    "({} | floating & 3'b000)",
    "({} & (opened | ~go))",
    "({} | opened & ~go)",
    "({} | partial & ~ready)",
    "({} | {2'b0, t[e]} & ~t & {3{&e}})",
];

/// The text, and whether something in it is undefined.
fn mutant(random: &mut impl Rng) -> (String, bool) {
    let operand =
        Regex::new(r"[=&|^(~] ?\b(go|e|t|ready|enabled|moves|token|pass|hold)\b[ );]").unwrap();
    let operands = operand.captures_iter(BODY).map(|found| found.get(1).unwrap()).collect_vec();
    let (place, mut body) = (operands.choose(random).unwrap(), BODY.to_owned());
    let kind = random.random_range(0..REPLACEMENTS.len() + 2);
    match REPLACEMENTS.get(kind) {
        Some(replacement) => {
            body.replace_range(place.range(), &replacement.replace("{}", place.as_str()))
        }
        None => {
            body +=
                &format!("  assign {} = 3'd0;\n", ["moves", "pass", "hold"].choose(random).unwrap())
        }
    }
    (format!("{HEAD}{body}endmodule\n"), kind >= DEFINED)
}

/// For each state and `go`, the tokens and the next state, unless a bit of those is undefined.
type Table = Vec<Option<(usize, usize)>>;

/// `flip_flops` are those of the state, the highest first.
fn simulated(sources: &str, flip_flops: &[String]) -> Table {
    let state = format!("{{{}}}", flip_flops.iter().map(|name| format!("dut.{name}")).join(", "));
    let testbench = format!(
        "module all; reg clk = 0; reg [2:0] go, shown; wire [2:0] token; integer row;
           ring dut (.clk(clk), .go(go), .token(token));
           initial for (row = 0; row < 4096; row = row + 1) begin
             #1 {{{state}, go}} = row; #1 shown = token; clk = 1; #1 clk = 0; $display(\"%b %b\", shown, {state});
           end
         endmodule"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.v"), format!("{sources}\n{testbench}")).unwrap();
    let script = "iverilog -g2012 -s all -o all all.v && vvp all";
    let run = Command::new("sh").args(["-c", script]).current_dir(folder.path()).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let row = |line: &str| {
        line.split(' ').map(|bits| usize::from_str_radix(bits, 2).ok()).collect::<Option<Vec<_>>>()
    };
    let rows = String::from_utf8(run.stdout)
        .unwrap()
        .lines()
        .map(|line| row(line).map(|it| (it[0], it[1])))
        .collect_vec();
    assert_eq!(rows.len(), 4096);
    rows
}

/// The table of the netlist, if synthesis kept every flip-flop.
fn synthesized(verilog: &Verilog) -> Option<Table> {
    const CELLS: &str = "
        module SB_LUT4 (output O, input I0, I1, I2, I3); parameter [15:0] LUT_INIT = 0;
          wire [7:0] a = I3 ? LUT_INIT[15:8] : LUT_INIT[7:0]; wire [3:0] b = I2 ? a[7:4] : a[3:0];
          wire [1:0] c = I1 ? b[3:2] : b[1:0]; assign O = I0 ? c[1] : c[0];
        endmodule
        module SB_DFF (output reg Q, input C, D); always @(posedge C) Q <= D; endmodule
        module SB_DFFSR (output reg Q, input C, R, D); always @(posedge C) Q <= D & ~R; endmodule
        module SB_DFFSS (output reg Q, input C, S, D); always @(posedge C) Q <= D | S; endmodule";
    let netlist = ice40::synthesize(verilog).unwrap();
    let module = netlist.module().unwrap();
    let bits = FIELDS
        .iter()
        .rev()
        .map(|field| Some(module.look_up(field)?.0.iter().rev()))
        .collect::<Option<Vec<_>>>()?;
    let driver = |&bit| {
        module
            .cells
            .iter()
            .find(|(_, cell)| cell.pin("Q") == bit)
            .map(|(name, _)| format!("{name}.Q"))
    };
    let flip_flops = bits.into_iter().flatten().map(driver).collect::<Option<Vec<_>>>()?;
    Some(simulated(&(netlist.gates().unwrap() + CELLS), &flip_flops))
}

fn modelled(ring: &RingModel) -> Table {
    let number = |bits: &mut dyn DoubleEndedIterator<Item = bool>| {
        bits.rfold(0, |number, bit| 2 * number + usize::from(bit))
    };
    let row = |row: usize| {
        let state = ring.state_from_fn(|cell, plane| row >> (3 + 3 * plane + cell) & 1 == 1);
        let clock = ring.step(&state, &CellSet::from_fn(3, |cell| row >> cell & 1 == 1).into());
        let next = number(&mut (0..9).map(|at| clock.next[at % 3 * 3 + at / 3]));
        Some((number(&mut clock.output.into_iter()), next))
    };
    (0..4096).map(row).collect()
}

/// Whether, with `go` high, every state comes to have one token for good, which visits every cell.
fn stabilizes(table: &Table) -> bool {
    (0..512).all(|mut state| {
        let (mut was_legal, mut visited) = (false, 0);
        for step in 0..200 {
            let Some((tokens, next)) = table[8 * state + ALL_GO] else { return false };
            if was_legal && !tokens.is_power_of_two() {
                return false;
            }
            (was_legal, state) = (tokens.is_power_of_two(), next);
            visited |= if step >= 100 { tokens } else { 0 };
        }
        was_legal && visited == ALL_GO
    })
}

#[test]
fn no_mutant_passes_that_a_simulator_shows_to_be_wrong() {
    let ring = RingModel::new("three-bit", 3, None).unwrap();
    let (model, mut random) = (modelled(&ring), Xoshiro256PlusPlus::seed_from_u64(1));
    let registers = FIELDS.iter().rev().map(|field| field.to_string()).collect_vec();
    let mut tally = BTreeMap::<_, usize>::new();
    for (text, has_undefined) in (0..MUTANTS).map(|_| mutant(&mut random)).unique() {
        let verilog = Verilog::generated("ring", &text);
        let hardware = Hardware::new(&ring, verilog.clone(), Some("{field}[{i}]".parse().unwrap()));
        let is_equivalent = match equiv::compare(&hardware, Level::Rtl, Duration::from_secs(600)) {
            Ok(comparison) => comparison.difference.is_none(),
            Err(EquivError::Gates(refusal)) => {
                let is_fair = matches!(refusal, GatesError::Undefined(_)) && has_undefined;
                assert!(is_fair || refusal.to_string().contains("loop"), "{refusal}: {text}");
                assert!(Subject::read(&hardware).is_err(), "{text}");
                *tally.entry("refused").or_default() += 1;
                continue;
            }
            Err(error) => panic!("{error}: {text}"),
        };
        let findings =
            Subject::read(&hardware).unwrap().prove(Question::default(), Limits::default());
        let is_proved = findings.unwrap().refutation().is_none();

        let netlist = (has_undefined && is_proved).then(|| synthesized(&verilog).expect(&text));
        for table in [simulated(&text, &registers)].into_iter().chain(netlist) {
            assert_eq!(is_equivalent, table == model, "{text}");
            assert_eq!(is_proved, stabilizes(&table), "{text}");
        }
        let kind = match (is_equivalent, is_proved) {
            (true, _) if has_undefined => "harmless",
            (true, _) => "equivalent",
            (false, true) => "another rule",
            (false, false) => "refuted",
        };
        *tally.entry(kind).or_default() += 1;
    }
    assert_eq!(tally.len(), 5, "{tally:?}");
}
