//! What carries bytes to workers, and what can go wrong on the way.

use crate::Cancelled;

/// Carries orders to workers, and their outputs back.
pub trait Cluster: Sync {
    /// The output of each order under a plan, in the same order. `progress` takes the number that are
    /// done. A cluster that fails keeps the cause for its owner, and cancels.
    fn run(
        &self,
        plan: &[u8],
        orders: Vec<Vec<u8>>,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<u8>>, Cancelled>;

    /// Takes a fault that the driver found, to keep for its owner. The run then ends as a cancelled
    /// one does, with the rounds that were finished.
    fn fail(&self, _fault: ClusterFault) {}
}

/// Why the driver cannot go on with a cluster.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterFault {
    /// No crate has registered a plan of this type.
    #[error("the plan `{0}` cannot be sent to a cluster, since no `plans!` lists it")]
    Unregistered(&'static str),
    /// A plan or one of its orders cannot be packed.
    #[error(
        "the plan `{plan}` cannot be sent to a cluster ({cause}); one that holds a closure must run \
         without a cluster"
    )]
    Unsendable {
        /// The name of the plan.
        plan: &'static str,
        /// What the encoder said.
        cause: String,
    },
    /// There is not one reply for each order.
    #[error("the cluster gave {replies} replies to {orders} orders")]
    Miscounted {
        /// The orders that were sent.
        orders: usize,
        /// The replies that came back.
        replies: usize,
    },
    /// A reply is no output of the plan.
    #[error("the cluster's reply for block {block} cannot be decoded: {cause}")]
    Undecodable {
        /// The number of the block.
        block: u64,
        /// What the decoder said.
        cause: String,
    },
}
