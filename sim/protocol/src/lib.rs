//! The language in which election protocols are written: a small subset of Rust.
//!
//! [`Program::parse`] checks a source file and resolves it to a list of steps. The reference model
//! runs those steps as they are. A code generator starts from [`Program::optimized`].
//!
//! ```
//! use ringsmith_protocol::{Program, Source};
//!
//! let text = "#![oriented]
//!     fn main(id: Word) -> ! {
//!         send(Right, id);
//!         loop {
//!             let other = receive(Left);
//!             if other == id { announce(id) } else if other < id { send(Right, other) }
//!         }
//!     }";
//! let program = Program::parse(Source { name: "lowest.rs".into(), text: text.into() })?;
//! assert_eq!(program.message.words(), 1);
//! # Ok::<(), ringsmith_protocol::Error>(())
//! ```

mod builtin;
mod declarations;
mod error;
mod flow;
mod front_end;
mod items;
mod lower;
mod optimize;
mod parse;
mod print;
mod program;
mod signed;
mod syntax;
mod types;

pub use builtin::Builtin;
pub use error::Error;
pub use parse::MAX_SOURCE_BYTES;
pub use print::{MAX_PRINT_WORDS, Print};
pub use program::{
    Inlet, MAX_MESSAGE_WORDS, MessageKind, MessageLayout, Note, Operand, Port, Position, Program,
    Source, Step, Test, Variable,
};
