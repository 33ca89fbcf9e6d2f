//! A ring as a block to take away: Verilog, a testbench, formal properties, a FuseSoC core file
//! and a datasheet, none of which needs Ringsmith.

mod datasheet;
mod figures;
mod formal;
mod proofs;
mod service;
mod taps;
mod testbench;

use std::path::{Path, PathBuf};

use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::{FileError, OutputFolder};
use ringsmith_sim::ring::{RingError, RingModel};
use ringsmith_testbench::equiv::{self, Difference, EquivError};
use ringsmith_testbench::gates::{GatesError, Level, RingCircuit};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Flaw, ProveError};
use ringsmith_testbench::tools::{ToolError, ice40};

pub use self::figures::{Evidence, Figure};
use crate::board::Board;
use crate::{cost, template};

/// The largest ring that is exported.
const MAX_CELLS: usize = 1024;

/// Why a ring was not exported.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The ring has too many cells.
    #[error(
        "a block has at most {MAX_CELLS} cells, not {0}; `gen` writes the Verilog of larger rings"
    )]
    TooLarge(usize),
    /// The ring fails with `go` tied high, and with one cell at a time too.
    #[error("the {ring} does not stabilize: {flaw}")]
    Refuted {
        /// The design and its size.
        ring: String,
        /// What goes wrong.
        flaw: Flaw,
    },
    /// Nothing was decided in time, and the samples did not recover either.
    #[error(
        "the {0} was neither proved to stabilize nor seen to; try a longer --timeout, or \
         `ringsmith check` on a smaller ring"
    )]
    NoRecovery(String),
    /// The Verilog is not what the model says. That is a fault in Ringsmith, or in Yosys.
    #[error("the Verilog of the {ring} differs from its rule, in `{signal}` of cell {cell}")]
    Differs {
        /// The design and its size.
        ring: String,
        /// The flip-flop or output.
        signal: String,
        /// Its cell.
        cell: usize,
    },
    /// The Verilog could not be compared with the rule.
    #[error(transparent)]
    Equiv(#[from] EquivError),
    /// Ctrl-C.
    #[error("interrupted")]
    Interrupted,
    /// The Verilog cannot be generated.
    #[error(transparent)]
    Hardware(#[from] ringsmith_hdl::Error),
    /// A proof could not be run.
    #[error(transparent)]
    Prove(#[from] ProveError),
    /// The Verilog cannot be read as gates.
    #[error(transparent)]
    Gates(#[from] GatesError),
    /// Yosys or nextpnr failed.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// The model refused a run.
    #[error(transparent)]
    Model(#[from] RingError),
}

/// The contents of an exported folder.
#[derive(Clone, Debug)]
pub struct Block {
    /// The name of the top module.
    pub top: String,
    /// The rows of the datasheet.
    pub figures: Vec<Figure>,
    /// What the figures take for granted.
    pub assumptions: Assumptions,
    /// Each file's path in the folder, and its text.
    pub files: Vec<(PathBuf, String)>,
}

impl Block {
    /// Refuses a ring that has too many cells.
    pub fn admit(cells: usize) -> Result<(), ExportError> {
        if cells > MAX_CELLS { Err(ExportError::TooLarge(cells)) } else { Ok(()) }
    }

    /// Generates, proves and measures `ring`, with `name` as its top module if one is given.
    ///
    /// A figure that is not proved within `limits` is marked so.
    pub fn new(
        ring: &RingModel,
        style: Style,
        name: Option<&str>,
        board: &Board,
        limits: Limits,
    ) -> Result<Self, ExportError> {
        Self::admit(ring.n())?;
        let described = Ring::of(ring);
        described.ensure_assumptions_hold()?;
        let options = Options { name: name.map(str::to_owned), style, ..Options::default() };
        let hardware = &Hardware::generated(ring, style, name)?;
        let name = hardware.verilog().top();

        // Measuring comes first, so that a missing nextpnr is reported before a long proof.
        let cost = cost::measure(hardware, board, ice40::OPTIONS)?;
        ensure_it_follows_the_rule(hardware)?;
        let votes = &hardware.through_votes();
        let proofs = proofs::gather(votes, limits)?;
        let mut figures = figures::figures(ring, &proofs, board, &cost);
        figures.extend(service::figures(votes)?);
        let witnesses: Vec<_> = proofs.iter().flat_map(|proof| proof.witnesses.clone()).collect();
        let [testbench, vectors] = testbench::files(hardware, &witnesses)?;
        let scripts = formal::scripts(votes, &proofs);

        let top = [
            ("datasheet.md".to_owned(), datasheet::page(hardware, &proofs, &figures, &scripts)),
            (format!("{name}.v"), described.verilog(&options)?),
            (
                format!("{name}.core"),
                template::fill(include_str!("templates/block.core"), hardware, &[]),
            ),
            (datasheet::RULES.to_owned(), ring.algorithm().file.text().to_owned()),
            (format!("{name}_tb.v"), testbench),
            (format!("{name}_vectors.hex"), vectors),
        ];
        let formal = formal::common_files(votes).into_iter().chain(scripts);
        let files = (top.into_iter().map(|(name, text)| (PathBuf::from(name), text)))
            .chain(formal.map(|(name, text)| (Path::new("formal").join(name), text)));
        Ok(Self {
            top: name.to_owned(),
            assumptions: figures::assumptions(hardware, &proofs, &figures),
            figures,
            files: files.collect(),
        })
    }

    /// Writes the files into `folder`, as an [`OutputFolder`] does.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        let files = self.files.iter().map(|(name, text)| (name, text));
        OutputFolder::open(folder, self.files.iter().map(|(name, _)| name))?.write(files)
    }
}

/// These two proofs are quick even at sizes that are too large for any other.
fn ensure_it_follows_the_rule(hardware: &Hardware) -> Result<(), ExportError> {
    let ring = hardware.ring();
    let comparison = equiv::compare(hardware, Level::Rtl, Limits::default().time)?;
    if let Some(Difference { signal, cell, .. }) = comparison.difference {
        return Err(ExportError::Differs { ring: ring.to_string(), signal, cell });
    }
    if ring.is_protected() {
        // Reading it through its votes proves masking.
        RingCircuit::read(&hardware.through_votes())?;
    }
    Ok(())
}
