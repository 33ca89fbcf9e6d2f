use std::process::Command;
use std::time::Duration;

use itertools::iproduct;
use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::ring::check::check;
use ringsmith_sim::ring::{Batch, CATALOGUE, Fault, RingModel, Run, Scenario, Scheduler};
use ringsmith_testbench::cosim::{Simulator, fast_run};
use ringsmith_testbench::equiv::compare;
use ringsmith_testbench::gates::Level;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Property, Question, Subject};
use ringsmith_testbench::tools::Tool;

use crate::random::File;
use crate::{model, seeds};

fn assert_follows_its_rules(ring: &RingModel, style: Style) {
    let options = Options { style, ..Options::default() };
    let (text, folder) = (Ring::of(ring).verilog(&options).unwrap(), tempfile::tempdir().unwrap());
    let context = format!("{}{text}", ring.algorithm().file.text());
    std::fs::write(folder.path().join("ring.v"), &text).unwrap();
    let lint = (Tool::Verilator.path().unwrap(), ["--lint-only", "-Wall"]);
    for (program, arguments) in [lint, (std::path::PathBuf::from("iverilog"), ["-g2005", "-Wall"])]
    {
        let run = Command::new(program)
            .args(arguments)
            .arg("ring.v")
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(
            run.status.success() && run.stderr.is_empty(),
            "{context}{}",
            String::from_utf8_lossy(&run.stderr)
        );
    }
    let hardware = Hardware::generated(ring, style, None).unwrap();
    let comparison = compare(&hardware, Level::Rtl, Duration::from_secs(600));
    let difference = comparison.unwrap_or_else(|error| panic!("{context}{error}")).difference;
    assert!(difference.is_none(), "{context}{difference:?}");
}

#[test]
fn random_verilog_lints_clean_and_is_equivalent() {
    for (seed, style) in iproduct!(seeds(16), Style::ALL) {
        let ring = model(&File::random(seed, 12, true), 2 + seed as usize % 3).unwrap();
        assert_follows_its_rules(&ring, style);
    }
}

#[test]
fn a_copy_of_each_built_in_file_compiles() {
    for builtin in CATALOGUE {
        let ring = model(&builtin.text, 5).unwrap();
        assert!(Ring::of(&ring).is_compiled());
        assert_follows_its_rules(&ring, Style::Chain);
        if let Ok(arbiter) = ring.with_arbiter() {
            assert_follows_its_rules(&arbiter, Style::Vector);
        }
    }
}

#[test]
fn a_cell_of_sixteen_flip_flops_and_256_rules_fits() {
    let rules: String = (0..256)
        .map(|k| {
            format!(
                "rule r{k}: left.a == {k} && a != {k} -> a := {k}, b := (b + {}) % 256\n",
                k % 7
            )
        })
        .collect();
    let ring = model(&format!("ring wide\nvar a, b : 0..255\n{rules}token enabled"), 3).unwrap();
    assert_eq!(ring.planes(), 16);
    assert_follows_its_rules(&ring, Style::Vector);
}

#[test]
fn verilator_agrees_and_sees_a_fault_in_a_wide_output() {
    let text = "var reg : -2..2  rule up: reg < left.reg -> reg := reg + 1
                output gap = reg - right.reg  output grant = first  legal all(!enabled)";
    let ring = model(&text, 5).unwrap();
    let hardware = Hardware::generated(&ring, Style::Vector, None).unwrap();
    Simulator::rtl(&hardware).unwrap().exercise(20, 50).unwrap();

    let swap = |text: String| text.replace("{bit3, bit2, bit1, bit0}", "{bit3, bit2, bit0, bit1}");
    let broken = Hardware::mutated(&ring, Style::Vector, None, swap).unwrap();
    let difference =
        compare(&broken, Level::Rtl, Duration::from_secs(600)).unwrap().difference.unwrap();
    let report = Simulator::rtl(&broken).unwrap().run(&difference.scenario).unwrap();
    assert_eq!(report.mismatch.unwrap().signal, "gap");
}

#[test]
fn a_compiled_run_takes_the_steps_of_an_interpreted_one() {
    let users = [(3, 5), (4, 130)].map(|(seed, n)| model(&File::random(seed, 12, true), n));
    let sizes = [("three-bit", 64), ("one-bit-t-only", 9), ("colouring", 20), ("multi-clock", 700)];
    let builtins = sizes.map(|(name, n)| RingModel::new(name, n, None));
    let arbiter = RingModel::new("dijkstra-4", 64, None).unwrap().with_arbiter();
    let rings = users.into_iter().chain(builtins).chain([arbiter]).map(Result::unwrap);
    for (ring, scheduler) in iproduct!(rings, Scheduler::ALL) {
        let scenario = Scenario {
            start: ring.random_state(1),
            scheduler,
            faults: [300, 301, 700].map(|step| Fault { step, cell: 1, plane: 0 }).into(),
            ..Scenario::new(ring, u64::MAX)
        };
        let runs = [Run::new(scenario.clone()), fast_run(scenario.clone())].map(Result::unwrap);
        assert!(format!("{:?}", runs[1]).contains("compiled: Some"));
        let [interpreted, compiled] = runs.map(|mut run| {
            let (mut batch, mut seen) = (Batch::default(), Vec::new());
            while batch.first_step < 1000 && run.next_batch(&mut batch, 290) {
                seen.push((batch.inputs.clone(), batch.frames.clone(), run.summary()));
            }
            seen
        });
        assert!(interpreted == compiled, "{}, {scheduler}", scenario.ring);
    }
}

#[test]
fn prove_agrees_with_check() {
    let mut stabilizing = 0;
    for seed in seeds(24) {
        let file = File::random(seed, 3, true);
        let ring = model(&file, 3).unwrap();
        let design =
            Subject::read(&Hardware::generated(&ring, Style::Chain, None).unwrap()).unwrap();
        for scheduler in Scheduler::ALL {
            let findings = design
                .prove(Question { scheduler, ..Question::default() }, Limits::default())
                .unwrap();
            let worst = check(&ring, scheduler).unwrap().verdict.worst_steps();
            assert_eq!(
                findings.bound(Property::Convergence),
                worst,
                "{file}{scheduler}: {findings:?}"
            );
            stabilizing += usize::from(worst > Some(0));
        }
    }
    assert!(stabilizing > 5, "{stabilizing}");
}
