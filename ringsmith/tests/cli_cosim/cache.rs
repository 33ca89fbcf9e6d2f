//! The build cache, seen from outside.

use std::process::Stdio;

use ringsmith_testbench::tools::Tool;

use crate::support::{Folder, Run};
use crate::{script, wait_until};

/// One test, because an empty cache costs a build of Verilator's runtime.
#[test]
fn the_cache_survives_a_killed_build_and_builds_once_for_many_runs() {
    let folder = Folder::new();
    let compiler = script(
        &folder,
        "compiler",
        r#"[ "$1" = --version ] || echo "$1" >> "$CALLS"; exec "$COMPILER" "$@""#,
    );
    let start = || {
        let mut command = folder.command("cosim three-bit -n 3 --init random");
        command.env("RINGSMITH_CACHE", "a cache").env("RINGSMITH_CXX", &compiler);
        command.env("CALLS", folder.path("calls")).env("COMPILER", Tool::Cxx.path().unwrap());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let finish = |child: std::process::Child| Run::from(child.wait_with_output().unwrap()).exits(0);

    let mut victim = start();
    wait_until(|| folder.path("calls").exists());
    victim.kill().unwrap();
    victim.wait().unwrap();

    for child in [(); 3].map(|()| start()) {
        finish(child);
    }
    let calls = folder.read("calls");
    assert_eq!(calls.matches("-shared").count(), 1, "{calls}");
    finish(start());
    assert_eq!(folder.read("calls"), calls);
}
