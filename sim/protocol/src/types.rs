//! The types of the language. Each is a fixed number of words.

use std::fmt;

use itertools::Itertools;

use crate::Operand;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Word,
    Bool,
    Port,
    /// The declared message, of this many words. Without a declaration a message is a `Word`.
    Message(usize),
    Tuple(Vec<Type>),
    /// `[T; 2]`, indexed by a port.
    PerPort(Box<Type>),
    /// The type of an expression that control never leaves.
    Never,
}

impl Type {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn words(&self) -> usize {
        match self {
            Self::Word | Self::Bool | Self::Port => 1,
            Self::Message(words) => *words,
            Self::Tuple(parts) => parts.iter().map(Self::words).sum(),
            Self::PerPort(each) => 2 * each.words(),
            Self::Never => 0,
        }
    }

    /// Like `words`, but empty tuples count too, so that it bounds the size of the type itself.
    pub fn parts(&self) -> usize {
        match self {
            Self::Tuple(parts) => 1 + parts.iter().map(Self::parts).sum::<usize>(),
            Self::PerPort(each) => (2 * each.parts()).min(1 << 16),
            other => other.words().max(1),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word => write!(f, "Word"),
            Self::Bool => write!(f, "bool"),
            Self::Port => write!(f, "Port"),
            Self::Message(_) => write!(f, "Message"),
            Self::Tuple(parts) => write!(f, "({})", parts.iter().join(", ")),
            Self::PerPort(each) => write!(f, "[{each}; 2]"),
            Self::Never => write!(f, "!"),
        }
    }
}

/// The result of an expression. No later assignment changes its words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub ty: Type,
    pub words: Vec<Operand>,
}

impl Value {
    pub const UNIT: Self = Self { ty: Type::UNIT, words: Vec::new() };
    pub const NEVER: Self = Self { ty: Type::Never, words: Vec::new() };

    pub fn scalar(ty: Type, word: Operand) -> Self {
        Self { ty, words: vec![word] }
    }

    pub fn is_never(&self) -> bool {
        self.ty == Type::Never
    }
}
