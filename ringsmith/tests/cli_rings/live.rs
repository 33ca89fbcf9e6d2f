use std::fs::File;
use std::io::{Read, Write};

use nix::pty::{Winsize, openpty};

use crate::support::Folder;

/// Runs the binary in a terminal of 60 columns, types `keys` once it has drawn, and returns all that it wrote.
fn in_terminal(arguments: &str, no_color: &str, keys: &str) -> String {
    let size = Winsize { ws_row: 24, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 };
    let (folder, pty) = (Folder::new(), openpty(&size, None).unwrap());
    let mut child = {
        let mut command = folder.command(arguments);
        command.env("TERM", "xterm").env_remove("NO_COLOR");
        command.envs((!no_color.is_empty()).then_some(("NO_COLOR", no_color)));
        command.stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave).spawn().unwrap()
    };
    let (mut terminal, mut output) = (File::from(pty.master), vec![0]);
    terminal.read_exact(&mut output).unwrap();
    if !keys.is_empty() {
        terminal.write_all(keys.as_bytes()).unwrap();
    }
    // A terminal reports its end as an error.
    let _ = terminal.read_to_end(&mut output);
    assert!(child.wait().unwrap().success());
    String::from_utf8(output).unwrap()
}

#[test]
fn keys_step_flip_and_go_back() {
    let output = in_terminal("sim three-bit -n 5 --interactive", "1", "  ll\x1b[Bfbbq");
    let mut statuses: Vec<_> = regex::Regex::new(r"step \d, (not )?legal")
        .unwrap()
        .find_iter(&output)
        .map(|found| found.as_str())
        .collect();
    statuses.dedup();
    assert_eq!(
        statuses,
        [
            "step 0, legal",
            "step 1, legal",
            "step 2, legal",
            "step 2, not legal",
            "step 2, legal",
            "step 1, legal"
        ]
    );
}

#[test]
fn a_listing_fits_the_window_and_has_colour_unless_told_not_to() {
    let arguments = "sim three-bit -n 20 --init random --steps 5";
    assert!(in_terminal(arguments, "", "").contains('\x1b'));
    let plain = in_terminal(arguments, "1", "");
    assert!(!plain.contains('\x1b') && plain.lines().all(|line| line.len() <= 60), "{plain}");
}
