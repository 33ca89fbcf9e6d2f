//! Names for the bits of a model.

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Into the design.
    Input,
    /// Out of the design.
    Output,
    /// Both ways.
    Inout,
}

/// A port, or a public vector or array, as declared.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its hierarchical name below the top module, such as `g[3].c.ready`.
    pub name: String,
    /// Its direction, if it is a port of the top module.
    pub direction: Option<Direction>,
    /// The index of its most significant bit.
    pub left: i64,
    /// The index of its least significant bit.
    pub right: i64,
    /// The indices of its words, if it is an array.
    pub words: Option<std::ops::Range<i64>>,
}

impl Variable {
    /// The number of bits, in each word if it is an array.
    pub fn width(&self) -> usize {
        self.left.abs_diff(self.right) as usize + 1
    }
}

/// Adjacent bits of a vector, or of one word of an array.
///
/// A signal means the same in every model of one library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub(crate) variable: usize,
    pub(crate) word: usize,
    pub(crate) lowest: usize,
    pub(crate) width: usize,
}

impl Signal {
    /// The number of bits.
    pub fn width(self) -> usize {
        self.width
    }

    /// `width` bits, of which the lowest is `lowest` places above this signal's.
    ///
    /// # Panics
    /// If they are not all within this signal.
    #[must_use]
    pub fn slice(self, lowest: usize, width: usize) -> Self {
        assert!(lowest <= self.width && width <= self.width - lowest, "the slice is out of range");
        Self { lowest: self.lowest + lowest, width, ..self }
    }

    /// One bit, counted from the least significant.
    #[must_use]
    pub fn bit(self, position: usize) -> Self {
        self.slice(position, 1)
    }

    /// Both as one signal, if `next` follows straight on from this one.
    pub(crate) fn join(self, next: Self) -> Option<Self> {
        let follows = (self.variable, self.word, self.lowest + self.width)
            == (next.variable, next.word, next.lowest);
        follows.then_some(Self { width: self.width + next.width, ..self })
    }
}
