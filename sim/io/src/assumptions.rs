//! What a verdict assumed and left out.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The limits of one verdict, each a short sentence with no capital and no full stop.
///
/// Whoever knows of a limit adds it, and the verb ends its report with [`close`](Self::close).
///
/// ```
/// use ringsmith_io::assumptions::Assumptions;
///
/// let mut assumptions = Assumptions::default();
/// assumptions.add("`go` was tied high");
/// let mut json = serde_json::json!({ "verdict": "pass" });
/// let text = assumptions.close(&mut json, "pass\n");
/// assert_eq!(text, "pass\n\nAssumed or left out:\n  - `go` was tied high\n");
/// assert_eq!(json["assumptions"][0], "`go` was tied high");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Assumptions(Vec<String>);

/// How many names [`some_of`] spells out.
const NAMES_SHOWN: usize = 4;

impl Assumptions {
    /// Adds one, unless it is there already.
    pub fn add(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.0.contains(&sentence) {
            self.0.push(sentence);
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Lists them in the object `json` as `assumptions`, and returns `text` with them at its end.
    #[must_use]
    pub fn close(&self, json: &mut Value, text: impl fmt::Display) -> String {
        json["assumptions"] = self.0.clone().into();
        format!("{}\n{self}", text.to_string().trim_end())
    }
}

/// The first few of some names from a design, such as "`a`, `b`, `c`, `d` and 7 more".
pub fn some_of(names: &[impl fmt::Display]) -> String {
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("`{name}`")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A paragraph of its own, or nothing if there are none.
impl fmt::Display for Assumptions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_empty() {
            writeln!(out, "\nAssumed or left out:")?;
        }
        self.0.iter().try_for_each(|sentence| writeln!(out, "  - {sentence}"))
    }
}

impl<S: Into<String>> Extend<S> for Assumptions {
    fn extend<I: IntoIterator<Item = S>>(&mut self, sentences: I) {
        sentences.into_iter().for_each(|sentence| self.add(sentence));
    }
}

impl<S: Into<String>> FromIterator<S> for Assumptions {
    fn from_iter<I: IntoIterator<Item = S>>(sentences: I) -> Self {
        let mut all = Self::default();
        all.extend(sentences);
        all
    }
}

impl IntoIterator for Assumptions {
    type Item = String;
    type IntoIter = std::vec::IntoIter<String>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
