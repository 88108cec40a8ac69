//! A job on a pool of threads, while the calling thread minds progress and Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use mc_core::outcome::Ending;
use mc_core::{Cancelled, Deadline, GRACE, Run};
use pyo3::prelude::*;
use pythonize::pythonize;
use serde::Serialize;

use crate::cluster::Remote;
use crate::error::{Outcome, failed, unmet};
use crate::pool;
use crate::watch::Watch;

const TICK: Duration = Duration::from_millis(50);

/// The keys of a result's JSON, and why it is less than was asked.
pub(crate) type Found<'py> = Outcome<Bound<'py, PyAny>>;

/// The attributes of `rapidmix._run.Run`.
#[derive(FromPyObject)]
pub(crate) struct Settings {
    seed: u64,
    threads: usize,
    seconds_left: Option<f64>,
    tick: Py<PyAny>,
    cluster: Option<Py<PyAny>>,
}

impl Settings {
    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    /// A new observer, with the time that is left.
    pub(crate) fn watch(&self) -> Arc<Watch> {
        let limit = self.seconds_left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Arc::new(Watch::until(limit.map(Deadline::after)))
    }

    /// Raises any pending signal, and shows progress.
    pub(crate) fn tick(&self, py: Python, watch: &Watch) -> PyResult<()> {
        py.check_signals()?;
        self.tick.call1(py, (watch.fraction(),)).map(drop)
    }

    /// Runs a job that owns its inputs. If it is cancelled in a step that cannot listen, such as a large
    /// factorisation, it is left to finish that step alone.
    pub(crate) fn execute_owned<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Run) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        self.execute_under(py, self.watch(), job)
    }

    /// The same, for a job whose library says how it ended and what it found.
    pub(crate) fn sum_up<'py, T: Serialize + Send + 'static>(
        &self,
        py: Python<'py>,
        job: impl FnOnce(&Run) -> PyResult<(Ending, T)> + Send + 'static,
    ) -> Found<'py> {
        match self.execute_owned(py, job)? {
            (ending, _) if ending.status.has_no_answer() => Err(unmet(ending)),
            (ending, found) => Ok((pythonize(py, &found)?, ending.complaint().map(String::from))),
        }
    }

    /// As `execute_owned`, with an observer that the job knows.
    pub(crate) fn execute_under<T: Send + 'static>(
        &self,
        py: Python,
        watch: Arc<Watch>,
        job: impl FnOnce(&Run) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let job = AssertUnwindSafe(self.bind(py, watch.clone(), job));
        let (lent, (sender, receiver)) = (pool::take(py, self.threads)?, sync_channel(1));
        lent.pool.spawn(move || drop(sender.send(catch_unwind(job))));
        let Some(outcome) = py.detach(|| self.wait(&watch, receiver, GRACE)) else {
            // The interpreter may be gone before the job is, so the job must not call it again.
            watch.abandon();
            return Err(watch.take_failure().unwrap_or_else(|| failed(Cancelled)));
        };
        pool::give_back(py, lent);
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        watch.take_failure().map_or(outcome, Err)
    }

    /// Gives a job its seed, observer and cluster.
    fn bind<T, J: FnOnce(&Run) -> T>(
        &self,
        py: Python,
        watch: Arc<Watch>,
        job: J,
    ) -> impl FnOnce() -> T + use<T, J> {
        let (seed, cluster) = (self.seed, self.cluster.as_ref().map(|own| own.clone_ref(py)));
        move || {
            let remote = cluster.as_ref().map(|cluster| Remote { cluster, watch: &watch });
            let run = Run::new(seed).observed_by(&*watch);
            job(&remote.as_ref().map_or(run, |remote| run.on(remote)))
        }
    }

    /// Waits for the outcome of a job, but no longer than a grace once the job may be left.
    fn wait<T>(&self, watch: &Watch, outcome: Receiver<T>, grace: Duration) -> Option<T> {
        let mut since = None;
        // Only the main thread hears signals, so the job cannot listen for itself.
        loop {
            match outcome.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => watch.call(|py| self.tick(py, watch)),
                received => return received.ok(),
            };
            if watch.may_leave() && since.get_or_insert_with(Instant::now).elapsed() >= grace {
                return None;
            }
        }
    }
}
