//! Ring algorithms as guarded commands.
//!
//! A [`RuleFile`] is text. At one size it becomes an [`Algorithm`], which has been checked: its
//! rules agree wherever they overlap, stay in range and never divide by zero. An algorithm has
//! three consumers: the [`Interpreter`] over integers, the compiler to [`Gates`], and the compiler
//! to Verilog in `ringsmith-hdl`.
//!
//! ```
//! use ringsmith_rules::{Params, RuleFile};
//!
//! let text = "ring relay  var x : bool  rule copy: x != left.x -> x := left.x  goal silent
//!             legal all(x == left.x)";
//! let algorithm = RuleFile::new("relay.ring", text).at(5, &Params::new())?;
//! assert_eq!((algorithm.name, algorithm.rules.len()), ("relay", 1));
//! # Ok::<(), ringsmith_rules::Error>(())
//! ```

mod algorithm;
mod catalogue;
mod digest;
mod elaborate;
mod error;
mod expr;
mod file;
mod gates;
mod intern;
mod interpret;
pub mod names;
mod parse;
mod syntax;
mod validate;

pub use algorithm::{
    Algorithm, Coin, Goal, Legal, Output, Params, Question, Rule, Shorthand, Variable,
};
pub use catalogue::{Builtin, CATALOGUE};
pub use digest::Digest;
pub use error::{Diagnostic, Error};
pub use expr::{Binary, Expr, Exprs, Interval, Node, Op, Side};
pub use file::RuleFile;
pub use gates::{Gates, Leaves};
pub use intern::intern;
pub use interpret::{Interpreter, Neighbourhood};

/// The largest ring.
pub const MAX_CELLS: usize = 65_536;
/// The longest rule file, in bytes.
pub const MAX_BYTES: usize = 1 << 20;
/// The most flip-flops in a cell.
pub const MAX_BITS: usize = 31;
/// The most rules in a file.
pub const MAX_RULES: usize = 1024;
/// The most coins in a cell.
pub const MAX_COINS: usize = 4;
/// The most bits in all of a cell's outputs.
pub const MAX_OUTPUT_BITS: usize = 64;
/// The most different things that `legal` may count.
pub const MAX_COUNTS: usize = 32;
/// How deep parentheses and prefixes may nest.
pub const MAX_NESTING: usize = 64;
/// The most different subexpressions in a file.
pub const MAX_NODES: usize = 100_000;
