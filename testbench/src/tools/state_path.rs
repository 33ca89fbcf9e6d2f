//! Where a ring's Verilog keeps each cell's state.

use std::fmt;
use std::str::FromStr;

use ringsmith_hdl::is_identifier;
use ringsmith_sim::ring::StateBit;

/// Why a state path leads to no flip-flop.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StatePathError {
    /// The pattern is malformed.
    #[error(
        "`{0}` is not a state path: give a hierarchical name that holds {{i}}, \
         such as `g[{{i}}].c.{{field}}` or `{{field}}[{{i}}]`"
    )]
    Malformed(String),
    /// The design has no such signal.
    #[error("the state path leads to `{0}`, but the design has no such signal below its top")]
    NotFound(String),
    /// The signal is too wide or too narrow for the field.
    #[error("the state path leads to `{path}`, which has {found} bit(s) where {needed} are needed")]
    WrongWidth {
        /// The signal.
        path: String,
        /// Its width.
        found: usize,
        /// The width that the field calls for.
        needed: usize,
    },
    /// The signal does not keep a value that is put into it.
    #[error("the state path leads to `{0}`, which is not a flip-flop: it does not keep a value")]
    NotRegister(String),
    /// Two different bits of state lead to one place.
    #[error("the state path leads to `{0}` for more than one field: add {{field}} to it")]
    Shared(String),
}

/// The declared range of a vector, `[left:right]`. The bit at `right` is the least significant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitRange {
    /// The index of the most significant bit.
    pub left: i64,
    /// The index of the least significant bit.
    pub right: i64,
}

impl BitRange {
    /// The number of bits.
    pub fn width(self) -> usize {
        self.left.abs_diff(self.right) as usize + 1
    }

    fn position(self, index: i64) -> Option<usize> {
        let indices = self.left.min(self.right)..=self.left.max(self.right);
        indices.contains(&index).then(|| index.abs_diff(self.right) as usize)
    }
}

/// A pattern for the hierarchical names of the state, below the top module.
///
/// `{i}` stands for the cell's number and `{field}` for the field's name. A field of W bits is a
/// register of its own (`g[{i}].c.{field}`), a word of an array (`{field}[{i}]`), the i-th W bits
/// of one vector (also `{field}[{i}]`), or one vector for each bit (`{field}{bit}[{i}]`). `{bit}`
/// is empty for a field of one bit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatePath(String);

impl StatePath {
    /// The name that the pattern gives to a flip-flop, or to its whole field if it has no `{bit}`.
    pub fn expand(&self, bit: StateBit) -> String {
        let position = if bit.field.bits > 1 { bit.position.to_string() } else { String::new() };
        self.filled(bit.cell, bit.field.name, &position)
    }

    fn filled(&self, cell: usize, field: &str, bit: &str) -> String {
        self.0.replace("{i}", &cell.to_string()).replace("{field}", field).replace("{bit}", bit)
    }

    /// The variable's own name, without the instances above it or the indices after it.
    pub fn variable(&self, bit: StateBit) -> String {
        let path = self.expand(bit);
        let last = path.rsplit('.').next().unwrap_or(&path);
        last.split('[').next().unwrap_or(last).to_owned()
    }

    /// Finds a flip-flop, as a signal and a position from its least significant bit.
    /// `look_up` finds a vector, or a word of an array, by its full name.
    pub fn locate<T>(
        &self,
        bit: StateBit,
        look_up: impl Fn(&str) -> Option<(T, BitRange)>,
    ) -> Result<(T, usize), StatePathError> {
        let path = self.expand(bit);
        let (bit, width) =
            if self.0.contains("{bit}") { (0, 1) } else { (bit.position, bit.field.bits) };
        if let Some((signal, range)) = look_up(&path) {
            if range.width() != width {
                return Err(StatePathError::WrongWidth {
                    path,
                    found: range.width(),
                    needed: width,
                });
            }
            return Ok((signal, bit));
        }
        let selected = path.strip_suffix(']').and_then(|path| path.rsplit_once('['));
        let found = selected.and_then(|(vector, index)| {
            let (signal, range) = look_up(vector)?;
            let first = index.parse::<i64>().ok()?.checked_mul(width as i64)?;
            let ends = [range.position(first)?, range.position(first + width as i64 - 1)?];
            Some((signal, ends[0].min(ends[1]) + bit))
        });
        found.ok_or(StatePathError::NotFound(path))
    }
}

impl FromStr for StatePath {
    type Err = StatePathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = Self(text.trim().to_owned());
        let is_index =
            |index: &str| index.strip_suffix(']').is_some_and(|n| n.parse::<u32>().is_ok());
        let is_step = |step: &str| {
            let mut parts = step.split('[');
            parts.next().is_some_and(is_identifier) && parts.all(is_index)
        };
        if text.contains("{i}") && pattern.filled(0, "field", "0").split('.').all(is_step) {
            Ok(pattern)
        } else {
            Err(StatePathError::Malformed(text.to_owned()))
        }
    }
}

impl fmt::Display for StatePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
