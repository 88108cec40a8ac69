//! A cluster with one worker, in this process.

use std::sync::atomic::{AtomicUsize, Ordering};

use mc_core::Cancelled;
use mc_core::cluster::{Cluster, ClusterFault, Worker, registered};

/// It counts the orders that it has had.
#[derive(Default)]
pub(crate) struct Loopback(pub(crate) AtomicUsize);

impl Cluster for Loopback {
    fn run(
        &self,
        plan: &[u8],
        orders: Vec<Vec<u8>>,
        _: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<u8>>, Cancelled> {
        self.0.fetch_add(orders.len(), Ordering::Relaxed);
        let worker = Worker::open(plan, registered()).unwrap();
        Ok(orders.iter().map(|order| worker.run(order).unwrap()).collect())
    }

    fn fail(&self, fault: ClusterFault) {
        panic!("{fault}");
    }
}
