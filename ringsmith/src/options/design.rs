//! Which design a verb works on.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};

use ringsmith_protocol::Builtin;
use ringsmith_sim::election::Protocol;
use ringsmith_sim::ring::{
    Additions, CATALOGUE, Params, RingError, RingModel, RuleFile, builtin, with_states,
};
use ringsmith_sim::{files, rules, typed};

use super::additions::AdditionOptions;
use super::params::ParamOptions;
use crate::output::note;

/// The design and its size.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Design")]
pub struct DesignOptions {
    /// A ring or an election, as named by `ringsmith list`
    #[arg(value_name = "DESIGN")]
    pub design: Option<String>,

    /// Ring size [default: 8]; `check` and `prove` also take a range such as 2..9
    #[arg(short = 'n', value_name = "N", value_parser = sizes)]
    sizes: Option<Sizes>,

    /// K for dijkstra-k [default: N]
    #[arg(long, value_name = "K", value_parser = typed::number::<u32>)]
    states: Option<u32>,

    #[command(flatten)]
    additions: AdditionOptions,

    /// Your own ring, as a rule file, in place of DESIGN
    #[arg(long, value_name = "FILE", conflicts_with_all = ["design", "program"])]
    pub rules: Option<PathBuf>,

    #[command(flatten)]
    params: ParamOptions,

    /// The rule file is read once, since it may be a pipe.
    #[arg(skip)]
    rule_file: OnceLock<RuleFile>,

    /// Your own election protocol, in place of DESIGN
    #[arg(long, value_name = "FILE", conflicts_with = "design")]
    pub program: Option<PathBuf>,
}

/// The size of a ring that names none.
pub const DEFAULT_SIZE: usize = 8;

pub(super) const ONE_VALUE: &str =
    "`--param` takes one value here; `check` and `prove` take several";

#[derive(Clone)]
pub(super) struct Sizes(pub Vec<usize>);

pub(super) fn sizes(text: &str) -> Result<Sizes> {
    let sizes = typed::sizes(text)?;
    ensure!(sizes.iter().all(|&n| n >= 2), "a ring needs at least 2 processes");
    Ok(Sizes(sizes))
}

/// Reads a rule file. Its mistakes show once it is given a size.
pub fn read_rules(path: &Path) -> Result<RuleFile> {
    // UTF-16 takes twice the bytes.
    let text = files::read_text(path, 2 * rules::MAX_BYTES as u64 + 2)?;
    Ok(RuleFile::new(path.display().to_string(), &text))
}

