//! What `doctor` says of tools that are present, old, broken or missing.

use serde_json::Value;

use crate::script;
use crate::support::{Folder, Run};

#[test]
fn each_tools_state_is_told_with_its_remedy() {
    let folder = Folder::new();
    let old = script(&folder, "old", "echo Verilator 4.228 2022-10-01");
    let broken = script(&folder, "broken", "echo no such library; exit 1");
    let run = |arguments| {
        let mut command = folder.command(arguments);
        command.env("RINGSMITH_VERILATOR", &old).env("RINGSMITH_NEXTPNR", &broken);
        Run::of(command.env("RINGSMITH_ICEPROG", "/nowhere/iceprog"))
    };
    let report: Value = serde_json::from_str(&run("doctor --json").exits(0).stdout).unwrap();
    let tool = |name| {
        report["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()
    };
    for (name, status) in [
        ("yosys", "ok"),
        ("verilator", "too old"),
        ("nextpnr-ice40", "broken"),
        ("iceprog", "missing"),
    ] {
        assert_eq!(tool(name)["status"], status, "{name}");
    }
    assert!(tool("yosys")["version"].as_str().unwrap().contains('.'));

    let complaint = "verilator 4.228 is too old: install 5.006 or later";
    assert!(run("doctor").stdout.contains(complaint));
    assert!(run("cosim three-bit").exits(2).stderr.contains(complaint));
}
