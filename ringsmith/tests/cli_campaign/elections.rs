//! Elections, which run one at a time.

use crate::shards::assert_shards_merge;
use crate::support::Folder;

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
    assert!(result["one_at_a_time"].is_string());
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
