//! Progress as a bar in a terminal.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

static OPEN_BARS: AtomicUsize = AtomicUsize::new(0);

/// A progress bar that appears after a second and clears itself when dropped.
///
/// Only the outermost of nested bars is drawn.
#[derive(Debug)]
pub struct Progress {
    bar: ProgressBar,
    painter: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Starts a job of `total` units, or a spinner where the total is unknown.
    pub fn new(label: impl Into<String>, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{msg} {wide_bar} {percent}%, {eta} left",
            None => "{spinner} {msg} ({elapsed})",
        };
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
            .with_message(label.into());
        let outermost = OPEN_BARS.fetch_add(1, Relaxed) == 0;
        let drawn = outermost && crate::terminal::shows_progress();
        let painter = drawn.then(|| paint(bar.clone()));
        Self { bar, painter }
    }

    /// Records `units` more as done. Call it per batch, not per step.
    pub fn advance(&self, units: u64) {
        self.bar.inc(units);
    }

    /// Changes the text beside the bar.
    pub fn relabel(&self, label: impl Into<String>) {
        self.bar.set_message(label.into());
    }
}

fn paint(bar: ProgressBar) -> (mpsc::Sender<()>, JoinHandle<()>) {
    let (stop, stopped) = mpsc::channel();
    let painter = thread::spawn(move || {
        let running_after = |millis| {
            stopped.recv_timeout(Duration::from_millis(millis)) == Err(RecvTimeoutError::Timeout)
        };
        if running_after(1000) {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            while running_after(100) {
                bar.tick();
            }
            bar.finish_and_clear();
        }
    });
    (stop, painter)
}

impl Drop for Progress {
    fn drop(&mut self) {
        OPEN_BARS.fetch_sub(1, Relaxed);
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}
