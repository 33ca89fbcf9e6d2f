//! Runs whole processes under GNU time, in a scratch folder with a cache of its own.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

pub struct Bench {
    folder: tempfile::TempDir,
    /// The seconds that each baseline took, once it has been needed.
    pub harness_builds: RefCell<BTreeMap<usize, f64>>,
    pub spin: OnceCell<f64>,
}

/// One finished process.
pub struct Timing {
    /// Wall time.
    pub seconds: f64,
    /// Peak memory of the largest process.
    pub megabytes: f64,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Timing {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("the command was given --json")
    }

    /// Its time and memory, in words.
    pub fn cost(&self) -> String {
        format!("{:.2} s, {:.0} MB", self.seconds, self.megabytes)
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }
}

/// Measures three times, and returns the result whose `key` is in the middle.
pub fn median_of_three<T>(measure: impl Fn() -> T, key: impl Fn(&T) -> f64) -> T {
    let mut results = Vec::from([(); 3].map(|()| measure()));
    results.sort_by(|a, b| key(a).total_cmp(&key(b)));
    results.swap_remove(1)
}

impl Bench {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            harness_builds: RefCell::default(),
            spin: OnceCell::new(),
        }
    }

    /// A path in the folder in which commands run.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Makes the next command start cold.
    pub fn empty_cache(&self) {
        if self.path("cache").exists() {
            fs::remove_dir_all(self.path("cache")).unwrap();
        }
    }

    /// `ringsmith` with `arguments`, split as a shell would, for a caller that spawns it.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.in_folder(env!("CARGO_BIN_EXE_ringsmith"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    fn in_folder(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("RINGSMITH_CACHE", self.path("cache"));
        command.stdin(Stdio::null());
        command
    }

    /// Times `ringsmith` once. It must succeed.
    #[track_caller]
    pub fn once(&self, arguments: &str) -> Timing {
        self.attempt(arguments).succeeded()
    }

    /// Times `ringsmith` once, whatever its exit status.
    pub fn attempt(&self, arguments: &str) -> Timing {
        self.tool(env!("CARGO_BIN_EXE_ringsmith"), arguments)
    }

    /// The median of three runs of `ringsmith`.
    pub fn median(&self, arguments: &str) -> Timing {
        median_of_three(|| self.once(arguments), |run| run.seconds)
    }

    /// Times any program once, whatever its exit status.
    pub fn tool(&self, program: &str, arguments: &str) -> Timing {
        let mut command = self.in_folder("time");
        command.args(["--quiet", "--format=%M", "--output=kilobytes", program]);
        command.args(shlex::split(arguments).unwrap());
        let start = Instant::now();
        let output = command.output().expect("GNU time is installed");
        let seconds = start.elapsed().as_secs_f64();
        let kilobytes = fs::read_to_string(self.path("kilobytes")).unwrap();
        Timing {
            seconds,
            megabytes: kilobytes.trim().parse::<f64>().unwrap() / 1024.0,
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Prints a figure that has a target.
    pub fn target(&self, what: impl Display, measured: impl Display, target: &str, met: bool) {
        println!("| {what} | {measured} | {target} | {} |", if met { "met" } else { "MISSED" });
    }

    /// Prints a figure that has none.
    pub fn figure(&self, what: impl Display, measured: impl Display) {
        println!("| {what} | {measured} | | |");
    }
}
