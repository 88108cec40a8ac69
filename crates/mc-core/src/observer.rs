//! How progress leaves a run, and how cancellation reaches it.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// How long the binary and the Python package wait for a cancelled run to report what it knows, before they
/// go on without it. Both promise to act within two seconds.
pub const GRACE: Duration = Duration::from_millis(1500);

/// Watches a run and may stop it. Methods are called from worker threads, so keep them quick.
///
/// `()` is the observer that ignores progress and never cancels.
pub trait Observer: Sync {
    /// Reports the share of the work that is done, from 0 to 1. It falls when a run learns that it
    /// needs more work than it thought.
    fn progress(&self, _fraction: f64) {}

    /// Whether the run should stop as soon as it can. Once true, it should stay true.
    fn cancelled(&self) -> bool {
        false
    }

    /// [`cancelled`](Self::cancelled) in the form that `?` takes.
    fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

impl Observer for () {}

/// The observer stopped the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the run was stopped before it finished")]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cancelled;

/// Runs a job that cannot be interrupted, such as a call of another library, on a thread that a
/// cancelled run leaves behind. It is `None` if the thread cannot start, or panics.
pub fn detached<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
    observer: &dyn Observer,
) -> Result<Option<T>, Cancelled> {
    observer.check()?;
    let (sender, receiver) = channel();
    // A failure drops the sender, which the receiver sees.
    let _ = std::thread::Builder::new().spawn(move || sender.send(job()).is_ok());
    loop {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => observer.check()?,
            outcome => return Ok(outcome.ok()),
        }
    }
}

/// An observer that cancels once a time limit has passed.
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    start: Instant,
    limit: Duration,
}

impl Deadline {
    /// Starts the clock.
    pub fn after(limit: Duration) -> Self {
        Self { start: Instant::now(), limit }
    }
}

impl Observer for Deadline {
    fn cancelled(&self) -> bool {
        self.start.elapsed() >= self.limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_never_ends_is_left_behind() {
        let (_never_used, receiver) = channel::<()>();
        let deadline = Deadline::after(Duration::from_millis(20));
        assert_eq!(detached(move || receiver.recv(), &deadline), Err(Cancelled));
        assert_eq!(detached(|| 7, &()), Ok(Some(7)));
    }
}
