//! Where a ring's Verilog keeps each cell's state.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use regex::Regex;
use ringsmith_sim::ring::StateBit;

use crate::pattern::pattern;

/// One step of a hierarchical name: a plain or an escaped name, its indices, and a dot or the end.
static STEP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:([A-Za-z_][0-9A-Za-z_$]*)|\\([!-~]+)(?: +|$))((?:\[[0-9]{1,9}\])*)(\.|$)")
});

/// Why a state path leads to no flip-flop.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StatePathError {
    /// The pattern is malformed.
    #[error(
        "`{0}` is not a state path: give a hierarchical name that holds {{i}}, \
         such as `g[{{i}}].c.{{field}}` or `{{field}}[{{i}}]`"
    )]
    Malformed(String),
    /// A field's own name does not fit the pattern.
    #[error("`--field` leads to `{0}`, which is not a hierarchical name")]
    FieldName(String),
    /// The design has no such signal.
    #[error(
        "the state path leads to `{0}`, but the design has no such signal below its top; \
         `--field FIELD=NAME` gives a field another name"
    )]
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

    /// Where the `index`-th `width` bits start, counted from the least significant bit.
    pub(crate) fn slice(self, index: i64, width: usize) -> Option<usize> {
        let first = index.checked_mul(width as i64)?;
        Some(self.position(first)?.min(self.position(first + width as i64 - 1)?))
    }

    /// The position of a bit, counted from the least significant.
    pub(crate) fn position(self, index: i64) -> Option<usize> {
        let indices = self.left.min(self.right)..=self.left.max(self.right);
        indices.contains(&index).then(|| index.abs_diff(self.right) as usize)
    }
}

/// A pattern for the hierarchical names of the state, below the top module.
///
/// `{i}` stands for the cell's number and `{field}` for the field's name. A field of W bits is a
/// register of its own (`g[{i}].c.{field}`), a word of an array (`{field}[{i}]`), the i-th W bits
/// of one vector (also `{field}[{i}]`), or one vector for each bit (`{field}{bit}[{i}]`). `{bit}`
/// is empty for a field of one bit. An escaped name runs from its backslash to a space or the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatePath {
    pattern: String,
    /// The user's names for fields.
    fields: BTreeMap<String, String>,
    /// Where bits lie that are no plain vector or word, by their name and their position in it.
    members: Arc<Members>,
}

/// For a name and a position in it: a whole vector or word, and the position there.
pub type Members = BTreeMap<(String, usize), (String, usize)>;

/// The steps of a hierarchical name, each as a name without its escape, and its indices.
fn steps(mut path: &str) -> Option<Vec<(&str, &str)>> {
    let mut steps = Vec::new();
    loop {
        let (whole, [name, indices, dot]) = STEP.captures(path)?.extract();
        steps.push((name, indices));
        if dot.is_empty() {
            return Some(steps);
        }
        path = &path[whole.len()..];
    }
}

/// A name without the index at its end, and that index.
pub(crate) fn split_index(name: &str) -> Option<(&str, i64)> {
    let (vector, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((vector, index.parse().ok()?))
}

impl StatePath {
    /// Puts `name` in place of a field's own name. It may have indices, dots and `{bit}`.
    pub fn with_field(mut self, field: &str, name: &str) -> Result<Self, StatePathError> {
        let ending = if name.contains('\\') && !name.contains(' ') { " " } else { "" };
        self.fields.insert(field.to_owned(), format!("{name}{ending}"));
        let example = self.filled(0, field, "0");
        if steps(&example).is_some() { Ok(self) } else { Err(StatePathError::FieldName(example)) }
    }

    /// Says where the bits lie that only a compiler can place, such as the members of a struct.
    pub(crate) fn with_members(self, members: Members) -> Self {
        Self { members: Arc::new(members), ..self }
    }

    /// The name that the pattern gives to a flip-flop, or to its whole field if it has no `{bit}`.
    /// Escapes are left out, as tools leave them out.
    pub fn expand(&self, bit: StateBit) -> String {
        let path = self.in_verilog(bit);
        match path.contains('\\').then(|| steps(&path)).flatten() {
            Some(steps) => steps.iter().map(|(name, indices)| format!("{name}{indices}")).join("."),
            None => path,
        }
    }

    /// The same name as Verilog writes it.
    pub(crate) fn in_verilog(&self, bit: StateBit) -> String {
        let position = if bit.field.bits > 1 { bit.position.to_string() } else { String::new() };
        self.filled(bit.cell, bit.field.register, &position)
    }

    fn filled(&self, cell: usize, field: &str, bit: &str) -> String {
        let field = self.fields.get(field).map_or(field, String::as_str);
        let named = self.pattern.replace("{field}", field);
        named.replace("{i}", &cell.to_string()).replace("{bit}", bit)
    }

    /// The names along the path, without their indices. One of them is the variable's: the last,
    /// unless the path goes on into a struct.
    pub fn variables(&self, bit: StateBit) -> Vec<String> {
        let path = self.in_verilog(bit);
        steps(&path).into_iter().flatten().map(|(name, _)| name.to_owned()).collect()
    }

    /// The position of a bit in the signal that [`expand`](Self::expand) names, and its width.
    pub(crate) fn position(&self, bit: StateBit) -> (usize, usize) {
        let has_bit = |text: &String| text.contains("{bit}");
        let is_one_bit =
            has_bit(&self.pattern) || self.fields.get(bit.field.register).is_some_and(has_bit);
        if is_one_bit { (0, 1) } else { (bit.position, bit.field.bits) }
    }

    /// Finds a flip-flop, as a signal and a position from its least significant bit.
    /// `look_up` finds a vector, or a word of an array, by its full name.
    pub fn locate<T>(
        &self,
        bit: StateBit,
        look_up: impl Fn(&str) -> Option<(T, BitRange)>,
    ) -> Result<(T, usize), StatePathError> {
        let path = self.expand(bit);
        let (bit, width) = self.position(bit);
        if let Some((whole, position)) = self.members.get(&(path.clone(), bit))
            && let Some((signal, range)) = look_up(whole)
            && *position < range.width()
        {
            return Ok((signal, *position));
        }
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
        let found = split_index(&path).and_then(|(vector, index)| {
            let (signal, range) = look_up(vector)?;
            Some((signal, range.slice(index, width)? + bit))
        });
        found.ok_or(StatePathError::NotFound(path))
    }
}

impl FromStr for StatePath {
    type Err = StatePathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = text.trim().to_owned();
        let pattern = Self { pattern, fields: BTreeMap::new(), members: Arc::default() };
        // `{field}` alone leaves the whole name, with its `{i}`, to each field.
        if (text.contains("{i}") || text.trim() == "{field}")
            && steps(&pattern.filled(0, "field", "0")).is_some()
        {
            Ok(pattern)
        } else {
            Err(StatePathError::Malformed(text.to_owned()))
        }
    }
}

impl fmt::Display for StatePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.pattern)?;
        self.fields.iter().try_for_each(|(field, name)| write!(f, ", {field}={name}"))
    }
}
