//! What is added to a ring.

use ringsmith_sim::ring::Additions;

#[derive(Clone, Copy, clap::Args)]
pub struct AdditionOptions {
    /// Wrap the ring as an arbiter with `req` and `grant` ports
    #[arg(long)]
    arbiter: bool,

    /// Keep three copies of each flip-flop, so that one upset changes nothing; adds an `upset` output
    #[arg(long)]
    protect: bool,

    /// Add a synchronous `reset` input
    #[arg(long)]
    reset: bool,
}

impl AdditionOptions {
    /// For an option that rules these out. Naming their group would blame all of them for one.
    pub const IDS: [&str; 3] = ["arbiter", "protect", "reset"];
}

impl From<AdditionOptions> for Additions {
    fn from(AdditionOptions { arbiter, protect, reset }: AdditionOptions) -> Self {
        Self { arbiter, protect, reset }
    }
}

impl From<Additions> for AdditionOptions {
    fn from(Additions { arbiter, protect, reset }: Additions) -> Self {
        Self { arbiter, protect, reset }
    }
}
