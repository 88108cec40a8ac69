//! The little time after a cancellation in which draws are still diagnosed and passed on.
//!
//! A run may use each allowance once, and a salvage twice. Together they stay under
//! [`GRACE`](crate::GRACE).

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::samples::Samples;
use crate::observer::{Deadline, Observer};

/// The allowance for diagnosing draws, and that for passing them on.
const ALLOWANCE: Duration = Duration::from_millis(450);
/// The time in which to find a prefix of the draws, if all of them take too long.
const SALVAGE: Duration = Duration::from_millis(150);
/// The first prefix has this many draws of each chain, and each later one this many times more.
const PREFIX_STEP: usize = 4;

/// An observer that cancels [`ALLOWANCE`] after it first sees another do so.
pub(super) struct Overtime<'a> {
    observer: &'a dyn Observer,
    since: OnceLock<Instant>,
}

impl<'a> Overtime<'a> {
    pub(super) fn new(observer: &'a dyn Observer) -> Self {
        Self { observer, since: OnceLock::new() }
    }
}

impl Observer for Overtime<'_> {
    fn cancelled(&self) -> bool {
        self.observer.cancelled() && self.since.get_or_init(Instant::now).elapsed() >= ALLOWANCE
    }
}

/// The longest prefix of some draws that can be diagnosed at once.
pub(super) fn salvage(samples: &Samples) -> Option<Samples> {
    let deadline = Deadline::after(SALVAGE);
    std::iter::successors(Some(PREFIX_STEP), |length| Some(length * PREFIX_STEP))
        .take_while(|&length| length < samples.length())
        .map(|length| samples.prefix(length))
        .take_while(|prefix| prefix.try_summaries(&deadline).is_ok())
        .last()
}
