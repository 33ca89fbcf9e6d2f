//! An election moved by hand. A [`Session`] knows of no terminal; [`run`] puts one on the screen.

#[cfg(not(target_family = "wasm"))]
mod screen;
mod session;

#[cfg(not(target_family = "wasm"))]
pub use self::screen::{LiveError, run};
pub use self::session::{NodeView, Session};
