//! The `ringsmith` command: parse the options, call a library, choose the exit status.

mod context;
mod options;
mod output;
mod verbs;
mod verdict;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use ringsmith_sim::{progress, terminal, typed};

use context::{Context, Outcome};

/// A hardware generator and RTL co-simulator for self-stabilizing token rings and leader elections
#[derive(Parser)]
#[command(name = "ringsmith", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    verb: verbs::Verb,

    /// Print one JSON object on standard output, and nothing else
    #[arg(long, global = true, help_heading = "General")]
    json: bool,

    /// Threads to use [default: every core]
    #[arg(long, global = true, value_name = "J", value_parser = jobs, help_heading = "General")]
    jobs: Option<usize>,
}

const AFTER_HELP: &str = "\
Exit status: 0 the design passed, 1 the design failed, 2 the job could not run.

Example:
  ringsmith cosim three-bit -n 8 --init random --vcd ring.vcd";

const MAX_JOBS: usize = 1024;
const COULD_NOT_RUN: u8 = 2;
const INTERRUPTED: u8 = 130;

fn jobs(text: &str) -> anyhow::Result<usize> {
    let jobs = typed::number(text)?;
    anyhow::ensure!((1..=MAX_JOBS).contains(&jobs), "use from 1 to {MAX_JOBS} threads");
    Ok(jobs)
}

fn main() -> ExitCode {
    match run() {
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        // A job that was cut short has not passed.
        _ if progress::interrupted() => {
            output::note("interrupted");
            ExitCode::from(INTERRUPTED)
        }
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {}", output::explain(&error)));
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

fn run() -> anyhow::Result<Outcome> {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches)?;
    if let Some(jobs) = cli.jobs {
        rayon::ThreadPoolBuilder::new().num_threads(jobs).build_global()?;
    }
    // The first Ctrl-C lets the job finish its files; the second does not wait.
    ctrlc::set_handler(|| {
        if progress::interrupted() {
            std::process::exit(INTERRUPTED.into());
        }
        progress::interrupt();
    })?;
    terminal::attach();
    cli.verb.run(&Context::new(cli.json, Cli::command(), matches))
}
