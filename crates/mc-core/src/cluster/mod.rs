//! Blocks that run on other machines.
//!
//! The driver packs a plan once, hands each round of orders to a [`Cluster`], and merges what comes
//! back. On the far side a `Worker` opens the plan and runs them. A block depends on nothing else, so
//! one that is lost may simply be run again, and the answer is the one that threads give.
//!
//! The bytes are for transport between copies of one version, and are no storage format. Packing and
//! opening need the feature `serde`.

#[cfg(feature = "serde")]
mod wire;

#[cfg(feature = "serde")]
pub use wire::{Kind, Portable, WireError, Worker};

use crate::{Cancelled, Plan, Round, Run};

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
    fn fail(&self, fault: ClusterFault);
}

/// Why the driver cannot go on with a cluster.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterFault {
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

type Packed = Result<Vec<u8>, ClusterFault>;

/// A plan that is packed for a cluster, with the means to pack its orders and unpack its outputs.
pub struct Parcel<P: Plan> {
    plan: Packed,
    pack: fn(u64, u64, P::Block) -> Packed,
    unpack: fn(u64, &[u8]) -> Result<P::Output, ClusterFault>,
}

impl<P: Plan> Parcel<P> {
    /// All the outputs of a round, unless it was cancelled or the cluster was told of a fault.
    pub(crate) fn run_round(
        &self,
        cluster: &dyn Cluster,
        run: &Run,
        Round { blocks, progress: [before, after] }: Round<P::Block>,
        first: u64,
    ) -> Result<Vec<P::Output>, Cancelled> {
        let fail = |fault| {
            cluster.fail(fault);
            Cancelled
        };
        run.observer.check()?;
        let plan = self.plan.as_ref().map_err(|fault| fail(fault.clone()))?;
        let ordered = blocks.len();
        let orders = (first..)
            .zip(blocks)
            .map(|(index, block)| (self.pack)(run.seed, index, block).map_err(fail))
            .collect::<Result<_, _>>()?;
        let share = (after - before) / ordered as f64;
        let progress = |done| run.observer.progress(before + share * done as f64);
        let replies = cluster.run(plan, orders, &progress)?;
        if replies.len() != ordered {
            return Err(fail(ClusterFault::Miscounted { orders: ordered, replies: replies.len() }));
        }
        (first..)
            .zip(replies)
            .map(|(index, reply)| (self.unpack)(index, &reply).map_err(fail))
            .collect()
    }
}
