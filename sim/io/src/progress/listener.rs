//! Progress where there is no terminal and no clock: it is passed on to a listener.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

/// Hears what a job is doing, and its percentage if the total is known.
type Listener = fn(&str, Option<u64>);

static LISTENER: OnceLock<Listener> = OnceLock::new();

/// Has all progress go to `listener`. Only the first call counts.
pub fn listen(listener: Listener) {
    LISTENER.get_or_init(|| listener);
}

/// A job that tells the listener of each new label and each further percent.
#[derive(Debug)]
pub struct Progress {
    label: Mutex<String>,
    total: Option<u64>,
    done: AtomicU64,
}

impl Progress {
    /// Starts a job of `total` units, if that is known.
    pub fn new(label: impl Into<String>, total: Option<u64>) -> Self {
        let progress = Self { label: Mutex::default(), total, done: AtomicU64::new(0) };
        progress.relabel(label);
        progress
    }

    /// Records `units` more as done.
    pub fn advance(&self, units: u64) {
        let before = self.done.fetch_add(units, Relaxed);
        if self.percent(before) != self.percent(before + units) {
            self.tell();
        }
    }

    /// Changes what the job is said to be doing.
    pub fn relabel(&self, label: impl Into<String>) {
        *self.label.lock().expect("nothing panics under the lock") = label.into();
        self.tell();
    }

    fn percent(&self, done: u64) -> Option<u64> {
        (100 * done).checked_div(self.total?)
    }

    fn tell(&self) {
        if let (Some(listener), Ok(label)) = (LISTENER.get(), self.label.lock()) {
            listener(&label, self.percent(self.done.load(Relaxed)));
        }
    }
}
