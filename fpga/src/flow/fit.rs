//! Saying that a design does not fit, and what would.

use std::fmt;

use ringsmith_testbench::tools::ice40;

use super::{Usage, pack};
use crate::board::{Assembly, Board, BoardError, Chip, Contents};

/// A design is synthesized in full unless the estimate exceeds the device by this factor.
const BEYOND_DOUBT: f64 = 1.15;
/// The share of the logic cells that a suggestion plans for. Above it, placement often fails.
const PLACEABLE: f64 = 0.95;

/// A design that needs more than its board has.
#[derive(Debug, Clone)]
pub struct NoFit {
    /// The largest N that the same board is estimated to hold, if any.
    pub largest: Option<usize>,
    /// The built-in boards that are estimated to hold this N.
    pub larger_boards: Vec<String>,
    design: String,
    board: String,
    shortage: String,
    has_monitor: bool,
}

/// Resources as a straight line through two sizes of one design.
struct Growth {
    small: (usize, Usage),
    large: (usize, Usage),
}

impl Growth {
    /// Packs two rings so small that it takes only seconds.
    fn measure(assembly: &Assembly) -> Result<Self, BoardError> {
        let [small, large] = probe_sizes(assembly.contents());
        let (small, large) = rayon::join(|| probe(assembly, small), || probe(assembly, large));
        Ok(Self { small: small?, large: large? })
    }

    fn at(&self, n: usize) -> Usage {
        let ((n0, small), (n1, large)) = (self.small, self.large);
        let along = if n0 == n1 { 0.0 } else { (n as f64 - n0 as f64) / (n1 as f64 - n0 as f64) };
        let line = |a: usize, b: usize| (a as f64 + along * (b as f64 - a as f64)).round() as usize;
        Usage {
            logic_cells: line(small.logic_cells, large.logic_cells),
            flip_flops: line(small.flip_flops, large.flip_flops),
            brams: line(small.brams, large.brams),
        }
    }

    fn holds(&self, n: usize, chip: Chip, share: f64) -> bool {
        let usage = self.at(n);
        usage.brams <= chip.brams && usage.logic_cells as f64 <= share * chip.logic_cells as f64
    }
}

fn probe_sizes(contents: &Contents) -> [usize; 2] {
    match contents {
        Contents::Ring(_) => [16, 48],
        Contents::Election(_) => [2, 4],
        // One node is as large in any ring, so it is never worth a trial.
        Contents::Cell(..) | Contents::Node(..) => [0, contents.n()],
    }
}

fn probe(assembly: &Assembly, n: usize) -> Result<(usize, Usage), BoardError> {
    let shortened = assembly.shortened(n);
    let netlist = ice40::synthesize(&shortened.verilog()?)?;
    Ok((shortened.contents().n(), pack(&netlist, assembly.board())?))
}

/// Refuses a design that is clearly too large, before the long work of synthesizing it.
pub(super) fn foresee(assembly: &Assembly) -> Result<Option<NoFit>, BoardError> {
    let (n, chip) = (assembly.contents().n(), assembly.board().chip);
    if n <= 2 * probe_sizes(assembly.contents())[1] {
        return Ok(None);
    }
    let growth = Growth::measure(assembly)?;
    let hopeless = n > assembly.size_limit() || !growth.holds(n, chip, BEYOND_DOUBT);
    Ok(hopeless.then(|| NoFit::new(assembly, &growth, "about ")))
}

/// Refuses a design whose packed netlist is too large.
pub(super) fn judge(assembly: &Assembly, usage: Usage) -> Result<Option<NoFit>, BoardError> {
    let chip = assembly.board().chip;
    if usage.logic_cells <= chip.logic_cells && usage.brams <= chip.brams {
        return Ok(None);
    }
    explain(assembly, usage).map(Some)
}

/// What would fit in place of a design that has turned out too large.
pub(super) fn explain(assembly: &Assembly, usage: Usage) -> Result<NoFit, BoardError> {
    let n = assembly.contents().n();
    let mut growth = Growth { small: (0, Usage::default()), large: (n, usage) };
    if n > 2 {
        growth.small = probe(assembly, probe_sizes(assembly.contents())[0].min(n.div_ceil(2)))?;
    }
    Ok(NoFit::new(assembly, &growth, ""))
}

impl NoFit {
    fn new(assembly: &Assembly, growth: &Growth, about: &str) -> Self {
        let (n, board, limit) = (assembly.contents().n(), assembly.board(), assembly.size_limit());
        let (Usage { logic_cells, brams, .. }, chip) = (growth.at(n), board.chip);
        let shortage = if brams > chip.brams {
            format!("it needs {brams} block RAMs, and the {chip} has {}", chip.brams)
        } else if logic_cells > chip.logic_cells {
            let available = chip.logic_cells;
            format!("it needs {about}{logic_cells} logic cells, and the {chip} has {available}")
        } else if n > limit {
            format!("the monitor can reach the flip-flops of only {limit} such cells")
        } else {
            let available = chip.logic_cells;
            format!("its {logic_cells} logic cells are too near the {chip}'s {available} to place")
        };
        let holds = |n: usize, chip| n <= limit && growth.holds(n, chip, PLACEABLE);
        Self {
            largest: (2..n.min(limit + 1)).rev().find(|&smaller| holds(smaller, chip)),
            larger_boards: Board::all()
                .filter(|it| it.chip != chip && holds(n, it.chip))
                .map(|it| it.name)
                .collect(),
            design: assembly.contents().to_string(),
            board: board.name.clone(),
            shortage,
            has_monitor: assembly.baud().is_some(),
        }
    }
}

impl fmt::Display for NoFit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "the {} does not fit the {}: {}.", self.design, self.board, self.shortage)?;
        if let Some(largest) = self.largest {
            write!(out, " Up to about -n {largest} would fit.")?;
        }
        if !self.larger_boards.is_empty() {
            write!(out, " This size would fit --board {}.", self.larger_boards.join(" or "))?;
        }
        if self.has_monitor {
            write!(out, " --no-monitor makes more room.")?;
        }
        Ok(())
    }
}

impl std::error::Error for NoFit {}
