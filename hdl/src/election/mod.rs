//! Leader election in hardware: a soft-core node, the compiler for it, and rings of nodes.
//!
//! ```
//! use ringsmith_hdl::election::{IdWidth, Ring, compile};
//! use ringsmith_protocol::Builtin;
//!
//! let image = compile(&Builtin::named("stages").unwrap().program())?;
//! let verilog = Ring::new(&image, IdWidth::Eight, 4)?.design("vote")?.verilog();
//! assert!(verilog.contains("module vote_node"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod codegen;
mod image;
mod inputs;
mod isa;
mod node;
mod ring;
mod width;

pub use image::{Image, PROGRAM_WORDS, TooLarge, compile};
pub use inputs::OptionalInputs;
pub use isa::{NOTIFICATION_HEADER, RAM_WORDS};
pub use ring::{DEFAULT_NAME, MAX_NODES, Ring, default_deadline, node_design};
pub use width::{IdWidth, WidthError};
