//! Sources, state paths, the cache and Yosys.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, SystemTime};

use ringsmith_sim::ring::{Field, StateBit};
use ringsmith_testbench::tools::cache::{self, Key};
use ringsmith_testbench::tools::yosys::{self, Module};
use ringsmith_testbench::tools::{BitRange, StatePath, Tool, ToolError, Verilog, Version};
use ringsmith_testbench::verilator::{self, Options};

fn awkward_folder() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("a b; \"c\" $d #").tempdir().unwrap()
}

fn read_by_yosys(design: &Verilog) -> Result<Module, ToolError> {
    let folder = yosys::run(design, "hierarchy -check; proc; flatten; write_json out.json")?;
    Module::read(&folder, "out.json", design.top())
}

#[test]
fn both_tools_follow_includes_macros_and_parameters_under_any_path() {
    let folder = awkward_folder();
    let (top, headers) = (folder.path().join("my top.v"), folder.path().join("head ers"));
    fs::create_dir(&headers).unwrap();
    let text = "\u{feff}`include \"outer.vh\"\r\n\
                module top #(parameter M = 1) (output [`INNER + `GIVEN + M - 1:0] wide);\r\n\
                assign wide = 0;\r\nendmodule\r\n";
    fs::write(&top, text).unwrap();
    fs::write(headers.join("outer.vh"), "`include \"inner one.vh\"\n").unwrap();
    for inner in [1, 2] {
        fs::write(headers.join("inner one.vh"), format!("`define INNER {inner}\n")).unwrap();
        let design =
            Verilog::read("top", &[&top], std::slice::from_ref(&headers), &["GIVEN=10".into()]);
        let design = design.unwrap().with_parameter("M", "5'h14").unwrap().with_size(8);
        assert_eq!(read_by_yosys(&design).unwrap().ports["wide"].bits.len(), 30 + inner);
        let model =
            verilator::compile(&design, &Options::default()).unwrap().instantiate().unwrap();
        assert_eq!(model.port("wide").unwrap().width(), 30 + inner);
    }
}

#[test]
fn an_offered_parameter_is_set_only_where_the_top_has_it() {
    let text = "module inner #(parameter B = 1) (output [B-1:0] o); assign o = 0; endmodule
                module top #(parameter A = 1) (output [A+1:0] wide);
                  localparam N = 2;
                  inner #(A + N) u (wide);
                endmodule";
    let design = Verilog::generated("top", text).offering("A", 5).offering("B", 3).with_size(8);
    assert_eq!(read_by_yosys(&design).unwrap().ports["wide"].bits.len(), 7);
    let build = verilator::build(&design, &Options::default()).unwrap();
    assert_eq!(build.library.instantiate().unwrap().port("wide").unwrap().width(), 7);
    assert_eq!(Vec::from_iter(build.assumptions), ["the parameter `A` of `top` was set to 5"]);
}

#[test]
fn a_nul_in_a_source_is_refused_with_its_line() {
    let folder = awkward_folder();
    let file = folder.path().join("top.v");
    fs::write(&file, "module top;\n// \0\nendmodule\n").unwrap();
    let error = Verilog::read("top", &[&file], &[], &[]).unwrap_err().to_string();
    assert!(error.contains("top.v:2: the Verilog has a NUL"), "{error}");
}

#[test]
fn errors_name_the_users_file_and_line() {
    let folder = awkward_folder();
    let path = folder.path().join("broken.v");
    fs::write(&path, "module top;\n  wire a\nendmodule\n").unwrap();
    let design = Verilog::read("top", &[&path], &[], &[]).unwrap();
    let errors = [
        read_by_yosys(&design).unwrap_err(),
        verilator::compile(&design, &Options::default()).unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        // Slang blames the line that lacks the `;`, and the other parsers the next one.
        let forms = [["broken.v:3", "syntax error"], ["broken.v:2", "expected ';'"]];
        assert!(forms.iter().any(|form| form.iter().all(|it| error.contains(it))), "{error}");
    }
}

#[test]
fn text_that_could_change_a_script_is_refused() {
    let no_files: [&Path; 0] = [];
    assert!(Verilog::read("top; shell", &no_files, &[], &[]).is_err());
    assert!(Verilog::read("top", &no_files, &[], &["A=1\n`include \"x\"".into()]).is_err());
    let design = || Verilog::generated("top", "");
    assert!(design().with_parameter("N", "1; shell").is_err());
    assert!(design().with_parameter("N M", "1").is_err());
}

#[test]
fn a_state_path_finds_a_bit_in_each_layout() {
    let declared = |name: &str| {
        let (left, right) = match name {
            "g[2].x" | "words.x[2]" => (1, 0),
            "packed.x" => (7, 0),
            "ascending.x" => (0, 7),
            "x1" => (3, 0),
            _ => return None,
        };
        Some((name.to_owned(), BitRange { left, right }))
    };
    let field = Field { bits: 2, values: 4, ..Field::bit("x") };
    let locate = |pattern: &str, cell| {
        pattern
            .parse::<StatePath>()?
            .locate(StateBit { cell, plane: 1, field, position: 1 }, declared)
    };
    assert_eq!(locate("g[{i}].{field}", 2), Ok(("g[2].x".into(), 1)));
    assert_eq!(locate("words.{field}[{i}]", 2), Ok(("words.x[2]".into(), 1)));
    assert_eq!(locate("packed.{field}[{i}]", 2), Ok(("packed.x".into(), 5)));
    assert_eq!(locate("ascending.{field}[{i}]", 2), Ok(("ascending.x".into(), 3)));
    assert_eq!(locate("{field}{bit}[{i}]", 2), Ok(("x1".into(), 2)));
    assert!(locate("packed.{field}[{i}]", 4).is_err());
    for malformed in ["", "a.{field}", "g[{i}.x", "g[{i}].{feild}", "g[{i}].*", "a b[{i}]"] {
        assert!(malformed.parse::<StatePath>().is_err(), "{malformed}");
    }
}