/// What the user named, in the catalogue's spelling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named<'a> {
    Ring(&'static str),
    Election(&'static str),
    Program(&'a Path),
}

impl Named<'_> {
    /// The built-in ring or election of this name, in any spelling.
    pub fn built_in(text: &str) -> Result<Self> {
        let rings = CATALOGUE.iter().map(|ring| (ring.name, Self::Ring(ring.name)));
        let elections = Builtin::ALL.map(|it| (it.name(), Self::Election(it.name())));
        Ok(typed::choice("design", text, rings.chain(elections), |(name, _)| name)?.1)
    }
}

impl DesignOptions {
    /// The design, or `None` if it was left out.
    pub fn named(&self) -> Result<Option<Named<'_>>> {
        let named = match (&self.program, &self.design) {
            (Some(path), _) => Named::Program(path),
            _ if self.rules.is_some() => Named::Ring(self.rule_file()?.name()),
            (None, Some(text)) => Named::built_in(text)?,
            (None, None) => return Ok(None),
        };
        if !matches!(named, Named::Ring(_)) {
            ensure!(!self.additions().arbiter, "`--arbiter` wraps a token ring, not an election");
            if let Some(option) = self.additions().options().next() {
                bail!("`{option}` is for rings; an election's node has a reset, and no protection");
            }
            ensure!(self.states.is_none(), "`--states` is for dijkstra-k, not for an election");
            ensure!(
                self.params.iter().next().is_none(),
                "`--param` is for rings, not for an election"
            );
        }
        Ok(Some(named))
    }

    /// The design, which must have been given.
    pub fn required(&self) -> Result<Named<'_>> {
        match self.named()? {
            Some(named) => Ok(named),
            None => bail!("name a design, such as `three-bit`; `ringsmith list` shows them all"),
        }
    }

    /// The one size given with `-n`, if any.
    pub fn size(&self) -> Result<Option<usize>> {
        match self.sizes() {
            None => Ok(None),
            Some(&[n]) => Ok(Some(n)),
            Some(_) => {
                bail!("`-n` takes one size here; `check`, `prove` and `compare` take several")
            }
        }
    }

    /// The size given with `-n`, or else the default.
    pub fn size_or_default(&self) -> Result<usize> {
        Ok(self.size()?.unwrap_or(DEFAULT_SIZE))
    }

    /// Refuses a size that is not the number of IDs listed.
    pub fn ensure_size_suits(&self, ids: &[u32]) -> Result<()> {
        let nodes = ids.len();
        ensure!(self.size()?.is_none_or(|n| n == nodes), "`-n` disagrees with the {nodes} `--ids`");
        Ok(())
    }

    /// The model of the ring that DESIGN names.
    pub fn ring(&self) -> Result<RingModel> {
        let file = self.rule_file()?;
        let (size, params) = (self.size()?, self.params_for(file)?);
        let n = size.unwrap_or_else(|| default_size(file, &params));
        Ok(RingModel::from_rules(file, n, &params)?.with(self.additions())?)
    }

    /// The ring at every size and with all the parameters given. Those that its file rules out are
    /// skipped with a note, if that leaves any.
    pub fn rings(&self) -> Result<Vec<RingModel>> {
        let file = self.rule_file()?;
        let rings = self.at_each_size(file, &self.combinations(file)?)?;
        Ok(rings.into_iter().map(|ring| ring.with(self.additions())).collect::<Result<_, _>>()?)
    }

    /// Like [`rings`](Self::rings), for another file, and with its own parameters.
    pub fn rings_of(&self, file: &RuleFile) -> Result<Vec<RingModel>> {
        self.at_each_size(file, &[Params::new()])
    }

    fn at_each_size(&self, file: &RuleFile, combinations: &[Params]) -> Result<Vec<RingModel>> {
        let default = [combinations.first().map_or(DEFAULT_SIZE, |it| default_size(file, it))];
        let sizes = self.sizes().unwrap_or(&default);
        let cases = combinations.iter().flat_map(|params| sizes.iter().map(move |&n| (n, params)));
        those_allowed(cases.map(|(n, params)| RingModel::from_rules(file, n, params)))
    }

    fn additions(&self) -> Additions {
        self.additions.into()
    }

    /// The rules that DESIGN or `--rules` names.
    fn rule_file(&self) -> Result<&RuleFile> {
        if let Some(file) = self.rule_file.get() {
            return Ok(file);
        }
        let file = match &self.rules {
            Some(path) => read_rules(path)?,
            None => match self.required()? {
                Named::Ring(name) => builtin(name)?,
                _ => bail!("this needs a ring, not an election"),
            },
        };
        Ok(self.rule_file.get_or_init(|| file))
    }

    fn combinations(&self, file: &RuleFile) -> Result<Vec<Params>> {
        let all = self.params.combinations(file)?;
        ensure!(
            self.states.is_none() || !all[0].contains_key("K"),
            "`--states` and `--param` both set K"
        );
        Ok(all
            .iter()
            .map(|params| with_states(file, params, self.states))
            .collect::<Result<_, _>>()?)
    }

    /// The one value given to each of the parameters of `file`.
    fn params_for(&self, file: &RuleFile) -> Result<Params> {
        match self.combinations(file)?.as_slice() {
            [params] => Ok(params.clone()),
            _ => bail!(ONE_VALUE),
        }
    }

    /// Whether all that these options say is true of `ring`.
    pub fn agree_with(&self, ring: &RingModel) -> Result<bool> {
        let algorithm = ring.algorithm();
        let is_same_design = match self.named()? {
            None => true,
            Some(Named::Ring(_)) => *self.rule_file()? == algorithm.file,
            Some(_) => false,
        };
        let is_set = |(name, &value): (&String, &i64)| algorithm.param(name) == Some(value);
        Ok(is_same_design
            && self.size()?.is_none_or(|n| n == ring.n())
            && self.params_for(&algorithm.file)?.iter().all(is_set)
            && self.additions().union(ring.additions()) == ring.additions())
    }

    /// The protocol that DESIGN or `--program` names.
    pub fn protocol(&self) -> Result<Protocol> {
        match self.required()? {
            Named::Election(name) => Ok(Protocol::named(name)?),
            Named::Program(path) => Ok(Protocol::read(path)?),
            Named::Ring(name) => bail!("`{name}` is a token ring, not an election"),
        }
    }

    /// These options, with whatever they leave out taken from a design that already exists.
    pub fn or_else(
        &self,
        design: &str,
        n: usize,
        states: Option<u32>,
        additions: Additions,
    ) -> Self {
        let named = self.design.is_some() || self.program.is_some() || self.rules.is_some();
        let same = !named || matches!(self.named(), Ok(Some(Named::Ring(name))) if name == design);

        Self {
            design: if named { self.design.clone() } else { Some(design.into()) },
            sizes: self.sizes.clone().or(Some(Sizes(vec![n]))),
            states: self.states.or(states.filter(|_| same)),
            additions: self.additions().union(additions).into(),
            ..self.clone()
        }
    }

    /// Every size given with `-n`, if any.
    pub fn sizes(&self) -> Option<&[usize]> {
        self.sizes.as_ref().map(|sizes| sizes.0.as_slice())
    }
}

/// Skips, with a note, the cases that their file rules out, if that leaves any.
pub(super) fn those_allowed<T>(
    cases: impl Iterator<Item = Result<T, RingError>>,
) -> Result<Vec<T>> {
    let (mut allowed, mut skipped) = (Vec::new(), Vec::new());
    for case in cases {
        match case {
            Err(RingError::Rules(unmet @ rules::Error::Unmet { .. })) => skipped.push(unmet),
            case => allowed.push(case?),
        }
    }
    if allowed.is_empty() {
        bail!(skipped.remove(0));
    }
    skipped.iter().for_each(|unmet| note(format_args!("skipped: {unmet}")));
    Ok(allowed)
}

/// The usual size, or the nearest below it that `file` does not rule out.
fn default_size(file: &RuleFile, params: &Params) -> usize {
    let is_allowed = |&n: &usize| !matches!(file.at(n, params), Err(rules::Error::Unmet { .. }));
    (2..=DEFAULT_SIZE).rev().find(is_allowed).unwrap_or(DEFAULT_SIZE)
}
