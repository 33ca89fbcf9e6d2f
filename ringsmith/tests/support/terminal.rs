//! Runs the real binary in a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};

use nix::pty::{Winsize, openpty};

use super::Folder;

/// Runs the binary in a terminal this wide, types `keys` once it has drawn, and returns all that it wrote.
pub fn in_terminal(columns: u16, arguments: &str, no_color: &str, keys: &str) -> String {
    let size = Winsize { ws_row: 24, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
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
