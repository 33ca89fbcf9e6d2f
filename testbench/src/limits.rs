//! The time and memory that a solver may use, and how it is stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use ringsmith_sim::progress;

const POLL: Duration = Duration::from_millis(50);

/// What a proof may use. It takes as many threads as the current rayon pool has.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall-clock time.
    pub time: Duration,
    /// Roughly how many bytes the decision diagrams may take.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(600), memory: 4 << 30 }
    }
}

/// What ended a proof or a search early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// [`Limits::time`] has passed.
    #[error("the time limit was reached")]
    Time,
    /// The diagrams outgrew [`Limits::memory`].
    #[error("the memory limit was reached")]
    Memory,
    /// Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

/// When to give up, if not before on Ctrl-C.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// Only Ctrl-C ends the job.
    pub const NEVER: Self = Self(None);

    /// When `time` has passed from now.
    pub fn after(time: Duration) -> Self {
        Self(Instant::now().checked_add(time))
    }

    /// Why the job should end now, if it should.
    pub fn reached(self) -> Option<Stop> {
        let is_late = self.0.is_some_and(|deadline| Instant::now() >= deadline);
        progress::interrupted().then_some(Stop::Interrupted).or(is_late.then_some(Stop::Time))
    }
}

/// Runs `work` until its time is up or Ctrl-C is pressed, and then sets the flag that it is given.
/// One operation on decision diagrams cannot be interrupted, so it is left to end by itself.
pub(crate) fn supervised<T: Send + 'static>(
    limits: Limits,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static,
) -> Result<T, Stop> {
    let (deadline, abandoned) = (Deadline::after(limits.time), Arc::new(AtomicBool::new(false)));
    let (sender, receiver) = mpsc::channel();
    let flag = Arc::clone(&abandoned);
    let worker = thread::spawn(move || drop(sender.send(work(flag))));
    loop {
        if let Some(stop) = deadline.reached() {
            abandoned.store(true, Relaxed);
            return Err(stop);
        }
        match receiver.recv_timeout(POLL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(worker.join().expect_err("only a panic sends nothing"))
            }
        }
    }
}
