//! `--scheduler`, in the verbs that take one and in those that take several.

use anyhow::Result;
use itertools::Itertools;
use ringsmith_sim::ring::Scheduler;

fn names() -> String {
    Scheduler::ALL.iter().map(|scheduler| format!("`{scheduler}`")).join(", ")
}

pub fn help_for_one() -> String {
    format!("Who moves in a step: one of {} [default: {}]", names(), Scheduler::default())
}

pub fn help_for_several() -> String {
    format!("Who moves in a step: {}, a list or `all` [default: {}]", names(), Scheduler::default())
}

/// The schedulers that were listed, or else the default.
pub fn several(text: Option<&str>) -> Result<Vec<Scheduler>> {
    Ok(text.map_or(Ok(vec![Scheduler::default()]), Scheduler::list)?)
}
