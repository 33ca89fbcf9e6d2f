//! `--param`, which a rule file and the user's Verilog share.

use anyhow::{Context as _, Result, bail, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command};
use itertools::Itertools;
use ringsmith_sim::ring::{Params, RuleFile};
use ringsmith_sim::typed;

/// The group of options that name Verilog, which only some verbs have.
pub(super) const SOURCES: &str = "sources";
const ID: &str = "param";
const MAX_COMBINATIONS: usize = 4096;

/// Each `--param NAME=VALUE`. Every group of options that reads them holds a copy.
#[derive(Clone, Default)]
pub struct ParamOptions {
    settings: Vec<(String, String)>,
    /// Whether there is Verilog to take the names that a rule file lacks.
    has_verilog: bool,
}

impl clap::Args for ParamOptions {
    fn augment_args(command: Command) -> Command {
        if command.get_arguments().any(|option| option.get_id() == ID) {
            return command;
        }
        let help = "Set a parameter of the rule file, of your top module, or of both; repeatable. \
                    `check` and `prove` also take a range, such as K=3..6";
        let option = Arg::new(ID).long(ID).value_name("NAME=VALUE").help(help);
        command.arg(option.action(ArgAction::Append).value_parser(setting))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ParamOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let settings = matches.get_many(ID).into_iter().flatten().cloned().collect();
        Ok(Self { settings, has_verilog: matches.try_contains_id(SOURCES).unwrap_or(false) })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

fn setting(text: &str) -> Result<(String, String)> {
    let (name, value) = super::values::setting("--param", "NAME=VALUE", text)?;
    Ok((name.into(), value.into()))
}

impl ParamOptions {
    /// Each name and its value, as typed.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Every combination of the values that are meant for `file`.
    pub fn combinations(&self, file: &RuleFile) -> Result<Vec<Params>> {
        let own = self.iter().filter(|(name, _)| file.has_param(name) || !self.has_verilog);
        if let Some((name, _)) = own.clone().duplicates_by(|(name, _)| *name).next() {
            bail!("`--param` sets `{name}` twice");
        }
        let mut all = vec![Params::new()];
        for (name, text) in own {
            ensure!(name != "N", "`-n` sets N");
            let values = values(text).with_context(|| format!("`--param {name}`"))?;
            ensure!(
                all.len() * values.len() <= MAX_COMBINATIONS,
                "`--param` gives more than {MAX_COMBINATIONS} combinations"
            );
            let with = |(mut params, value): (Params, i64)| {
                params.insert(name.into(), value);
                params
            };
            all = all.into_iter().cartesian_product(values).map(with).collect();
        }
        Ok(all)
    }
}

/// A number, `true` or `false`, or a list of numbers and ranges.
fn values(text: &str) -> Result<Vec<i64>> {
    if let Ok(truth) = text.to_lowercase().parse::<bool>() {
        return Ok(vec![truth.into()]);
    }
    let mut values = Vec::new();
    for item in typed::items(text) {
        let ends = typed::range_ends(item).filter(|(low, _)| !low.is_empty());
        let (low, high) = ends.unwrap_or((item, item));
        let (low, high) = (typed::integer(low)?, typed::integer(high)?);
        ensure!(low <= high, "the range `{item}` runs backwards");
        values.extend((low..=high).take(MAX_COMBINATIONS + 1));
    }
    ensure!(!values.is_empty(), "`{text}` names no number");
    Ok(values)
}
