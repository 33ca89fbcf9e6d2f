//! The `invent` verb.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::{OutputFile, OutputFolder};
use ringsmith_sim::progress::Progress;
use ringsmith_sim::ring::{Algorithm, Scheduler};
use ringsmith_sim::table::Table;
use ringsmith_testbench::invent::{self, Found, InventError, Invention, Proof, Request, Status};
use ringsmith_testbench::limits::Stop;
use serde_json::{Value, json};

use crate::context::{Context, Outcome};
use crate::options::proof::TimeLimit;
use crate::options::question::QuestionOptions;
use crate::options::scheduler;

/// Find rules that answer a question, or show that none exist
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    ringsmith invent --rules fewest-states.ring -n 2..9 --scheduler central -o found.ring\n  \
    ringsmith invent --rules fewest-states.ring --param M=4 -n 2..7 --scheduler central --fastest")]
pub struct Args {
    #[command(flatten)]
    question: QuestionOptions,

    #[arg(long, value_name = "S", help = scheduler::help_for_one(), help_heading = "Search")]
    scheduler: Option<Scheduler>,
    /// Keep going, for the rules with the least worst case at the largest size
    #[arg(long, help_heading = "Search")]
    fastest: bool,
    /// Write the rules here, and not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Search")]
    output: Option<PathBuf>,
    /// The folder for a proof that no rules exist, or no faster ones [default: FILE or the ring's name, ending in .proof]
    #[arg(long, value_name = "DIR", help_heading = "Proof")]
    proof: Option<PathBuf>,
    #[command(flatten)]
    time: TimeLimit,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let questions = args.question.at_each_size()?;
    let scheduler = args.scheduler.unwrap_or_default();
    let output = OutputFile::create_if_named(args.output.as_deref())?;
    let stem = args.output.as_deref().unwrap_or(Path::new(questions[0].name));
    let folder = args.proof.clone().unwrap_or(stem.with_extension("proof"));
    if args.proof.is_some() {
        // Better to learn of a wrong folder now than after the search.
        OutputFolder::open(&folder, Proof::FILES)?;
    }

    let request = Request { scheduler, fastest: args.fastest, time: args.time.or_usual() };
    let progress = Progress::new("searching", None);
    let report = &mut |status: Status| progress.relabel(status.to_string());
    let invention = invent::invent(&questions, request, report).map_err(|error| match error {
        InventError::Stopped { why: Stop::Time, .. } => anyhow!("{error}; raise `--timeout`"),
        error => error.into(),
    })?;
    drop(progress);

    let Invention { found, proof, stopped, status, .. } = &invention;
    if let (Some(found), Some(file)) = (found, output) {
        file.commit_with(&found.text)?;
    }
    if let (Some(why), Some(found)) = (stopped, found) {
        let rules = match &args.output {
            Some(path) => format!("those rules are in {}", path.display()),
            None => format!("those rules are:\n\n{}", found.text),
        };
        bail!("{why} before it was shown that no rules are faster: {status}; {rules}");
    }
    // The verdict stands even where nothing can be written.
    let saved = proof.as_ref().map(|proof| {
        let files = Proof::FILES.iter().zip(&proof.contents);
        OutputFolder::open(&folder, Proof::FILES)?.write(files).map(|()| proof.runs)
    });

    let mut summary = summary(&questions, &invention, args);
    summary["proof"] = matches!(saved, Some(Ok(_))).then(|| folder.to_string_lossy()).into();
    let job = format!("for N = {} under the {scheduler} scheduler", invent::sizes(&questions));
    let mut text = match found {
        Some(found) => describe(found, &job, args),
        None => format!("none: no rules stabilize {job}\n"),
    };
    text += &match saved {
        Some(Ok(runs)) => format!(
            "proof: {}, with {runs} clauses, a run for each, and their refutation\n",
            folder.display()
        ),
        Some(Err(error)) => {
            format!("the proof was not saved: {error}; name a folder with `--proof`\n")
        }
        None => String::new(),
    };
    let text = assumptions(&questions, &invention).close(&mut summary, text);
    match found {
        // The report becomes a comment, so that the whole output is a rule file.
        Some(found) if args.output.is_none() => {
            let comment =
                text.lines().map(|line| format!("// {line}").trim_end().to_owned()).join("\n");
            context.print_verbatim(&summary, format!("{}\n{comment}", found.text))?;
        }
        _ => context.print(&summary, text)?,
    }
    Ok(Outcome::passed_if(found.is_some()))
}

fn summary(
    questions: &[Algorithm],
    Invention { found, status, .. }: &Invention,
    args: &Args,
) -> Value {
    let worst_steps = found.iter().flat_map(|found| &found.worst_steps);
    json!({
        "verdict": if found.is_some() { "found" } else { "none" },
        "design": questions[0].name,
        "sizes": questions.iter().map(|question| question.n).collect_vec(),
        "scheduler": args.scheduler.unwrap_or_default(),
        "worst_steps": worst_steps.clone().map(|(_, steps)| steps).max(),
        "results": worst_steps.map(|(n, steps)| json!({ "n": n, "worst_steps": steps })).collect_vec(),
        "fastest": found.is_some() && args.fastest,
        "rules": found.as_ref().map(|found| &found.text),
        "file": found.as_ref().and(args.output.as_deref()).map(Path::to_string_lossy),
        "candidates": status.tried,
        "clauses": status.clauses,
    })
}

fn describe(found: &Found, job: &str, args: &Args) -> String {
    let mut table = Table::new(["n", "worst_steps"]);
    for (n, steps) in &found.worst_steps {
        table.row([n.to_string(), steps.to_string()]);
    }
    let mut text = format!(
        "{table}\nfound: {} rule(s) that stabilize {job}, as `check` confirms\n",
        found.rules
    );
    if let (true, Some((n, steps))) = (args.fastest, found.worst_steps.last()) {
        text += &format!("fastest: no such rules take fewer than {steps} steps at N = {n}\n");
    }
    if let Some(path) = &args.output {
        text += &format!("rules: {}\n", path.display());
    }
    text
}

fn assumptions(questions: &[Algorithm], invention: &Invention) -> Assumptions {
    let (question, mut notes) = (&questions[0], Assumptions::default());
    if !question.params.is_empty() && questions.iter().map(|it| &it.params).all_equal() {
        notes.add(question.settings());
    }
    if invention.found.is_some() {
        notes.add("other sizes and schedulers were not tried; `check` does that");
    }
    if invention.proof.is_some() {
        let form = question.question;
        let sides = if form.reads_left { "its left neighbour" } else { "both neighbours" };
        let own = match (form.uniform, form.reads_left) {
            (true, _) => "no cell has rules of its own",
            (false, true) => "only the first cell has rules of its own",
            (false, false) => "only the first and the last cell have rules of their own",
        };
        notes.add(format!(
            "rules are deterministic and do not read N, a cell reads itself and {sides}, and {own}"
        ));
        if invention.moves_disable_their_cell {
            notes.add(
                "only rules in which each move disables its own cell were tried. That loses \
                 nothing: a cell's consecutive moves can be joined into one, and no run gets longer",
            );
        }
    }
    notes
}
