//! Runs, their verdicts and their waveforms.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use vcd::{Command, Value};

use crate::support::{Folder, Run};
use crate::{PLAIN_RING, STATE_PATH, wait_until, with_ring};

/// Each value that a cell's one-bit register takes in a waveform, which must parse to its end.
fn levels(vcd: &str, cell: usize, register: &str) -> Vec<bool> {
    let mut parser = vcd::Parser::new(vcd.as_bytes());
    let header = parser.parse_header().unwrap();
    let code = header.find_var(&["ring", &format!("cell{cell}"), register]).unwrap().code;
    let level = |command| match command {
        Command::ChangeScalar(changed, value) if changed == code => Some(value == Value::V1),
        _ => None,
    };
    parser.map(Result::unwrap).filter_map(level).collect()
}

#[test]
fn a_run_gives_the_models_results_and_waveform_at_both_levels() {
    let folder = Folder::new();
    let run =
        "three-bit -n 5 --init random --seed 7 --scheduler central --steps 300 --fault 40:3.t";
    let model = folder.json(&format!("sim {run} --vcd model.vcd --save-scenario run.json"), 0);
    for level in ["rtl", "gates"] {
        let hardware = folder
            .json(&format!("cosim --scenario run.json --level {level} --vcd hardware.vcd"), 0);
        for field in ["verdict", "steps", "seed", "holders", "stabilized_at"] {
            assert_eq!(hardware[field], model[field], "{field}");
        }
        assert_eq!(folder.read("hardware.vcd"), folder.read("model.vcd"));
    }
    assert!(levels(&folder.read("hardware.vcd"), 3, "t").len() > 10);
}

#[test]
fn a_mismatch_is_shown_traced_and_saved() {
    let folder =
        with_ring("if (token && (t || ready)) t <= ~t;", "if (token && (t || ready)) t <= 1;");
    let command = format!("{PLAIN_RING} {STATE_PATH}");
    insta::assert_snapshot!(folder.run(&format!("{command} --vcd ring.vcd")).exits(1).stdout);
    // The model's `t` fell in the last step, and the waveform must show that the RTL's did not.
    assert_eq!(levels(&folder.read("ring.vcd"), 0, "t"), [false, true]);

    let first = folder.json(&command, 1);
    let wanted = json!({"step": 30, "cell": 0, "signal": "t", "expected": 0, "actual": 1, "phase": "after_edge"});
    assert_eq!(first["mismatch"], wanted);
    let replay = folder.json(&format!("{command} --scenario {}", first["scenario"]), 1);
    assert_eq!(replay["mismatch"], first["mismatch"]);
    assert_eq!(folder.json(&format!("cosim --scenario {}", first["scenario"]), 0)["steps"], 31);

    // This file ends before the mismatch, so it is not the one to replay.
    folder.run("sim three-bit -n 5 --steps 9 --save-scenario short.json").exits(0);
    let longer = folder.json(&format!("{command} --scenario short.json --steps 99"), 1);
    assert_eq!(longer["scenario"], first["scenario"]);
}

#[test]
fn ctrl_c_leaves_a_complete_waveform() {
    let folder = Folder::new();
    let mut command = folder.command("cosim three-bit -n 5 --steps 1e15 --vcd ring.vcd");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| {
        let mut files = std::fs::read_dir(folder.path(".")).unwrap();
        files.any(|file| file.unwrap().metadata().unwrap().len() > 100_000)
    });
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    let run = Run::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(run.stdout, "");
    let vcd = folder.read("ring.vcd");
    assert!(vcd.ends_with('\n') && levels(&vcd, 4, "e").len() > 100);
}

#[test]
fn what_cannot_run_is_refused_and_leaves_outputs_alone() {
    let folder = Folder::new();
    folder.write("old.vcd", "old");
    for (arguments, cause) in [
        ("three-bit -n 4097", "at most 4096 cells"),
        ("multi-clock -n 2049", "at most 2048 cells"),
        ("three-bit -n 2049 --level gates", "at most 2048 cells"),
        ("three-bit --name module", "module"),
        ("multi-clock --style vector", "no vector style"),
        ("three-bit --fault 3:8.t", "cell"),
        ("three-bit --top ring", "--rtl"),
    ] {
        folder.refuses(&format!("cosim {arguments} --vcd old.vcd"), cause);
    }
    folder.refuses("cosim three-bit --vcd nowhere/ring.vcd", "nowhere/ring.vcd");
    let mut without_tools = folder.command("cosim three-bit --vcd old.vcd");
    let run = Run::of(without_tools.env("PATH", "").env_remove("RINGSMITH_VERILATOR")).exits(2);
    assert!(
        run.stderr.contains("apt-get install verilator")
            && run.stderr.contains("RINGSMITH_VERILATOR")
    );
    assert_eq!(folder.read("old.vcd"), "old");
}
