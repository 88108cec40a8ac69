//! The observer behind the progress bar and `--time-limit`.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mc_core::{Deadline, Observer};

const STEPS: u64 = 1000;

/// Draws on standard error if that is a terminal, and clears the bar when dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    deadline: Option<Deadline>,
}

impl Progress {
    pub(crate) fn new(quiet: bool, deadline: Option<Deadline>) -> Self {
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS) };
        let style = ProgressStyle::with_template("{spinner} {elapsed:>4} {bar:40} {percent:>3}%");
        let bar = bar.with_style(style.expect("the template is valid"));
        if !bar.is_hidden() {
            // Preparation reports no progress, so the spinner shows that it is alive.
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self { bar, deadline }
    }

    /// What clears the bar from another thread.
    pub(crate) fn eraser(&self) -> impl FnOnce() + Send + use<> {
        let bar = self.bar.clone();
        move || bar.finish_and_clear()
    }
}

impl Observer for Progress {
    fn progress(&self, fraction: f64) {
        self.bar.set_position((fraction * STEPS as f64) as u64);
    }

    fn cancelled(&self) -> bool {
        self.deadline.is_some_and(|deadline| deadline.cancelled())
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
