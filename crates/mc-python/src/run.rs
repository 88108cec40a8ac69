//! A job on a pool of threads, while the calling thread minds progress and Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mc_core::{Deadline, Observer, Run};
use pyo3::prelude::*;

use crate::cluster::Remote;
use crate::pool;

const TICK: Duration = Duration::from_millis(50);

/// The attributes of `rapidmix._run.Run`.
#[derive(FromPyObject)]
pub(crate) struct Settings {
    seed: u64,
    threads: usize,
    seconds_left: Option<f64>,
    tick: Py<PyAny>,
    cluster: Option<Py<PyAny>>,
}

/// The observer of a job. It also keeps the first exception of any Python code that the job led to.
#[derive(Default)]
pub(crate) struct Watch {
    fraction: AtomicU64,
    deadline: Option<Deadline>,
    has_failed: AtomicBool,
    failure: Mutex<Option<PyErr>>,
}

impl Watch {
    /// Runs Python code from any thread. After an exception the job is cancelled, and no more is run.
    pub(crate) fn call<T>(&self, code: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
        if self.has_failed.load(Ordering::Relaxed) {
            return None;
        }
        let fail = |error| {
            self.failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            self.has_failed.store(true, Ordering::Relaxed);
        };
        Python::attach(code).map_err(fail).ok()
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

impl Settings {
    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    /// A new observer, with the time that is left.
    pub(crate) fn watch(&self) -> Arc<Watch> {
        let limit = self.seconds_left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Arc::new(Watch { deadline: limit.map(Deadline::after), ..Watch::default() })
    }

    /// Raises any pending signal, and shows progress.
    pub(crate) fn tick(&self, py: Python, watch: &Watch) -> PyResult<()> {
        py.check_signals()?;
        self.tick.call1(py, (f64::from_bits(watch.fraction.load(Ordering::Relaxed)),)).map(drop)
    }

    pub(crate) fn execute<T: Send>(
        &self,
        py: Python,
        job: impl FnOnce(&Run) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        self.execute_under(py, &self.watch(), job)
    }

    pub(crate) fn execute_under<T: Send>(
        &self,
        py: Python,
        watch: &Watch,
        job: impl FnOnce(&Run) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let remote = self.cluster.as_ref().map(|cluster| Remote { cluster, watch });
        let run = Run::new(self.seed).observed_by(watch);
        let run = remote.as_ref().map_or(run, |remote| run.on(remote));
        let outcome = pool::lend(py, self.threads, |pool| {
            let (sender, receiver) = sync_channel(1);
            let received = pool.in_place_scope(|scope| {
                scope.spawn(move |_| drop(sender.send(job(&run))));
                // Only the main thread hears signals, so the job cannot listen for itself.
                loop {
                    match receiver.recv_timeout(TICK) {
                        Err(RecvTimeoutError::Timeout) => watch.call(|py| self.tick(py, watch)),
                        received => break received,
                    };
                }
            });
            received.expect("the scope passes on a panic, and otherwise the job has sent")
        })?;
        watch.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(outcome, Err)
    }
}
