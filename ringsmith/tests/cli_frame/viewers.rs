//! What users look at results through, a terminal and GTKWave, and how they stop a job.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::terminal::in_terminal;
use crate::support::{Folder, Run};

#[test]
fn reports_fit_the_window_and_lose_no_word() {
    for arguments in [
        "compare min-max -n 8",
        "campaign three-bit --arbiter --scenarios 1000",
        "cosim hirschberg-sinclair -n 2",
        "check stages-tracking -n 2",
        "prove three-bit -n 3 --arbiter",
    ] {
        let (shown, piped) =
            (in_terminal(80, arguments, "1", ""), Folder::new().run(arguments).stdout);
        assert!(shown.lines().all(|line| line.len() <= 80), "{shown}");
        let words = |text: &str| {
            itertools::sorted(text.split_whitespace().map(String::from)).collect::<Vec<_>>()
        };
        assert_eq!(words(&shown), words(&piped), "{arguments}");
    }
}

#[test]
fn what_a_program_may_read_is_never_wrapped() {
    for arguments in ["gen three-bit", "compare min-max -n 8 --csv", "sim stages --json"] {
        let shown = in_terminal(30, arguments, "1", "").replace('\r', "");
        assert_eq!(shown, Folder::new().run(arguments).stdout);
    }
}

#[test]
fn gtkwave_shows_every_signal_of_a_save_file_from_another_folder() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("waves")).unwrap();
    folder.write("list.tcl", "foreach name [gtkwave::getDisplayedSignals] { puts $name }\nexit\n");
    for run in
        ["sim five-state -n 3", "sim stages -n 3", "cosim stages -n 3", "prove five-state -n 3"]
    {
        folder.run(&format!("{run} --vcd waves/run.vcd")).exits(0);
        let mut viewer = folder.tool("xvfb-run");
        let shown =
            Run::of(viewer.args(["-a", "gtkwave", "-S", "list.tcl", "waves/run.gtkw"])).exits(0);
        let saved = folder.read("waves/run.gtkw");
        let signals: Vec<_> =
            saved.lines().filter(|line| line.starts_with(char::is_alphabetic)).collect();
        let missing =
            signals.iter().find(|&&signal| !shown.stdout.lines().any(|line| line == signal));
        assert!(signals.len() > 8 && missing.is_none(), "{run} lacks {missing:?}: {shown:?}");
    }
}

#[test]
fn ctrl_c_ends_a_long_job_and_leaves_no_file() {
    for job in [
        "sim le-lann -n 1e6 --save-scenario",
        "check stages-feedback -n 10 --save-scenario",
        "check three-bit -n 12 --scheduler distributed --memory 8 --save-scenario",
        "compare le-lann -n 16384 --svg",
        "campaign three-bit --scenarios 1e12 -o",
    ] {
        let folder = Folder::new();
        let mut command = folder.command(&format!("{job} out"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let files = || folder.path("").read_dir().unwrap().count();
        while files() == 0 {
            assert!(child.try_wait().unwrap().is_none(), "`{job}` did not start");
            std::thread::yield_now();
        }
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
        let run = Run::from(child.wait_with_output().unwrap()).exits(130);
        assert_eq!((run.stdout.as_str(), files()), ("", 0), "{job}");
    }
}
