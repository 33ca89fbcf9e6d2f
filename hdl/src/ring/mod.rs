//! Token rings as hardware.
//!
//! ```
//! use ringsmith_hdl::ring::{Options, Ring};
//!
//! let options = Options { name: Some("bus_arbiter".into()), arbiter: true, ..Options::default() };
//! let verilog = Ring::new("three-bit", 11, None)?.verilog(&options)?;
//! assert!(verilog.contains("module bus_arbiter ("));
//! # Ok::<(), ringsmith_hdl::Error>(())
//! ```

mod arbiter;
mod cells;
mod chain;
mod header;
mod instrument;
mod vector;
mod wiring;

use crate::Error;
use crate::netlist::{Design, Module};
use cells::{CATALOGUE, Cell, Description, Recovery};

/// The most cells in a ring, and the widest bus that Verilog tools are required to accept.
pub const MAX_CELLS: usize = 65_536;

/// The largest K for `dijkstra-k`.
pub const MAX_STATES: usize = 65_536;

/// The name of every ring.
pub fn names() -> impl Iterator<Item = &'static str> {
    CATALOGUE.iter().map(|description| description.name)
}

/// How a ring's cells are laid out in the Verilog.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// N instances of a cell.
    #[default]
    Chain,
    /// N-bit registers, which simulate faster.
    Vector,
}

impl Style {
    /// Every style.
    pub const ALL: [Self; 2] = [Self::Chain, Self::Vector];

    /// The name that `--style` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chain => "chain",
            Self::Vector => "vector",
        }
    }

    /// Where the state is, below the top. `{bit}` is empty in a field of one bit.
    pub fn state_path(self) -> &'static str {
        match self {
            Self::Chain => "cells[{i}].{field}",
            Self::Vector => "{field}{bit}[{i}]",
        }
    }
}

/// Choices that change the Verilog but not the algorithm.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// The top module's name, and the prefix of the cell's. See [`Ring::top_name`].
    pub name: Option<String>,
    /// How the cells are laid out.
    pub style: Style,
    /// Whether the ports are `req` and `grant` in place of `go` and `token`.
    pub arbiter: bool,
}

/// One of a cell's registers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// The number of bits.
    pub width: usize,
}

/// A ring algorithm at one size.
#[derive(Debug, Clone, Copy)]
pub struct Ring {
    description: &'static Description,
    cells: usize,
    states: Option<u32>,
}

fn within(what: &'static str, given: usize, most: usize) -> Result<(), Error> {
    let least = 2;
    let inside = (least..=most).contains(&given);
    if inside { Ok(()) } else { Err(Error::OutOfRange { what, given, least, most }) }
}

impl Ring {
    /// The ring called `name`, with `cells` cells. `states` is K for `dijkstra-k`, by default N.
    pub fn new(name: &str, cells: usize, states: Option<u32>) -> Result<Self, Error> {
        let description = CATALOGUE.iter().find(|description| description.name == name);
        let description = description.ok_or_else(|| Error::UnknownRing(name.into()))?;
        within("the number of cells", cells, MAX_CELLS)?;
        let ring = Self { description, cells, states };
        match (&description.cell, states) {
            (Cell::Fixed(_), None) => Ok(ring),
            (Cell::Fixed(_), Some(_)) => Err(ring.unsupported("has a fixed number of states")),
            (Cell::WithStates(_), _) => {
                let states = states.unwrap_or(cells as u32);
                within("the number of states", states as usize, MAX_STATES)?;
                Ok(Self { states: Some(states), ..ring })
            }
        }
    }

