//! The width of a node's IDs, which is also that of all its words.

/// The widths that the node is built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IdWidth {
    /// IDs up to 255.
    Eight,
    /// IDs up to 65,535.
    Sixteen,
}

/// Why no node suits the IDs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WidthError {
    /// The node is not built in this width.
    #[error("the hardware's IDs have 8 or 16 bits, not {0}")]
    NoSuchWidth(usize),
    /// An ID is too large.
    #[error("the ID {id} does not fit in the hardware's {bits} bits")]
    IdTooLarge {
        /// The ID.
        id: u32,
        /// The width asked for, or else the largest.
        bits: usize,
    },
}

impl IdWidth {
    /// The width of `bits` bits if that is given, and otherwise the smaller that holds `largest_id`.
    pub fn choose(bits: Option<usize>, largest_id: u32) -> Result<Self, WidthError> {
        let width = match bits {
            None if largest_id <= u8::MAX.into() => Self::Eight,
            Some(8) => Self::Eight,
            None | Some(16) => Self::Sixteen,
            Some(other) => return Err(WidthError::NoSuchWidth(other)),
        };
        if largest_id >> width.bits() == 0 {
            Ok(width)
        } else {
            Err(WidthError::IdTooLarge { id: largest_id, bits: width.bits() })
        }
    }

    /// 8 or 16.
    pub fn bits(self) -> usize {
        match self {
            Self::Eight => 8,
            Self::Sixteen => 16,
        }
    }
}
