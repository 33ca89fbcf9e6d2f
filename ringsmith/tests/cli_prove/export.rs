use crate::plant;
use crate::support::{Folder, Run};

/// Exports a block called `block` into the folder itself.
fn exported(design: &str) -> (Folder, serde_json::Value) {
    let folder = Folder::new();
    let summary = folder.json(&format!("export {design} --name block -o ."), 0);
    (folder, summary)
}

/// Runs a shell command in the folder, and returns whether it succeeded with all that it printed.
fn shell(folder: &Folder, command: &str) -> (bool, String) {
    let run = Run::of(folder.tool("sh").args(["-c", command]));
    (run.status == Some(0), run.stdout + &run.stderr)
}

#[track_caller]
fn passes(folder: &Folder, command: &str, sign: &str) {
    let (succeeded, output) = shell(folder, command);
    assert!(succeeded && output.contains(sign), "`{command}` should print `{sign}`:\n{output}");
}

#[track_caller]
fn fails(folder: &Folder, command: &str, sign: &str) {
    let (succeeded, output) = shell(folder, command);
    assert!(
        !succeeded && output.contains(sign),
        "`{command}` should fail with `{sign}`:\n{output}"
    );
}

/// The commands in the datasheet that start with `tool`.
fn documented(folder: &Folder, tool: &str) -> Vec<String> {
    let datasheet = folder.read("datasheet.md");
    datasheet.lines().filter(|line| line.starts_with(tool)).map(str::to_owned).collect()
}

fn formal(script: &str) -> String {
    format!("cd formal && yosys -q {script}.ys || {{ cat abc.log; false; }}")
}

fn figure<'a>(summary: &'a serde_json::Value, name: &str) -> &'a serde_json::Value {
    summary["figures"].as_array().unwrap().iter().find(|figure| figure["name"] == name).unwrap()
}

#[test]
fn every_kind_of_block_passes_its_testbench_and_its_properties() {
    let designs = [
        ("three-bit -n 4", 5),
        ("three-bit -n 4 --arbiter", 5),
        ("dijkstra-4 -n 4 --style vector", 5),
        ("dijkstra-3 -n 3 --style vector --arbiter", 4),
        ("dijkstra-k -n 3", 5),
        ("two-bit -n 4", 3),
        ("multi-clock -n 2", 5),
    ];
    for (design, scripts) in designs {
        let (folder, _) = exported(design);
        passes(&folder, &documented(&folder, "iverilog")[0], "PASS");
        assert_eq!(documented(&folder, "yosys").len(), scripts, "{design}");
        for command in documented(&folder, "yosys") {
            passes(&folder, &format!("cd formal && {command}"), "");
        }
    }
}

#[test]
fn a_rule_file_with_no_token_or_with_coins_is_exported_with_what_was_shown() {
    const COLOURING: &str = include_str!("../../../sim/rules/rings/colouring.ring");
    let unseen =
        COLOURING.replace("output colour = c", "").replace("legal all", "legal always all");
    for (rules, row) in [
        (COLOURING, "| stabilizes (go high) | no: "),
        (&unseen, "| worst recovery (one cell at a time) |"),
        (
            include_str!("../../../sim/rules/rings/herman.ring"),
            "with probability 1 (go high) | yes | proved |",
        ),
    ] {
        let folder = Folder::new();
        folder.write("mine.ring", rules);
        folder.json("export --rules mine.ring -n 3 --name block -o .", 0);
        assert!(folder.read("datasheet.md").contains(row), "{}", folder.read("datasheet.md"));
        passes(&folder, &documented(&folder, "iverilog")[0], "PASS");
        for command in documented(&folder, "yosys") {
            passes(&folder, &format!("cd formal && {command}"), "");
        }
    }
}

#[test]
fn the_testbench_fails_on_a_fault_and_without_its_vectors() {
    let (folder, _) = exported("three-bit -n 4");
    let icarus = &documented(&folder, "iverilog")[0];
    // Only a corrupted state has `ready` set under a T-token.
    plant(&folder, "block.v", "(t | ready)", "(t ^ ready)");
    fails(&folder, icarus, "state is");
    folder.write("block_vectors.hex", "");
    fails(&folder, icarus, "missing");
}

#[test]
fn the_properties_fail_on_faults_and_on_bounds_one_too_small() {
    for (design, suffix) in [("three-bit -n 4", " (go high)"), ("three-bit -n 4 --arbiter", "")] {
        let (folder, summary) = exported(design);
        for (script, name) in [("wait", "worst wait"), ("convergence", "worst recovery")] {
            let bound = figure(&summary, &format!("{name}{suffix}"))["value"].as_f64().unwrap();
            let (old, new) = (format!("BOUND {bound}\n"), format!("BOUND {}\n", bound - 1.0));
            plant(&folder, &format!("formal/{script}.ys"), &old, &new);
            fails(&folder, &formal(script), "was asserted");
        }
        plant(&folder, "block.v", "t <= t ^ z;", "t <= t ^ z ^ (x & ready);");
        fails(&folder, &formal("closure"), "was asserted");
    }
    let (folder, summary) = exported("three-bit -n 4 --arbiter");
    let bound = figure(&summary, "most grants to others during a wait")["value"].as_f64().unwrap();
    plant(
        &folder,
        "formal/overtaking.ys",
        &format!("BOUND {bound}"),
        &format!("BOUND {}", bound - 1.0),
    );
    fails(&folder, &formal("overtaking"), "was asserted");
    plant(&folder, "block.v", " & (enabled | granted);", ";");
    fails(&folder, &formal("upset-safety"), "was asserted");
}

