//! Why a source file is refused, and where.

use std::sync::Arc;

use proc_macro2::Span;

use crate::{Position, Source};

/// A source file that is not a valid protocol. It prints as `file:line:column: reason`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {reason}")]
pub struct Error {
    /// Where the fault is.
    pub position: Position,
    /// What is wrong there.
    pub reason: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Position {
    pub(crate) fn at(source: &Arc<Source>, span: Span) -> Self {
        let start = span.start();
        Self { source: source.clone(), line: start.line.max(1), column: start.column + 1 }
    }

    pub(crate) fn start(source: &Arc<Source>) -> Self {
        Self { source: source.clone(), line: 1, column: 1 }
    }

    pub(crate) fn error(self, reason: impl Into<String>) -> Error {
        Error { position: self, reason: reason.into() }
    }
}

/// The reason for refusing an unknown name, with the nearest known one if it is close.
pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let typed = name.to_lowercase();
    let nearest = known
        .map(|known| (strsim::jaro(&typed, &known.to_lowercase()), known))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, known)) => format!("there is no {what} `{name}`; did you mean `{known}`?"),
        None => format!("there is no {what} `{name}`"),
    }
}
