//! How progress leaves a run, and how cancellation reaches it.

use std::time::{Duration, Instant};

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
