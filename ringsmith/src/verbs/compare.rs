//! The `compare` verb.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::Itertools;
use ringsmith_protocol::Builtin;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::election::view::{comparison_plot, comparison_table};
use ringsmith_sim::election::{Comparison, Protocol, compare};
use ringsmith_sim::files::OutputFile;
use ringsmith_sim::typed;
use serde_json::json;

use crate::context::{Context, Outcome};
use crate::options::run::DEFAULT_SEED;
use crate::output;

const MAX_SAMPLES: u32 = 10_000;

/// Compare the messages of elections over a range of N, on random and adversarial orders of IDs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith compare --svg messages.svg
  ringsmith compare stages min-max --program mine.rs -n 8..40 --csv")]
pub struct Args {
    /// Built-in elections [default: all, unless there is a `--program`]
    #[arg(value_name = "DESIGN")]
    designs: Vec<String>,
    /// Your own election protocol. Repeatable
    #[arg(long, value_name = "FILE")]
    program: Vec<PathBuf>,
    /// Ring sizes, as a list or a range such as 8..40
    #[arg(short = 'n', value_name = "N", default_value = "4,16,64,256")]
    sizes: String,
    /// Random orders of IDs at each size
    #[arg(long, value_name = "K", default_value = "20", value_parser = typed::number::<u32>)]
    samples: u32,
    /// Seed of the random orders and delays [default: 1]
    #[arg(long, value_name = "S", value_parser = typed::number::<u64>)]
    seed: Option<u64>,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
    /// Plot the counts against the bounds
    #[arg(long, visible_alias = "plot", value_name = "FILE", help_heading = "Output")]
    svg: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let (samples, seed) = (args.samples, args.seed.unwrap_or(DEFAULT_SEED));
    ensure!((1..=MAX_SAMPLES).contains(&samples), "`--samples` is from 1 to {MAX_SAMPLES}");
    let sizes = typed::sizes(&args.sizes)?.into_iter().sorted().dedup().collect_vec();
    let protocols = protocols(args)?;
    let plot = OutputFile::create_if_named(args.svg.as_deref())?;
    let rows = compare(&protocols, &sizes, samples, seed)?;
    plot.map(|file| file.commit_with(comparison_plot(&rows).to_svg())).transpose()?;

    let failed = |row: &Comparison| {
        Some(format!("fail: {} on {} nodes: {}\n", row.design, row.n, row.failure.as_ref()?))
    };
    let failures: String = rows.iter().filter_map(failed).collect();
    let verdict = if failures.is_empty() { "pass" } else { "fail" };
    let json = json!({ "verdict": verdict, "seed": seed, "samples": samples, "results": rows });
    let table = comparison_table(&rows);
    let assumptions = Assumptions::from_iter([
        "every node initiated, no ports were swapped, and the IDs were 0 to N-1",
        "a worse order or schedule may exist; `check` finds the worst for small rings",
    ]);
    if args.csv {
        failures.lines().for_each(output::note);
        context.print_verbatim(&json, table.to_csv())?;
    } else {
        let text = format!(
            "{table}\nMessages, all sampled (seed {seed}).\n\
             random: the mean of {samples} orders of IDs, which is within random_error of the true \
             mean with 95% confidence. \
             adversarial: the worst of those and of the orders built to be hard.\n{failures}"
        );
        context.conclude(json, text, &assumptions)?;
    }
    Ok(Outcome::passed_if(failures.is_empty()))
}

fn protocols(args: &Args) -> Result<Vec<Protocol>> {
    let named = args.designs.iter().flat_map(|list| typed::items(list)).map(Protocol::named);
    let given: Vec<_> =
        named.chain(args.program.iter().map(|path| Protocol::read(path))).try_collect()?;
    if given.is_empty() {
        return Ok(Builtin::ALL.map(Protocol::from).into());
    }
    Ok(given.into_iter().unique_by(|protocol| protocol.name().to_owned()).collect())
}
