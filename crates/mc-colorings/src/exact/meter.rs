//! The work done and the memory held by all threads, against the budget.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::budget::{Budget, Stop};

pub(super) struct Meter<'a> {
    budget: Budget<'a>,
    work: AtomicUsize,
    words: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub(super) fn new(budget: Budget<'a>) -> Self {
        Self { budget, work: AtomicUsize::new(0), words: AtomicUsize::new(0) }
    }

    pub(super) fn work(&self) -> f64 {
        self.work.load(Relaxed) as f64
    }

    pub(super) fn release(&self, words: usize) {
        self.words.fetch_sub(words, Relaxed);
    }

    /// Both totals only grow within a join, so whether it fits does not depend on the threads.
    pub(super) fn charge(&self, work: usize, words: usize) -> Result<(), Stop> {
        let work = self.work.fetch_add(work, Relaxed) + work;
        let words = self.words.fetch_add(words, Relaxed) + words;
        self.budget.observer.check()?;
        // A word has 8 bytes, and may be held twice while the parts of a table are gathered.
        let fits = work as f64 <= self.budget.work && words <= self.budget.bytes / 16;
        fits.then_some(()).ok_or(Stop::OverBudget)
    }
}
