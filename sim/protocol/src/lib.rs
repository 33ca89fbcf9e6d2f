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
mod imports;
mod items;
mod lower;
mod message;
mod optimize;
mod parse;
mod port;
mod print;
mod program;
mod signed;
mod source;
mod syntax;
mod types;

pub use builtin::Builtin;
pub use error::Error;
pub use message::{MAX_MESSAGE_WORDS, MessageKind, MessageLayout};
pub use parse::MAX_SOURCE_BYTES;
pub use port::Port;
pub use print::{MAX_PRINT_WORDS, Print};
pub use program::{Inlet, Note, Operand, Program, Step, Test, Variable};
pub use source::{Position, Source};
