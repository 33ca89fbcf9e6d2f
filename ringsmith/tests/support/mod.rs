//! Runs the real binary in a fresh folder.

#![allow(dead_code, reason = "each test binary uses its own part of this module")]

pub mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// An empty working folder, with a space in its path.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("ringsmith test ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `ringsmith` with `arguments`, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.tool(env!("CARGO_BIN_EXE_ringsmith"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// Any program, set to run in this folder with the tests' shared build cache.
    pub fn tool(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        if std::env::var_os("RINGSMITH_CACHE").is_none() {
            command.env("RINGSMITH_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs with `--json`, expecting this exit status.
    #[track_caller]
    pub fn json(&self, arguments: &str, status: i32) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).exits(status).stdout)
            .unwrap()
    }

    /// Expects exit status 2 and a message that contains `cause`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let run = self.run(arguments).exits(2);
        assert!(run.stderr.contains(cause), "`{arguments}` should say `{cause}`: {}", run.stderr);
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        match command.output() {
            Ok(output) => output.into(),
            Err(error) => panic!("cannot start {command:?}: {error}"),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}