#[test]
fn each_property_fails_on_a_design_that_the_others_would_let_through() {
    const MOVES: &str = "moves = go & enabled;";
    const GRANT: &str = "req & token & (enabled | granted);";
    let fixed_priority = "|(granted & req) ? granted & req & -(granted & req) : req & -req;";
    for (design, cases) in [
        (
            "",
            &[
                ("control", MOVES, "moves = {4{|go}} & enabled;", "was asserted"),
                ("response", MOVES, "moves = go == 4'b0101 ? 4'd0 : go & enabled;", "was asserted"),
                ("closure", MOVES, "moves = &ready ? 4'bx : go & enabled;", "was asserted"),
                (
                    "closure",
                    MOVES,
                    "moves = go & enabled;\n  assign moves = 0;",
                    "conflicting drivers",
                ),
            ][..],
        ),
        (
            "--arbiter",
            &[
                ("overtaking", GRANT, fixed_priority, "was asserted"),
                (
                    "closure",
                    GRANT,
                    "token == 4'b0111 ? 4'd1 : req & token & (enabled | granted);",
                    "was asserted",
                ),
            ],
        ),
    ] {
        let (folder, _) = exported(&format!("three-bit -n 4 --style vector {design}"));
        let sound = folder.read("block.v");
        for (script, old, new, sign) in cases {
            folder.write("block.v", &sound);
            plant(&folder, "block.v", old, new);
            fails(&folder, &formal(script), sign);
        }
    }
}

#[test]
fn fusesoc_lints_the_block_and_runs_the_testbench_in_both_simulators() {
    let (folder, _) = exported("three-bit -n 4 --arbiter");
    // Verilator's makefiles refuse the space in the folder's own path.
    let build = tempfile::tempdir().unwrap();
    let fusesoc = |target: &str| {
        format!(
            "XDG_CACHE_HOME='{0}' fusesoc --cores-root . \
             run --build-root '{0}' --target {target} ringsmith:rings:block",
            build.path().display()
        )
    };
    passes(&folder, &fusesoc("lint"), "");
    for target in ["sim", "sim_verilator"] {
        passes(&folder, &fusesoc(target), "PASS");
    }
    plant(&folder, "block.v", " & (enabled | granted);", " & enabled;");
    for target in ["sim", "sim_verilator"] {
        fails(&folder, &fusesoc(target), "grant is");
    }
}

#[test]
fn each_figure_says_what_backs_it() {
    let (folder, summary) = exported("three-bit -n 4");
    let recovery = figure(&summary, "worst recovery (any go)");
    assert_eq!((&recovery["value"], &recovery["evidence"]), (&12.0.into(), &"proved".into()));
    assert!(
        folder.read("datasheet.md").contains("| worst recovery (go high) | 5 clocks | proved |")
    );
    assert_eq!(figure(&summary, "the Verilog follows the rule")["evidence"], "proved");
    assert!(summary["assumptions"].to_string().contains("silicon"));
    assert_eq!(figure(&summary, "flip-flops on the HX8K")["value"], 12.0);
    assert!(figure(&summary, "Fmax on the HX8K")["value"].as_f64().unwrap() > 100.0);

    let (folder, summary) = exported("three-bit -n 32 --timeout 1");
    let recovery = figure(&summary, "worst recovery (go high)");
    assert_eq!((&recovery["evidence"], &recovery["upper_bound"]), (&"proved".into(), &true.into()));
    assert!(folder.read("datasheet.md").contains("| at most 94 clocks (upper bound: 3N - 2, "));
    assert!(!folder.read("datasheet.md").contains("not established"));
    assert!(folder.read("datasheet.md").contains("Whatever its flip-flops hold, it returns"));
    assert!(!folder.path("formal/convergence.ys").exists());

    let (folder, summary) = exported("five-state -n 128 --timeout 1");
    assert!(folder.read("datasheet.md").contains("**That is not proved at this size.**"));
    assert!(summary["assumptions"].to_string().contains("not proved to stabilize"));
    assert_eq!(figure(&summary, "worst recovery (go high)")["evidence"], "sampled");
    assert_eq!(figure(&summary, "worst wait (any go)")["evidence"], "not established");

    let (_, summary) = exported("two-bit -n 4");
    assert!(figure(&summary, "stabilizes (any go)")["text"].as_str().unwrap().starts_with("no"));
}

#[test]
fn nothing_is_written_for_a_ring_that_fails_or_a_job_that_cannot_run() {
    let folder = Folder::new();
    folder.write("file", "as it was");
    assert_eq!(folder.json("export one-bit -n 4 -o out", 1)["verdict"], "refuted");
    folder.write("still.ring", "var x : bool\nrule set: first && !x -> x := true\nlegal all(x)");
    folder.refuses("export --rules still.ring -n 257 -o out", "neither proved to stabilize");
    folder.refuses("export stages -o out", "token rings");
    folder.refuses("export three-bit -n 1025 -o out", "at most 1024");
    folder.refuses("export dijkstra-k -n 5 --states 4 -o out", "K >= N");
    folder.refuses("export three-bit -o file/out", "not a folder");
    assert!(!folder.path("out").exists());
    assert_eq!(folder.read("file"), "as it was");
}
