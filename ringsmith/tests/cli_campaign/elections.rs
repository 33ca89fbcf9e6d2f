//! Elections.

use crate::shards::assert_shards_merge;
use crate::support::{Folder, Run};

/// Chang and Roberts, except that one ID is never passed on.
const FLAWED: &str = "#![oriented]
fn main(id: Word) -> ! {
    send(Right, id);
    loop {
        let other = receive(Left);
        if other == id {
            announce(id);
        } else if other < id && other != 13 {
            send(Right, other);
        }
    }
}";

#[test]
fn elections_pass_and_their_shards_merge() {
    let folder = Folder::new();
    let command = "campaign le-lann -n 4 --scenarios 10";
    let result = folder.json(command, 0);
    assert_eq!(result["scenarios"], 10);
    assert!(result["one_at_a_time"].is_null());
    // Every ID goes all the way round.
    assert_eq!(result["costs"]["messages"]["worst"], 16);
    assert_shards_merge(&folder, "campaign stages -n 5 --scenarios 12", 0);
}

#[test]
fn a_program_that_fails_for_a_few_ids_is_found_out() {
    let folder = Folder::new();
    folder.write("flawed.rs", FLAWED);
    folder.run("cosim --program flawed.rs").exits(0);
    let result = folder
        .json("campaign --program flawed.rs -n 8 --scenarios 150 --save-scenario found.json", 1);
    assert_eq!(result["failure"]["replay"]["ids"].as_array().unwrap().len(), 2);
    folder.run("cosim --scenario found.json").exits(1);
}

/// A protocol's assertions are part of its program, so every lane checks them in every scenario.
#[test]
fn an_assertion_that_first_fails_in_a_late_scenario_is_found() {
    let folder = Folder::new();
    folder.write(
        "rare.rs",
        FLAWED.replace(" && other != 13", "").replace("loop {", "assert!(id != 79); loop {"),
    );
    let command = "campaign --program rare.rs -n 2 --scenarios";
    folder.run(&format!("{command} 64")).exits(0);
    let failure = &folder.json(&format!("{command} 2000"), 1)["failure"];
    assert!(failure["description"].as_str().unwrap().contains("panics"), "{failure}");
}

/// Without Yosys a campaign runs under Verilator, and must come out the same to the clock.
#[test]
fn nodes_in_lanes_do_what_they_do_under_verilator() {
    let folder = Folder::new();
    folder.write("flawed.rs", FLAWED.replace("!= 13", "> 40"));
    for design in ["hirschberg-sinclair -n 5", "itai-rodeh -n 3", "--program flawed.rs -n 4"] {
        let command = format!("campaign {design} --scenarios 40 --json");
        let [mut wide, mut narrow] = ["yosys", "absent"].map(|yosys| {
            let run = Run::of(folder.command(&command).env("RINGSMITH_YOSYS", yosys));
            serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()
        });
        assert!(
            wide["one_at_a_time"].take().is_null() && narrow["one_at_a_time"].take().is_string()
        );
        assert_eq!(wide["scenarios"], 40);
        assert_eq!(wide, narrow, "{design}");
    }
    // One ring across two vectors, and a seat that is used again.
    assert_eq!(folder.json("campaign min-max -n 520 --scenarios 2 --jobs 1", 0)["mismatches"], 0);
}
