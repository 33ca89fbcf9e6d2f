//! Damage to a link, which only hardware can suffer.

use std::fmt;
use std::str::FromStr;

use ringsmith_protocol::Port;
use serde::{Deserialize, Serialize};

use crate::typed;

/// Damage to the link at one port. It is written `CLOCK:NODE.PORT:KIND`, as in `400:2.left:cut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkFault {
    /// When it happens.
    pub clock: u64,
    /// The node at which the link ends.
    pub node: usize,
    /// The port at which the link ends.
    pub port: Port,
    /// What happens.
    pub kind: LinkFaultKind,
}

/// What a [`LinkFault`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkFaultKind {
    /// One bit arrives inverted.
    Flip,
    /// Nothing arrives from then on.
    Cut,
}

impl LinkFaultKind {
    fn name(self) -> &'static str {
        match self {
            Self::Flip => "flip",
            Self::Cut => "cut",
        }
    }
}

impl FromStr for LinkFault {
    type Err = Box<dyn std::error::Error + Send + Sync>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let malformed = "write CLOCK:NODE.PORT:KIND, such as 400:2.left:flip or 400:2.right:cut";
        let [clock, end, kind] = text.split(':').collect::<Vec<_>>()[..] else {
            return Err(malformed.into());
        };
        let (node, port) = end.split_once('.').ok_or(malformed)?;
        let port = typed::choice("port", port, Port::BOTH, Port::name)?;
        let kinds = [LinkFaultKind::Flip, LinkFaultKind::Cut];
        let kind = typed::choice("kind of link fault", kind, kinds, LinkFaultKind::name)?;
        Ok(Self { clock: typed::number(clock)?, node: typed::number(node)?, port, kind })
    }
}

impl fmt::Display for LinkFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}.{}:{}", self.clock, self.node, self.port, self.kind.name())
    }
}
