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
}

/// A plan that is packed for a cluster, with the means to pack its orders and unpack its outputs.
pub struct Parcel<P: Plan> {
    plan: Vec<u8>,
    pack: fn(u64, u64, P::Block) -> Option<Vec<u8>>,
    unpack: fn(&[u8]) -> Option<P::Output>,
}

impl<P: Plan> Parcel<P> {
    /// All the outputs of a round, or `None` if it was cancelled.
    pub(crate) fn run_round(
        &self,
        cluster: &dyn Cluster,
        run: &Run,
        Round { blocks, progress: [before, after] }: Round<P::Block>,
        first: u64,
    ) -> Option<Vec<P::Output>> {
        run.observer.check().ok()?;
        let share = (after - before) / blocks.len() as f64;
        let orders =
            (first..).zip(blocks).map(|(index, block)| (self.pack)(run.seed, index, block));
        let progress = |done| run.observer.progress(before + share * done as f64);
        let outputs = cluster.run(&self.plan, orders.collect::<Option<_>>()?, &progress).ok()?;
        outputs.iter().map(|output| (self.unpack)(output)).collect()
    }
}
