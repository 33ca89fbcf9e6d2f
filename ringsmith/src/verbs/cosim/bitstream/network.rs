//! `cosim --level bitstream --node all`: a bitstream for each node, joined at their pins.

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use ringsmith_fpga::board::Contents;
use ringsmith_fpga::network::{MAX_BOARDS, Report, Trial};
use ringsmith_fpga::virtual_board::Configured;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::progress::Progress;
use ringsmith_sim::table::Table;
use serde_json::json;

use super::{Args, configure, election};
use crate::context::{Context, Outcome};
use crate::options;
use crate::options::ring_run::RingRun;
use crate::options::run::DEFAULT_SEED;

const DEFAULT_CLOCK_RATIO: f64 = 1.5;

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let reason = "cannot be used with `--node all`, where the boards run by themselves";
    context.refuse::<RingRun>(reason)?;
    let run = &args.run;
    for (option, path) in [
        ("vcd", &run.vcd),
        ("svg", &run.svg),
        ("scenario", &run.scenario),
        ("save-scenario", &run.save_scenario),
    ] {
        ensure!(path.is_none(), "`--{option}` {reason}");
    }
    let scenario = (!run.is_ring(&args.design)?).then(|| election::scenario(args)).transpose()?;
    let whole = match &scenario {
        Some(scenario) => Contents::Election(options::board::election(scenario, run)?),
        None => Contents::Ring(args.design.ring()?),
    };
    let n = whole.n();
    ensure!(n <= MAX_BOARDS, "`--node all` takes up to {MAX_BOARDS} boards, not {n}");
    let trial = Trial {
        seed: run.seed.unwrap_or(DEFAULT_SEED),
        clock_ratio: args.election.clock_ratio.unwrap_or(DEFAULT_CLOCK_RATIO),
        troubles: args.board.troubles.unwrap_or(2 * n),
    };
    trial.validate()?;

    let assemblies = args.board.choice.assemble_each(&whole)?;
    let files = args.board.bitstreams(n)?;
    let progress = Progress::new("building a bitstream for each board", None);
    let boards = (assemblies.par_iter().zip(files))
        .map(|(assembly, file)| configure(args, assembly, file))
        .collect::<Result<Vec<Configured>>>()?;
    drop(progress);
    let report = match (&whole, &scenario) {
        (Contents::Ring(ring), _) => trial.of_cells(&boards, ring)?,
        (_, scenario) => trial.of_nodes(&boards, scenario.as_ref().expect("it is an election"))?,
    };

    let names = assemblies.iter().map(|assembly| &assembly.board().name).collect_vec();
    let json = json!({
        "verdict": if report.failure.is_none() { "pass" } else { "fail" },
        "level": "bitstream",
        "n": n,
        "boards": names,
        "seed": trial.seed,
        "clock_ratio": trial.clock_ratio,
        "clocks": report.clocks,
        "episodes": report.episodes,
        "cause": report.failure,
    });
    let text = format!(
        "{whole}, one to a board, seed {}\nunpacked bitstreams for {}\n\
         unrelated clocks up to {} times apart; times are in the fastest\n\n{}\n{}",
        trial.seed,
        names.iter().join(", "),
        trial.clock_ratio,
        table(&report),
        verdict(&whole, &report)
    );
    let assumptions = Assumptions::from_iter([
        "the troubles and their times are a sample",
        "wires have no delay, skew or metastability, and an input that is pulled out reads high",
        "nothing has run on silicon",
    ]);
    context.conclude(json, text, &assumptions)?;
    Ok(Outcome::passed_if(report.failure.is_none()))
}

fn table(report: &Report) -> Table {
    let mut table = Table::new(["trouble", "whole again within"]).all_left();
    for episode in &report.episodes {
        let recovery = episode.recovered_in.map_or("-".into(), |clocks| format!("{clocks} clocks"));
        table.row([&episode.trouble, &recovery]);
    }
    table
}

fn verdict(whole: &Contents, report: &Report) -> String {
    match (&report.failure, whole) {
        (Some(cause), _) => format!("fail: {cause}"),
        (None, Contents::Ring(_)) => {
            "pass: each cell followed the model, and each time one token went round again".into()
        }
        (None, _) => "pass: each time, every board came to know the model's leader".into(),
    }
}
