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
mod blast;
mod cells;
mod chain;
mod compile;
mod header;
mod instrument;
mod protect;
mod reset;
mod vector;
mod wiring;

use ringsmith_rules::names::module_prefix;
use ringsmith_sim::ring::RingModel;

use self::cells::{CATALOGUE, Description};
use self::vector::Layout;
use crate::Error;
use crate::netlist::{Design, Module};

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

/// Choices about the Verilog.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Options {
    /// The top module's name, and the prefix of the cell's. See [`Ring::top_name`].
    pub name: Option<String>,
    /// How the cells are laid out.
    pub style: Style,
    /// Wraps the ring as an arbiter, with the ports `req` and `grant`, unless its model is one.
    pub arbiter: bool,
}

/// A ring algorithm at one size.
#[derive(Debug, Clone)]
pub struct Ring {
    model: RingModel,

    hand_written: Option<&'static Description>,
}

impl Ring {
    /// The built-in ring called `name`, with `cells` cells. `states` is K for `dijkstra-k`, by default N.
    pub fn new(name: &str, cells: usize, states: Option<u32>) -> Result<Self, Error> {
        Ok(Self::of(&RingModel::new(name, cells, states)?))
    }

    /// The hardware for a model, with all its additions.
    pub fn of(model: &RingModel) -> Self {
        let is_builtin = model.algorithm().file.is_builtin();
        let hand_written = CATALOGUE.iter().find(|it| is_builtin && it.name == model.name());
        Self { model: model.clone(), hand_written }
    }

    /// The ring that it stands for.
    pub fn model(&self) -> &RingModel {
        &self.model
    }

    /// Whether its cell is compiled from the rule file, and so shares a source with the model.
    pub fn is_compiled(&self) -> bool {
        self.hand_written.is_none()
    }

    /// N.
    pub fn cells(&self) -> usize {
        self.model.n()
    }

    /// Whether `clk` has a bit for each cell.
    pub fn has_own_clocks(&self) -> bool {
        self.model.has_own_clocks()
    }

    /// Refuses a ring that breaks an `assume`. That is fit only to be refuted, not to be handed out.
    pub fn ensure_assumptions_hold(&self) -> Result<(), Error> {
        let unmet = self.model.algorithm().unmet_assumption.clone();
        unmet.map_or(Ok(()), |condition| {
            Err(Error::Assumption { design: self.model.name(), condition })
        })
    }

    /// The top module's name: the one chosen, or else such as `three_bit_ring`.
    pub fn top_name(&self, options: &Options) -> String {
        let noun = if options.arbiter { "arbiter" } else { self.model.noun() };
        let usual = || format!("{}_{noun}", module_prefix(self.model.name()));
        options.name.clone().unwrap_or_else(usual)
    }

    /// The ring as one Verilog file.
    pub fn verilog(&self, options: &Options) -> Result<String, Error> {
        Ok(self.design(options)?.verilog())
    }

    /// The ring as a netlist.
    pub fn design(&self, options: &Options) -> Result<Design, Error> {
        if options.arbiter && !self.model.is_arbiter() {
            return Self::of(&self.model.clone().with_arbiter()?).design(options);
        }
        let (name, cell) = (self.top_name(options), self.cell()?);
        let mut design = match options.style {
            Style::Chain => self.chain(&name, cell),
            Style::Vector if self.has_own_clocks() => {
                return Err(
                    self.unsupported("has a clock for each cell, so it has no vector style")
                );
            }
            Style::Vector => vector::widen(&name, &cell, self.cells(), Layout::ByCell),
        };
        if self.model.is_protected() {
            protect::add_to(&mut design, arbiter::idle_register(self.model.algorithm()));
        }
        if self.model.has_reset() {
            reset::add_to(&mut design);
        }
        design.check_name(&name)?;
        design.header = header::paragraphs(self, options);
        Ok(design)
    }

    /// The vector style on one clock, with test access to every flip-flop. Its top is called `name`.
    ///
    /// It has three more ports. Cell `i` holds while `tick[i]` is low. `state` shows every
    /// flip-flop, as N bits for each bit of each of the model's fields, lowest first. `flip` inverts
    /// those bits at the next edge, whatever `tick` is.
    pub fn instrumented(&self, name: &str) -> Result<Design, Error> {
        let mut cell = self.cell()?;
        if self.model.is_protected() {
            protect::triplicate(&mut cell, None);
        }
        instrument::add_test_access(&mut cell);
        let mut design = vector::widen(name, &cell, self.cells(), Layout::ByPlane);
        if self.model.has_reset() {
            reset::add_to(&mut design);
        }
        Ok(design)
    }

    fn chain(&self, name: &str, mut cell: Module) -> Design {
        cell.name = format!("{name}_cell");
        let doc = "Bit i of each port is cell i. The cell before cell 0 is the last.";
        let clocks = self.model.clocks();
        let top = chain::chain(Module::new(name, doc), &cell, self.cells(), clocks);
        Design { header: vec![], modules: vec![cell, top] }
    }

    fn cell(&self) -> Result<Module, Error> {
        let (algorithm, with_arbiter) = (self.model.algorithm(), self.model.is_arbiter());
        let mut cell = match self.hand_written {
            Some(description) => Design::default().lower(&*(description.cell)(algorithm), ""),
            None => compile::cell(algorithm, with_arbiter),
        };
        if cell.doc.is_empty() {
            cell.doc = "One process.".into();
        }
        if with_arbiter {
            arbiter::add_to(&mut cell);
        }
        // Recovery from spare codes depends on the encoding, which tools would otherwise choose.
        for register in cell.registers.iter_mut().filter(|register| register.next.width() > 1) {
            register.attribute.get_or_insert("fsm_encoding = \"none\"");
        }
        wiring::prepare(&mut cell);
        if self.model.is_protected() && protect::names_clash(&cell) {
            return Err(self.unsupported(protect::NAME_CLASH));
        }
        Ok(cell)
    }

    fn unsupported(&self, reason: &'static str) -> Error {
        Error::Unsupported { design: self.model.name(), reason }
    }
}