#[test]
fn an_entry_is_built_once_and_again_only_if_it_failed_or_was_damaged() {
    let unique = awkward_folder();
    let key = Key::new("test").with(unique.path().as_os_str().as_encoded_bytes());
    let builds = AtomicUsize::new(0);
    let fetch = || {
        let entry = key.folder(|folder| {
            builds.fetch_add(1, SeqCst);
            std::thread::sleep(Duration::from_millis(50));
            cache::write(folder, "result", "whole")
        });
        assert_eq!(cache::read(entry.as_ref().unwrap(), "result").unwrap(), "whole");
        entry.unwrap()
    };
    assert!(key.folder(|_| Err(ToolError::Interrupted)).is_err());
    std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(fetch)).map(|run| run.join().unwrap()));
    assert_eq!(builds.load(SeqCst), 1);
    cache::write(&fetch(), "result", "wrong").unwrap();
    let entry = fetch();
    assert_eq!(builds.load(SeqCst), 2);
    fs::remove_dir_all(&entry).unwrap();
    fs::remove_file(entry.with_extension("lock")).unwrap();
}

#[test]
fn a_build_removes_the_entries_that_no_run_has_used_for_a_month() {
    let unique = awkward_folder();
    let fetch = |name: &str| {
        let key = Key::new("test-of-age").with(unique.path().as_os_str().as_encoded_bytes());
        key.with(name).folder(|folder| cache::write(folder, "result", name)).unwrap()
    };
    let aged =
        [("stale", 31), ("used again", 31), ("recent", 29)].map(|(name, days)| (fetch(name), days));
    for (entry, days) in &aged {
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        fs::File::open(entry).unwrap().set_modified(then).unwrap();
    }
    fetch("used again");
    let new = fetch("new");
    assert_eq!(aged.map(|(entry, _)| entry.exists()), [false, true, true]);
    fs::remove_dir_all(new.parent().unwrap()).unwrap();
}

#[test]
fn yosys_is_stopped_before_an_endless_loop_fills_the_memory() {
    let folder = awkward_folder();
    let text = "module top(input [7:0] a, output reg p); reg [2:0] k;
            always @* for (k = 7; k >= 0; k = k - 1) p = p ^ a[k]; endmodule";
    fs::write(folder.path().join("top.v"), text).unwrap();
    let job =
        Tool::Yosys.job().unwrap().args(["-p", "read_verilog top.v"]).in_folder(folder.path());
    assert!(matches!(job.memory_limit(100 << 20).run(), Err(ToolError::OutOfMemory { .. })));
}

#[test]
fn a_tool_that_is_stopped_takes_its_children_with_it() {
    let folder = awkward_folder();
    fs::write(folder.path().join("slow.ys"), "!while echo >> beats; do sleep 0.05; done\n")
        .unwrap();
    let job = || Tool::Yosys.job().unwrap().args(["-s", "slow.ys"]).in_folder(folder.path());
    let beats = || fs::read(folder.path().join("beats")).map_or(0, |beats| beats.len());
    let mut limit = Duration::from_millis(100);
    while beats() == 0 {
        assert!(matches!(job().timeout(limit).run(), Err(ToolError::TimedOut { .. })));
        limit *= 2;
    }
    let [first, second] = [(); 2].map(|()| {
        std::thread::sleep(Duration::from_millis(500));
        beats()
    });
    assert_eq!(first, second);
}

#[test]
fn versions_are_found_in_each_tools_banner() {
    for (banner, version) in [
        ("Verilator 5.006 2023-01-22 rev (Debian 5.006-3)", "5.006"),
        ("Yosys 0.69+ (git sha1 9f09efcdb)", "0.69"),
        ("nextpnr-ice40 -- Next Generation Place and Route (Version 0.4-1+b1)", "0.4"),
    ] {
        assert_eq!(Version::find(banner).unwrap().to_string(), version);
    }
}

#[test]
fn a_memory_file_beside_the_source_is_found() {
    let folder = awkward_folder();
    let top = folder.path().join("top.v");
    let text = r#"module top (output [7:0] word);
                    reg [7:0] memory [0:1];
                    initial $readmemh("contents.hex", memory);
                    assign word = memory[1];
                  endmodule"#;
    fs::write(&top, text).unwrap();
    fs::write(folder.path().join("contents.hex"), "12 34\n").unwrap();
    let design = Verilog::read("top", &[&top], &[], &[]).unwrap();
    read_by_yosys(&design).unwrap();
    let model = verilator::compile(&design, &Options::default()).unwrap().instantiate().unwrap();
    assert_eq!(model.get(model.port("word").unwrap()), 0x34);
}
