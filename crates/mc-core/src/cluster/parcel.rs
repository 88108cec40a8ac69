//! The sender's side of a cluster.

use super::carrier::{Cluster, ClusterFault};
use crate::plan::{Plan, Round};
use crate::{Cancelled, Observer};

pub(super) type Packed = Result<Vec<u8>, ClusterFault>;

/// A plan that is packed for a cluster, with the means to pack its orders and unpack its outputs.
pub(crate) struct Parcel<P: Plan> {
    pub(super) plan: Vec<u8>,
    pub(super) pack: fn(u64, u64, P::Block) -> Packed,
    pub(super) unpack: fn(u64, &[u8]) -> Result<P::Output, ClusterFault>,
}

impl<P: Plan> Parcel<P> {
    /// All the outputs of a round, unless it was cancelled or the cluster was told of a fault.
    pub(crate) fn run_round(
        &self,
        cluster: &dyn Cluster,
        seed: u64,
        observer: &dyn Observer,
        Round { blocks, progress: [before, after] }: Round<P::Block>,
        first: u64,
    ) -> Result<Vec<P::Output>, Cancelled> {
        let fail = |fault| {
            cluster.fail(fault);
            Cancelled
        };
        observer.check()?;
        let ordered = blocks.len();
        let orders = (first..)
            .zip(blocks)
            .map(|(index, block)| (self.pack)(seed, index, block).map_err(fail))
            .collect::<Result<_, _>>()?;
        let share = (after - before) / ordered as f64;
        let progress = |done| observer.progress(before + share * done as f64);
        let replies = cluster.run(&self.plan, orders, &progress)?;
        if replies.len() != ordered {
            return Err(fail(ClusterFault::Miscounted { orders: ordered, replies: replies.len() }));
        }
        (first..)
            .zip(replies)
            .map(|(index, reply)| (self.unpack)(index, &reply).map_err(fail))
            .collect()
    }
}
