//! Thread pools, lent to one call at a time.
//!
//! On a shared pool, a thread that waits for part of one call may take up the whole of another. And
//! rayon's global pool would hang in a forked process, which has none of its threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MAX_IDLE: usize = 4;

/// It is locked only with the interpreter attached, so no fork can catch it locked.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

pub(crate) struct Pool {
    process: u32,
    /// As asked, where 0 stands for all cores.
    threads: usize,
    pub(crate) pool: ThreadPool,
}

fn idle(_: Python) -> MutexGuard<'static, Vec<Pool>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a job a pool of its own, with the interpreter free meanwhile.
pub(crate) fn lend<T: Send>(
    py: Python,
    threads: usize,
    job: impl FnOnce(&ThreadPool) -> T + Send,
) -> PyResult<T> {
    let lent = take(py, threads)?;
    let result = py.detach(|| job(&lent.pool));
    give_back(py, lent);
    Ok(result)
}

/// An idle pool, or a new one. If it is dropped, its threads end when their work does.
pub(crate) fn take(py: Python, threads: usize) -> PyResult<Pool> {
    let process = std::process::id();
    // Dropping an inherited pool would signal threads that are not there.
    idle(py).extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
    if let Some(kept) = idle(py).extract_if(.., |pool| pool.threads == threads).next() {
        return Ok(kept);
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool =
        pool.map_err(|error| PyOSError::new_err(format!("cannot start the threads: {error}")))?;
    Ok(Pool { process, threads, pool })
}

pub(crate) fn give_back(py: Python, pool: Pool) {
    let mut idle = idle(py);
    idle.insert(0, pool);
    idle.truncate(MAX_IDLE);
}
