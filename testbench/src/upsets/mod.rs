//! What one flipped flip-flop does to any block on one clock, exactly.
//!
//! The *normal* states are those that the block can reach after a long reset, or from power-on if
//! it has none. An *upset* flips one flip-flop in a normal state. The prover's decision diagrams
//! then follow every run from there at once, with the reset inactive and all other inputs free.
//!
//! ```no_run
//! # use ringsmith_testbench::{gates::{Block, Roles}, limits::Limits, tools::Verilog, upsets};
//! # fn example(verilog: &Verilog) -> Result<(), upsets::UpsetsError> {
//! let block = Block::read(verilog, &Roles { guess_reset: true, ..Roles::default() })?;
//! let report = upsets::analyse(&block, upsets::Start::Normal, Limits::default())?;
//! assert!(matches!(report.worst(), upsets::Outcome::Recovers(..=8)));
//! # Ok(())
//! # }
//! ```

mod machine;
mod order;
pub mod picture;
mod probe;
mod recovery;
mod relation;
mod replay;
mod synthesis;
mod twins;
mod waveform;
mod witness;

use std::cell::LazyCell;

use ringsmith_sim::progress::Progress;

use self::machine::Machine;
use self::probe::Probe;
use self::recovery::{Normal, Recovery};
pub use self::replay::Replay;
pub use self::synthesis::{Change, changes};
use self::twins::Twins;
pub use self::witness::Witness;
use crate::bdd::Space;
use crate::gates::{Block, GatesError};
use crate::limits::{Limits, Stop, supervised};
use crate::prove::MAX_FLIP_FLOPS;

/// Why there is no [`Report`].
#[derive(Debug, thiserror::Error)]
pub enum UpsetsError {
    /// The Verilog cannot be read as a block.
    #[error(transparent)]
    Gates(#[from] GatesError),
    /// There is nothing to upset.
    #[error("no output of the design depends on a flip-flop, so there is nothing to upset")]
    NoFlipFlops,
    /// The user's signal for a legal state does not describe the design.
    #[error(
        "even with no upset, the design reaches no state from which the legal signal stays high"
    )]
    NeverLegal,
    /// The block has more than [`MAX_FLIP_FLOPS`] flip-flops.
    #[error("exact answers cover at most {MAX_FLIP_FLOPS} flip-flops, and this design has {0}")]
    TooLarge(usize),
    /// A limit was reached.
    #[error("{0} before the exact answers were found")]
    Undecided(#[from] Stop),
}

/// Where the runs start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// One upset away from a normal state.
    Normal,
    /// There, and in every other state too.
    Anywhere,
}

/// What becomes of some states. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The state is normal again within this many clock edges, whatever the inputs.
    Recovers(u64),
    /// Some inputs keep it abnormal for ever, but wherever it gets to, some bring it back.
    Lingers,
    /// It can get to a state from which no inputs bring it back.
    LocksUp,
}

impl Outcome {
    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Recovers(_) => "recovers",
            Self::Lingers => "lingers",
            Self::LocksUp => "locks-up",
        }
    }

    /// The longest recovery, if there is a longest.
    pub fn worst_clocks(self) -> Option<u64> {
        if let Self::Recovers(clocks) = self { Some(clocks) } else { None }
    }
}

/// What the upsets of one flip-flop lead to.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its position among the block's flip-flops.
    pub flip_flop: usize,
    /// The worst that can happen.
    pub outcome: Outcome,
    /// Whether no output ever differs from that of a twin with the same inputs and no upset.
    pub masked: bool,
    /// Unless it recovers, a shortest run from reset that shows it.
    pub witness: Option<Witness>,
}

/// The result of [`analyse`].
#[derive(Clone, Debug)]
pub struct Report {
    /// One for each flip-flop, worst first.
    pub findings: Vec<Finding>,
    /// What becomes of any state at all, for [`Start::Anywhere`], with a run if it fails.
    pub from_anywhere: Option<(Outcome, Option<Witness>)>,
    /// With a legal signal: what becomes of the states that need no upset and are not yet legal.
    pub without_upset: Option<Outcome>,
}

impl Report {
    /// The verdict. The time that a block takes to start up is no part of its figure.
    pub fn worst(&self) -> Outcome {
        let upsets = self.findings.iter().map(|finding| finding.outcome);
        let start_up = self.without_upset.filter(|outcome| outcome.worst_clocks().is_none());
        let anywhere = self.from_anywhere.iter().map(|(outcome, _)| *outcome);
        upsets.chain(start_up).chain(anywhere).max().unwrap_or(Outcome::Recovers(0))
    }
}

/// Decides what an upset of each flip-flop leads to.
///
/// If the block has a legal signal, it has recovered once that stays high for ever.
pub fn analyse(block: &Block, start: Start, limits: Limits) -> Result<Report, UpsetsError> {
    let count = block.circuit.flip_flops.len();
    if count == 0 {
        return Err(UpsetsError::NoFlipFlops);
    } else if count > MAX_FLIP_FLOPS {
        return Err(UpsetsError::TooLarge(count));
    }
    let _progress = Progress::new("following every upset", None);
    let block = block.clone();
    supervised(limits, move |abandoned| {
        let order = order::best(&block, limits, &abandoned);
        Space::with(count, limits, abandoned, |space| {
            decide(&Machine::new(space, &block, &order)?, start)
        })
    })?
}

fn decide(machine: &Machine, start: Start) -> Result<Report, UpsetsError> {
    let normal = Normal::of(machine)?;
    let origins = normal.all() & &normal.recovered;
    if origins.is_empty()? {
        return Err(UpsetsError::NeverLegal);
    }
    let upsets: Vec<_> =
        (0..machine.stored.len()).map(|at| machine.flipped(&origins, at)).collect();
    let mut recovery = Recovery::new(machine, &normal.recovered);
    let probe = Probe::new(machine, &origins)?;
    let twins = LazyCell::new(|| Twins::new(machine, &origins));

    let mut findings = Vec::new();
    for (flip_flop, states) in upsets.iter().enumerate() {
        let outcome = recovery.outcome(states)?;
        let witness =
            recovery.trap(outcome).map(|trap| witness::upset(machine, &normal, flip_flop, trap));
        let masked = !probe.exposes(flip_flop)
            && twins.as_ref().map_err(|&stop| stop)?.is_masked(flip_flop)?;
        findings.push(Finding { flip_flop, outcome, masked, witness: witness.transpose()? });
    }
    findings.sort_by_cached_key(|finding| {
        let flip_flop = &machine.block.circuit.flip_flops[finding.flip_flop];
        let badness = std::cmp::Reverse((finding.outcome, !finding.masked));
        (badness, flip_flop.natural_order())
    });

    let from_anywhere = (start == Start::Anywhere).then(|| {
        let outcome = recovery.outcome(&machine.space.constant(true))?;
        let witness = recovery.trap(outcome).map(|trap| witness::inside(machine, trap));
        Ok::<_, Stop>((outcome, witness.transpose()?))
    });
    let from_anywhere = from_anywhere.transpose()?;
    let without_upset =
        Some(recovery.outcome(normal.all())?).filter(|&it| it != Outcome::Recovers(0));
    Ok(Report { findings, from_anywhere, without_upset })
}
