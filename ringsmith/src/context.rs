//! What every verb is given, and what it hands back.

use std::fmt::Display;
use std::io::Write;

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::terminal;
use serde::Serialize;
use serde_json::Value;

use crate::output::stdout;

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
    /// The whole command line's definition.
    pub command: Command,
    matches: ArgMatches,
}

impl Context {
    pub fn new(json: bool, command: Command, mut matches: ArgMatches) -> Self {
        let matches = matches.remove_subcommand().map_or(matches, |(_, verb)| verb);
        Self { json, command, matches }
    }

    /// Prints `json` under `--json`, and otherwise `text`, wrapped to fit the window.
    pub fn print(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
        self.print_verbatim(json, terminal::wrap(&text.to_string()))
    }

    /// Prints a verdict, and with it what it assumed or left out.
    pub fn conclude(
        &self,
        mut json: Value,
        text: impl Display,
        assumptions: &Assumptions,
    ) -> Result<()> {
        let text = assumptions.close(&mut json, text);
        self.print(&json, text)
    }

    /// Like [`print`](Self::print), for text that a program may read. It ends in one newline.
    pub fn print_verbatim(&self, json: &impl Serialize, text: impl Display) -> Result<()> {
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

    /// Refuses the options of the group `A`, in a job on an election.
    pub fn refuse_ring_options<A: Args>(&self) -> Result<()> {
        self.refuse::<A>("applies to token rings, not to elections")
    }

    /// Refuses the options of the group `A`, in a job on a token ring.
    pub fn refuse_election_options<A: Args>(&self) -> Result<()> {
        self.refuse::<A>("applies to elections, not to token rings")
    }

    /// Every value of an option that a verb lets repeat.
    pub fn values<T: Clone + Send + Sync + 'static>(&self, option: &str) -> Vec<T> {
        self.matches.get_many(option).into_iter().flatten().cloned().collect()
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
