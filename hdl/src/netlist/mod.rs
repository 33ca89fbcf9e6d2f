//! The one form that every description is lowered to.
//!
//! A [`Design`] is a list of [`Module`]s. A module has ports, wires that each carry one [`Expr`],
//! registers, RAMs and instances. Printing, widening and adding test access all work on this form.

mod expr;
mod module;

pub use expr::{BinaryOp, Expr, ExprKind, ReduceOp};
pub use module::{Direction, Instance, Module, Port, Ram, Register, Wire};

/// The modules of one Verilog file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Design {
    /// Paragraphs of the comment that opens the file.
    pub header: Vec<String>,
    /// Each module once, after those that it instantiates. The last is the top.
    pub modules: Vec<Module>,
}

impl Design {
    /// Adds `module` unless an equal one is there, and returns the name that it goes by.
    ///
    /// A different module of the same name makes this one take a number.
    pub fn add(&mut self, mut module: Module) -> String {
        let wanted = module.name.clone();
        for number in 2.. {
            match self.module(&module.name) {
                Some(existing) if *existing == module => return module.name,
                Some(_) => module.name = format!("{wanted}_{number}"),
                None => break,
            }
        }
        self.modules.push(module);
        self.top().name.clone()
    }

    /// The module called `name`.
    pub fn module(&self, name: &str) -> Option<&Module> {
        self.modules.iter().find(|module| module.name == name)
    }

    /// The module that was added last.
    pub fn top(&self) -> &Module {
        self.modules.last().expect("a design has a top module")
    }
}