    /// The algorithm's name.
    pub fn name(&self) -> &'static str {
        self.description.name
    }

    /// N.
    pub fn cells(&self) -> usize {
        self.cells
    }

    /// Whether `clk` has a bit for each cell.
    pub fn has_own_clocks(&self) -> bool {
        self.description.recovery == Recovery::AnyClocks
    }

    /// Refuses a K below N. Such hardware is fit only to be refuted, not to be handed out.
    pub fn ensure_enough_states(&self) -> Result<(), Error> {
        match self.states {
            Some(states) if (states as usize) < self.cells => Err(self.unsupported(
                "needs K of at least N, or a clocked ring can cycle for ever; \
                 `check` and `prove` take a smaller K and show the loop",
            )),
            _ => Ok(()),
        }
    }

    /// The top module's name: the one chosen, or else such as `three_bit_ring`.
    pub fn top_name(&self, options: &Options) -> String {
        let kind = if options.arbiter { "arbiter" } else { "ring" };
        options.name.clone().unwrap_or_else(|| format!("{}_{kind}", self.name().replace('-', "_")))
    }

    /// A cell's registers, in the order in which the instrumented ring packs them.
    pub fn fields(&self, arbiter: bool) -> Result<Vec<Field>, Error> {
        let registers = self.cell(arbiter)?.registers.into_iter();
        Ok(registers.map(|it| Field { width: it.next.width(), name: it.name }).collect())
    }

    /// The ring as one Verilog file.
    pub fn verilog(&self, options: &Options) -> Result<String, Error> {
        Ok(self.design(options)?.verilog())
    }

    /// The ring as a netlist.
    pub fn design(&self, options: &Options) -> Result<Design, Error> {
        let name = self.top_name(options);
        let cell = self.cell(options.arbiter)?;
        let mut design = match options.style {
            Style::Chain => self.chain(&name, cell),
            Style::Vector if self.has_own_clocks() => {
                return Err(
                    self.unsupported("has a clock for each cell, so it has no vector style")
                );
            }
            Style::Vector => self.vector(&name, &cell),
        };
        design.check_name(&name)?;
        design.header = header::paragraphs(self, options);
        Ok(design)
    }

    /// The vector style on one clock, with test access to every flip-flop. Its top is called `name`.
    ///
    /// It has three more ports. Cell `i` holds while `tick[i]` is low. `state` shows every
    /// flip-flop, as N bits for each bit of each of [`Ring::fields`], lowest first. `flip` inverts
    /// those bits at the next edge, whatever `tick` is.
    pub fn instrumented(&self, name: &str, arbiter: bool) -> Result<Design, Error> {
        let mut cell = self.cell(arbiter)?;
        instrument::add_test_access(&mut cell);
        Ok(self.vector(name, &cell))
    }

    fn vector(&self, name: &str, cell: &Module) -> Design {
        let top = Module::new(name, "Bit i of every signal belongs to cell i.");
        Design { header: vec![], modules: vec![vector::widen(top, cell, self.cells)] }
    }

    fn chain(&self, name: &str, mut cell: Module) -> Design {
        cell.name = format!("{name}_cell");
        let doc = "Bit i of each port is cell i. The cell before cell 0 is the last.";
        let clocks = if self.has_own_clocks() { self.cells } else { 1 };
        let top = chain::chain(Module::new(name, doc), &cell, self.cells, clocks);
        Design { header: vec![], modules: vec![cell, top] }
    }

    fn cell(&self, with_arbiter: bool) -> Result<Module, Error> {
        let block = match self.description.cell {
            Cell::Fixed(cell) => cell(),
            Cell::WithStates(cell) => cell(self.states.expect("`new` chose K")),
        };
        let mut cell = Design::default().lower(&*block, "");
        if cell.doc.is_empty() {
            cell.doc = "One process.".into();
        }
        if with_arbiter {
            self.ensure_it_can_arbitrate()?;
            arbiter::add_to(&mut cell);
        }
        // Recovery from spare codes depends on the encoding, which tools would otherwise choose.
        for register in cell.registers.iter_mut().filter(|register| register.next.width() > 1) {
            register.attribute = Some("fsm_encoding = \"none\"");
        }
        wiring::prepare(&mut cell);
        Ok(cell)
    }

    fn ensure_it_can_arbitrate(&self) -> Result<(), Error> {
        match self.description.recovery {
            Recovery::AnySchedule => self.ensure_enough_states(),
            Recovery::AnyClocks => Err(self.unsupported("has no arbiter, which needs one clock")),
            Recovery::Never | Recovery::WithGoHigh => Err(self.unsupported(
                "has no arbiter: a held grant stalls a cell, and then this ring need not stabilize",
            )),
        }
    }

    fn unsupported(&self, reason: &'static str) -> Error {
        Error::Unsupported { design: self.name(), reason }
    }
}
