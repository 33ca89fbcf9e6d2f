//! How an election runs.

use anyhow::{Result, bail, ensure};
use ringsmith_sim::election::{LinkFault, Protocol, Scenario, shuffled_ids};

use ringsmith_sim::typed;

use super::design::{DEFAULT_SIZE, DesignOptions};
use super::run::{DEFAULT_SEED, RunOptions};
use super::values::{List, list};

/// The ring on which an election runs.
#[derive(clap::Args)]
#[command(next_help_heading = "Election")]
pub struct ElectionRun {
    /// The IDs in ring order; they set N [default: a seeded order of 0..N-1]
    #[arg(long, value_name = "LIST", value_parser = list::<u32>, conflicts_with = "scenario")]
    ids: Option<List<u32>>,

    /// The nodes that wake by themselves, counting from 0 [default: all]
    #[arg(long, value_name = "LIST", value_parser = list::<usize>, conflicts_with = "scenario")]
    initiators: Option<List<usize>>,

    /// The nodes whose ports are swapped
    #[arg(long, value_name = "LIST", value_parser = list::<usize>, conflicts_with = "scenario")]
    swap: Option<List<usize>>,

    /// Let messages overtake each other on a link
    #[arg(long, conflicts_with = "scenario")]
    reorder: bool,

    /// Make the link between nodes I and I+1 far slower than the rest
    #[arg(long, value_name = "I", value_parser = typed::number::<usize>, conflicts_with = "scenario")]
    slow_link: Option<usize>,

    /// `flip` a bit on a link of the hardware, or `cut` it: 400:2.left:cut. Repeatable
    #[arg(long, value_name = "CLOCK:NODE.PORT:KIND", conflicts_with = "scenario")]
    link_fault: Vec<LinkFault>,
}

impl ElectionRun {
    /// The valid scenario that the options describe, or that `--scenario` holds.
    pub fn scenario(&self, design: &DesignOptions, run: &RunOptions) -> Result<Scenario> {
        let scenario = match run.stored()? {
            Some(stored) => replay(stored, design, run)?,
            None => {
                self.describe(design.protocol()?, design.size()?, run.seed.unwrap_or(DEFAULT_SEED))?
            }
        };
        scenario.validate()?;
        Ok(scenario)
    }

    /// The scenario that these options describe, not yet validated.
    fn describe(&self, protocol: Protocol, n: Option<usize>, seed: u64) -> Result<Scenario> {
        let ids = match (&self.ids, n) {
            (Some(List(ids)), Some(n)) if ids.len() != n => {
                bail!("`-n` is {n}, but `--ids` lists {} IDs", ids.len())
            }
            (Some(List(ids)), _) => ids.clone(),
            (None, n) => shuffled_ids(n.unwrap_or(DEFAULT_SIZE), seed)?,
        };
        let plain = Scenario::new(protocol, ids);
        Ok(Scenario {
            initiators: self.initiators.clone().map_or(plain.initiators, |List(nodes)| nodes),
            swapped: self.swap.clone().map_or(Vec::new(), |List(nodes)| nodes),
            reorder: self.reorder,
            slow_link: self.slow_link,
            link_faults: self.link_fault.clone(),
            seed,
            ..plain
        })
    }
}

/// A `--program` given beside a saved scenario runs in place of its own, to try a repair.
fn replay(mut scenario: Scenario, design: &DesignOptions, run: &RunOptions) -> Result<Scenario> {
    ensure!(run.seed.is_none(), "a scenario holds its own seed, so leave out `--seed`");
    let n = scenario.ids.len();
    ensure!(
        design.size()?.is_none_or(|given| given == n),
        "the scenario has {n} nodes, unlike `-n`"
    );
    if design.named()?.is_some() {
        let (given, own) = (design.protocol()?, &scenario.protocol);
        let same = given.program().steps == own.program().steps;
        ensure!(
            same || given.builtin().is_none(),
            "the scenario runs `{}`, not `{}`",
            own.name(),
            given.name()
        );
        if !same {
            scenario.schedule.clear();
        }
        scenario.protocol = given;
    }
    Ok(scenario)
}
