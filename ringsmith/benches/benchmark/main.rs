//! Times the release binary beside the baselines, and prints Markdown tables.
//!
//! `cargo bench` runs every area; `cargo bench -- cosim check` runs those named.

mod baselines;
mod harness;

mod block;
mod boards;
mod campaign;
mod check;
mod coins;
mod cosim;
mod elections;
mod equiv;
mod invent;
mod node;
mod page;
mod prove;
mod released;
mod upsets;
mod upsets_sampled;
mod verbs;

use harness::Bench;

type Area = (&'static str, fn(&Bench));

const AREAS: &[Area] = &[
    ("cosim", cosim::run),
    ("campaign", campaign::run),
    ("check", check::run),
    ("coins", coins::run),
    ("elections", elections::run),
    ("prove", prove::run),
    ("equiv", equiv::run),
    ("upsets", upsets::run),
    ("sampled", upsets_sampled::run),
    ("sampled-nodes", upsets_sampled::of_election_nodes),
    ("node", node::run),
    ("block", block::run),
    ("boards", boards::run),
    ("invent", invent::run),
    ("released", released::run),
    ("page", page::run),
    ("verbs", verbs::run),
];

fn main() -> anyhow::Result<()> {
    let wanted = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let wanted = wanted
        .map(|text| ringsmith::sim::typed::name("area", &text, AREAS.iter().map(|(name, _)| *name)))
        .collect::<Result<Vec<_>, _>>()?;
    let bench = Bench::new();
    for &(name, run) in AREAS {
        if wanted.is_empty() || wanted.contains(&name) {
            println!("\n## {name}\n\n| what | measured | target | |\n|---|---|---|---|");
            run(&bench);
        }
    }
    Ok(())
}
