//! A rule file, before it has a size.

use std::sync::Arc;

use itertools::Itertools;

use crate::error::Mistake;
use crate::syntax::{Statement, StatementKind};
use crate::{Algorithm, Builtin, Error, MAX_BYTES, MAX_CELLS, Params, elaborate, intern, parse};

const UNNAMED: &str = "unnamed";
const MISTAKES_SHOWN: usize = 20;

/// The text of a ring algorithm. Copies are cheap.
#[derive(Clone, Debug)]
pub struct RuleFile(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    path: String,
    text: String,
    is_builtin: bool,
    statements: Vec<(usize, Statement)>,
}

/// Two files are the same wherever they were read from.
impl PartialEq for RuleFile {
    fn eq(&self, other: &Self) -> bool {
        (self.text(), self.is_builtin()) == (other.text(), other.is_builtin())
    }
}

impl Eq for RuleFile {}

impl From<Builtin> for RuleFile {
    fn from(builtin: Builtin) -> Self {
        Self::read(format!("{}.ring", builtin.name), builtin.text, true)
    }
}

impl RuleFile {
    /// Takes any text; [`at`](Self::at) reports its mistakes, as being in `path`.
    pub fn new(path: impl Into<String>, text: &str) -> Self {
        Self::read(path.into(), text, false)
    }

    fn read(path: String, text: &str, is_builtin: bool) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let statements = if text.len() <= MAX_BYTES { parse::statements(&text) } else { vec![] };
        Self(Arc::new(Contents { path, text, is_builtin, statements }))
    }

    /// The algorithm for `n` cells, with `params` in place of the file's own values.
    pub fn at(&self, n: usize, params: &Params) -> Result<Algorithm, Error> {
        if !(2..=MAX_CELLS).contains(&n) {
            return Err(Error::Size(n));
        }
        if self.text().len() > MAX_BYTES {
            let reason = format!("a rule file has at most {MAX_BYTES} bytes");
            return Err(self.refuse(vec![Mistake::new(0, reason)]));
        }
        let is_whole = !self.kinds().any(|kind| matches!(kind, StatementKind::Broken { .. }));
        if let Some(name) = params.keys().find(|name| is_whole && !self.has_param(name)) {
            let known = self.params().map(|name| format!("`{name}`")).join(", ");
            return Err(Error::Param { ring: self.name(), name: name.clone(), known });
        }
        elaborate::algorithm(self, n, params)
    }

    /// What the file is called in messages.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The text, with plain line ends.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Whether it is from the [`CATALOGUE`](crate::CATALOGUE). A user's copy is not.
    pub fn is_builtin(&self) -> bool {
        self.0.is_builtin
    }

    /// The design's name.
    pub fn name(&self) -> &'static str {
        self.heading().map_or(UNNAMED, |(_, name)| intern(name))
    }

    /// The comments above the name, as one paragraph.
    pub fn summary(&self) -> String {
        let above = self.heading().map_or("", |(at, _)| &self.text()[..at]);
        let comments = above.lines().filter_map(|line| line.trim_start().strip_prefix("//"));
        let is_gap = |c: char| c.is_whitespace() || c.is_control();
        let words = comments.flat_map(|line| line.trim_start_matches('/').split(is_gap));
        words.filter(|word| !word.is_empty()).join(" ")
    }

    /// The names of its parameters.
    pub fn params(&self) -> impl Iterator<Item = &str> {
        self.kinds().filter_map(|kind| match kind {
            StatementKind::Param(name, _) => Some(name.text.as_str()),
            _ => None,
        })
    }

    /// Whether it has this parameter.
    pub fn has_param(&self, name: &str) -> bool {
        self.params().contains(&name)
    }

    /// The text of each statement, from its keyword on.
    pub fn statement_texts(&self) -> impl Iterator<Item = &str> {
        self.statements()
            .iter()
            .map(|(base, statement)| &self.text()[*base..][statement.span.clone()])
    }

    fn heading(&self) -> Option<(usize, &str)> {
        self.statements().iter().find_map(|(base, statement)| match &statement.kind {
            StatementKind::Ring(name) => Some((base + statement.span.start, name.text.as_str())),
            _ => None,
        })
    }

    fn kinds(&self) -> impl Iterator<Item = &StatementKind> {
        self.statements().iter().map(|(_, statement)| &statement.kind)
    }

    pub(crate) fn statements(&self) -> &[(usize, Statement)] {
        &self.0.statements
    }

    pub(crate) fn refuse(&self, mistakes: Vec<Mistake>) -> Error {
        let shown =
            mistakes.into_iter().sorted().dedup_by(|a, b| a.at == b.at).take(MISTAKES_SHOWN);
        let mistakes = shown.map(|mistake| mistake.locate(self.text())).collect();
        Error::Mistakes { file: self.path().into(), mistakes }
    }
}
