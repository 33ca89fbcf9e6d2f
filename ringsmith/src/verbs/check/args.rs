//! The options of `check`.

use std::path::PathBuf;

use clap::{Arg, ArgAction};
use ringsmith_sim::election::{Demands, Winner};
use ringsmith_sim::ring::check::Measure;
use ringsmith_sim::typed;

use crate::options::design::DesignOptions;
use crate::options::scheduler;

/// Search every start and every schedule of the model, for the exact worst case
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ringsmith check three-bit -n 2..6 --scheduler central
  ringsmith check stages -n 4
  ringsmith check submissions/ -n 2..5 --winner largest --csv")]
#[command(mut_args(several))]
pub struct Args {
    #[command(flatten)]
    pub design: DesignOptions,
    /// Print the table as CSV
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    pub csv: bool,
    /// Save the worst run, or the one that fails, as a scenario
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub save_scenario: Option<PathBuf>,
    #[command(flatten)]
    pub ring: RingOptions,
    #[command(flatten)]
    pub election: ElectionOptions,
}

/// Other verbs take one design.
fn several(option: Arg) -> Arg {
    if !["design", "program", "rules"].contains(&option.get_id().as_str()) {
        return option;
    }
    let help = format!(
        "{}; or several files or folders, for a row each",
        option.get_help().cloned().unwrap_or_default()
    );
    option.num_args(1..).action(ArgAction::Append).help(help)
}

#[derive(clap::Args)]
#[command(next_help_heading = "Elections")]
pub struct ElectionOptions {
    /// Fail unless the `smallest` or the `largest` ID always wins
    #[arg(long, value_name = "WHICH", value_parser = winner)]
    winner: Option<Winner>,

    /// Fail if a run can take more messages than this
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    max_messages: Option<u64>,

    /// Try only IDs of this width, 8 or 16 [default: both]
    #[arg(long, value_name = "B", value_parser = typed::number::<u32>)]
    id_bits: Option<u32>,

    /// How many values to try for each random word [default: from 3 to 5, by N]
    #[arg(long, value_name = "K", value_parser = typed::number::<u32>)]
    draws: Option<u32>,
}

fn winner(text: &str) -> anyhow::Result<Winner> {
    Ok(typed::choice("winner", text, Winner::ALL, Winner::name)?)
}

impl ElectionOptions {
    pub fn demands(&self) -> Demands {
        let Self { winner, max_messages, id_bits, draws } = *self;
        Demands { winner, max_messages, id_bits, draws }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Rings")]
pub struct RingOptions {
    #[arg(long, value_name = "S", help = scheduler::help_for_several())]
    pub scheduler: Option<String>,

    /// What to count up to the first legal state: `steps`, `moves` or `rounds` [default: steps]
    #[arg(long, value_name = "M")]
    pub measure: Option<Measure>,

    /// Fail if recovery can take more steps than this, or with coins is expected to
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    pub max_steps: Option<u64>,

    /// With coins: list the probability of having recovered within 0 to K steps
    #[arg(long, value_name = "K", value_parser = typed::number::<u64>)]
    pub within: Option<u64>,

    /// With coins: also give the expected steps from this start, such as `x=0110101`; repeatable
    #[arg(long, value_name = "FIELD=VALUES")]
    pub init: Vec<String>,

    /// Other rings to search at the same sizes, by name or as files: `dijkstra-3,mine.ring`
    #[arg(long, value_name = "RINGS")]
    pub beside: Vec<String>,

    /// Plot the worst cases against N, as SVG. With coins: against a parameter that varies, or
    /// the probabilities of `--within`
    #[arg(long, visible_alias = "plot", value_name = "FILE")]
    pub svg: Option<PathBuf>,

    /// Memory that a search may take, in GiB [default: 1]
    #[arg(long, value_name = "GIB", value_parser = typed::number::<u16>)]
    pub memory: Option<u16>,
}
