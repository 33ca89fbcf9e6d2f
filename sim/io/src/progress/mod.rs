//! Showing that a long job is moving, and stopping it early.

#[cfg(not(target_family = "wasm"))]
mod bar;
#[cfg(target_family = "wasm")]
mod listener;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[cfg(not(target_family = "wasm"))]
pub use self::bar::Progress;
#[cfg(target_family = "wasm")]
pub use self::listener::{Progress, listen};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Asks every running job to stop at its next batch. The command calls this on Ctrl-C.
pub fn interrupt() {
    INTERRUPTED.store(true, Relaxed);
}

/// Whether [`interrupt`] was called. Every long loop polls this.
#[inline]
pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}
