//! A node's two ports.

use std::fmt;

/// One of a node's two ports. As a word, left is 0 and right is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Port {
    /// Faces the node before, unless the ports are swapped.
    Left = 0,
    /// Faces the node after, unless the ports are swapped.
    Right = 1,
}

impl Port {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The port that a word stands for.
    #[inline]
    pub fn from_word(word: u32) -> Self {
        if word == 0 { Self::Left } else { Self::Right }
    }

    /// `left` or `right`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
        }
    }

    /// The node's other port.
    #[inline]
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
