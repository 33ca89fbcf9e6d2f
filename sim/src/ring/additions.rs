//! The transformations that a ring can be given, and the order in which they apply.
//!
//! Each has a file of its own, which makes one cell from another, and one in `ringsmith_hdl::ring`
//! that does the same to the Verilog.

use serde::{Deserialize, Serialize};

use super::{RingError, RingModel};

/// What can be added to a ring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Additions {
    /// The `req` and `grant` wrapper.
    #[serde(default)]
    pub arbiter: bool,
    /// Three copies of each flip-flop.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub protect: bool,
    /// A synchronous reset.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reset: bool,
}

impl Additions {
    /// Those that either has.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let Self { arbiter, protect, reset } = other;
        Self {
            arbiter: self.arbiter | arbiter,
            protect: self.protect | protect,
            reset: self.reset | reset,
        }
    }

    /// The options that ask for them.
    pub fn options(self) -> impl Iterator<Item = &'static str> {
        let all =
            [(self.arbiter, "--arbiter"), (self.protect, "--protect"), (self.reset, "--reset")];
        all.into_iter().filter_map(|(is_added, option)| is_added.then_some(option))
    }

    /// What goes before a design's name, such as "protected ".
    pub fn adjectives(self) -> &'static str {
        match (self.protect, self.reset) {
            (false, false) => "",
            (false, true) => "resettable ",
            (true, false) => "protected ",
            (true, true) => "protected, resettable ",
        }
    }

    /// The first version of the stored formats that can hold them.
    pub(super) fn version(self) -> u64 {
        if self.protect || self.reset { 2 } else { 1 }
    }
}

impl RingModel {
    /// The same ring with these added to those that it has.
    pub fn with(self, more: Additions) -> Result<Self, RingError> {
        let additions = self.additions().union(more);
        if additions == self.additions() {
            return Ok(self);
        }
        let mut ring = self.bare();
        if additions.arbiter {
            ring = super::arbiter::around(ring)?;
        }
        if additions.protect {
            ring = super::protect::around(ring)?;
        }
        // Runs take place with `reset` low, so it leaves the model's cell as it is.
        Ok(ring.named(additions))
    }

    /// The same ring inside the request and grant wrapper.
    pub fn with_arbiter(self) -> Result<Self, RingError> {
        self.with(Additions { arbiter: true, ..Additions::default() })
    }

    /// The same ring or arbiter with three copies of each flip-flop, behind a vote.
    pub fn with_protection(self) -> Result<Self, RingError> {
        self.with(Additions { protect: true, ..Additions::default() })
    }

    /// Whether the ports are `req` and `grant` in place of `go` and the ring's outputs.
    ///
    /// This is for what only an arbiter promises. How to run one follows from its
    /// [`driver`](Self::driver) and from the roles of its ports.
    pub fn is_arbiter(&self) -> bool {
        self.additions().arbiter
    }

    /// Whether each flip-flop has copies.
    pub fn is_protected(&self) -> bool {
        self.additions().protect
    }

    /// Whether its hardware has a synchronous `reset`.
    pub fn has_reset(&self) -> bool {
        self.additions().reset
    }
}
