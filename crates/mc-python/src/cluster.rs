//! Both ends of a cluster. `rapidmix._cluster` carries the bytes between them.

use mc_core::cluster::{self, Cluster, ClusterFault};
use mc_core::{Cancelled, Observer};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{ClusterError, invalid};
use crate::pool;
use crate::watch::Watch;

pub(crate) struct Remote<'a> {
    pub(crate) cluster: &'a Py<PyAny>,
    pub(crate) watch: &'a Watch,
}

impl Cluster for Remote<'_> {
    fn run(
        &self,
        plan: &[u8],
        orders: Vec<Vec<u8>>,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<u8>>, Cancelled> {
        let round = |py: Python| {
            let (round, ordered) =
                (self.cluster.bind(py).call_method1("start", (plan, &orders))?, orders.len());
            let wait = || loop {
                let done: usize = round.call_method0("wait")?.extract()?;
                progress(done);
                if done == ordered {
                    break round.call_method0("outputs")?.extract().map(Some);
                } else if self.watch.cancelled() {
                    break Ok(None);
                }
            };
            let outputs = wait();
            let cancelled = round.call_method0("cancel");
            outputs.and_then(|outputs| cancelled.map(|_| outputs))
        };
        self.watch.call(round).flatten().ok_or(Cancelled)
    }

    fn fail(&self, fault: ClusterFault) {
        self.watch.fail(ClusterError::new_err(fault.to_string()));
    }
}

/// An opened plan.
#[pyclass(frozen, module = "rapidmix._native")]
pub(crate) struct Worker(cluster::Worker);

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python, plan: &[u8]) -> PyResult<Self> {
        let open = || cluster::Worker::open(plan, cluster::registered());
        pool::lend(py, 1, |pool| pool.install(open))?.map(Self).map_err(invalid)
    }

    /// Runs blocks on one thread, since the executor decides how many run at once.
    fn run<'py>(
        &self,
        py: Python<'py>,
        orders: Vec<Vec<u8>>,
    ) -> PyResult<Vec<Bound<'py, PyBytes>>> {
        let run = || orders.iter().map(|order| self.0.run(order)).collect::<Result<Vec<_>, _>>();
        let outputs = pool::lend(py, 1, |pool| pool.install(run))?.map_err(invalid)?;
        Ok(outputs.iter().map(|output| PyBytes::new(py, output)).collect())
    }
}
