//! What a job and the interpreter know of each other.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use mc_core::{Deadline, Observer};
use pyo3::prelude::*;

/// The observer of a job. It also keeps the first exception of any Python code that the job led to.
#[derive(Default)]
pub(crate) struct Watch {
    fraction: AtomicU64,
    deadline: Option<Deadline>,
    has_failed: AtomicBool,
    has_results: AtomicBool,
    failure: Mutex<Option<PyErr>>,
}

impl Watch {
    pub(crate) fn until(deadline: Option<Deadline>) -> Self {
        Self { deadline, ..Self::default() }
    }

    /// The share of the job that is done.
    pub(crate) fn fraction(&self) -> f64 {
        f64::from_bits(self.fraction.load(Ordering::Relaxed))
    }

    /// Cancels the job, and keeps it from calling Python again.
    pub(crate) fn abandon(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    /// Runs Python code from any thread. After an exception the job is cancelled, and no more is run.
    pub(crate) fn call<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        Python::attach(code).map_err(|error| self.fail(error)).ok()
    }

    /// Cancels the job, which then raises this unless it has an earlier exception.
    pub(crate) fn fail(&self, error: PyErr) {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
        self.has_failed.store(true, Ordering::Relaxed);
    }

    /// From now on the job has results that would be lost with it, so a time limit waits for them.
    pub(crate) fn keep_results(&self) {
        self.has_results.store(true, Ordering::Relaxed);
    }

    pub(crate) fn may_leave(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
            || (self.cancelled() && !self.has_results.load(Ordering::Relaxed))
    }

    pub(crate) fn take_failure(&self) -> Option<PyErr> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Observer for Watch {
    fn progress(&self, fraction: f64) {
        self.fraction.store(fraction.to_bits(), Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
            || self.deadline.is_some_and(|deadline| deadline.cancelled())
    }
}
