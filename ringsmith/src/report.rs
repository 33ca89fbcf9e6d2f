//! How every verb hands back its result.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use serde::Serialize;

/// The verdict on the design. A job that could not run is an `Err` instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// What all verbs share: the output format, and which options the user typed.
pub struct Context {
    pub json: bool,
    matches: ArgMatches,
}

impl Context {
    pub fn new(json: bool, mut matches: ArgMatches) -> Self {
        let matches = matches.remove_subcommand().map_or(matches, |(_, verb)| verb);
        Self { json, matches }
    }

    /// Prints `json` under `--json`, and otherwise `text`, ending in one newline.
    pub fn print(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
        let text = if self.json { serde_json::to_string(json)? } else { text.to_string() };
        let mut out = stdout();
        writeln!(out, "{}", text.trim_end_matches('\n'))?;
        Ok(out.flush()?)
    }

    /// Refuses any option of the group `A` that the user typed: "`--x` {reason}".
    pub fn refuse<A: Args>(&self, reason: &str) -> Result<()> {
        match self.first_typed::<A>() {
            Some(option) => bail!("`{option}` {reason}"),
            None => Ok(()),
        }
    }

    /// The first option of the group `A` that the user typed.
    pub fn first_typed<A: Args>(&self) -> Option<String> {
        let group = A::augment_args(Command::new("group"));
        let typed = group.get_arguments().find(|option| {
            let id = option.get_id();
            self.matches.ids().any(|given| given == id)
                && self.matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
        })?;
        Some(match (typed.get_long(), typed.get_short()) {
            (Some(long), _) => format!("--{long}"),
            (None, Some(short)) => format!("-{short}"),
            (None, None) => typed.get_id().as_str().to_uppercase(),
        })
    }
}

/// Buffered standard output. Use it in place of `println!`, which panics on a closed pipe.
pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(1 << 16, Stdout { closed: false })
}

/// Standard output that goes quiet once its reader has gone, so that files are still finished and
/// the exit status is still the verdict.
pub struct Stdout {
    closed: bool,
}

impl Stdout {
    /// Whether the reader has gone. A verb that only prints should then stop.
    pub fn is_closed(&self) -> bool {
        self.closed
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.closed {
            let mut out = io::stdout().lock();
            match out.write_all(bytes).and_then(|()| out.flush()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
                other => other?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An error and its causes as one message, leaving out causes that it already quotes.
pub fn explain(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    })
}
