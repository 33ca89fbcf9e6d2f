use serde_json::json;

use crate::support::Folder;

#[test]
fn the_witness_takes_exactly_the_worst_time() {
    let folder = Folder::new();
    let result =
        folder.json("check three-bit -n 5 --scheduler distributed --save-scenario worst.json", 0);
    assert_eq!(
        json!(["verdict", "worst_steps", "states"].map(|name| &result[name])),
        json!(["stabilizes", 20, 32768])
    );
    assert_eq!(folder.json("sim --scenario worst.json", 0)["stabilized_at"], 20);
    assert_eq!(
        folder.json("sim three-bit -n 5 --scheduler distributed --init worst", 0)["stabilized_at"],
        20
    );
}

#[test]
fn a_failing_ring_shows_its_loop_or_dead_end() {
    let folder = Folder::new();
    insta::assert_snapshot!(
        folder.run("check two-bit -n 3 --scheduler distributed").exits(1).stdout
    );
    assert_eq!(folder.json("check one-bit-t-only -n 3", 1)["verdict"], "deadlocks");
    let looped = folder.json("sim two-bit -n 4 --scheduler central --init worst --steps 5000", 0);
    assert!(looped["stabilized_at"].is_null());
}

#[test]
fn a_range_gives_a_table() {
    let folder = Folder::new();
    let csv = folder
        .run("check two-bit -n 3..4 --scheduler central --beside dijkstra-4 --csv --svg a.svg")
        .exits(1)
        .stdout;
    assert_eq!(
        csv.lines().collect::<Vec<_>>(),
        [
            "design,scheduler,n,states,verdict,worst_steps",
            "two-bit,central,3,64,stabilizes,3",
            "two-bit,central,4,256,diverges,",
            "dijkstra-4,central,3,16,stabilizes,2",
            "dijkstra-4,central,4,64,stabilizes,6",
        ]
    );
    let plot = folder.read("a.svg");
    assert!(
        plot.contains("dijkstra-4") && plot.contains("Not drawn: sizes that do not stabilize.")
    );
    assert_eq!(
        folder.json("check three-bit -n 2..4 --scheduler all", 0)["results"][5]["worst_steps"],
        12
    );
}

#[test]
fn what_cannot_be_searched_is_refused_with_its_size() {
    let folder = Folder::new();
    folder.refuses("check three-bit -n 2..64", "2^192 states");
    folder.refuses("check three-bit -n 18 --scheduler central", "ringsmith prove");
    folder.refuses("check three-bit --arbiter", "prove --arbiter");
    folder.refuses("check three-bit -n 2..3 --save-scenario a.json", "one size");
}
