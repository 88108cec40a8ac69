//! A computation that is cut into blocks.

use crate::{Observer, Stream};

/// An immutable recipe for a computation, cut into blocks.
///
/// A run alternates between asking for a [`Round`] of blocks and merging their outputs into a
/// tally. Blocks are numbered across rounds. Block `i` draws from [`stream`](crate::stream())`(seed, i)` alone,
/// outputs merge in that order, and the next round is a function of the tally. So the answer does
/// not depend on where or when a block runs.
pub trait Plan: Sized + Sync {
    /// The order for one block, with the saved state of any chain that it continues.
    type Block: Send;
    /// What one block yields.
    type Output: Send;
    /// Everything merged so far.
    type Tally;

    /// The tally before any work.
    fn start(&self) -> Self::Tally;

    /// The blocks to run next, or `None` to stop.
    fn next_round(&self, tally: &Self::Tally) -> Option<Round<Self::Block>>;

    /// Does the work of one block. Cancellation takes effect between blocks, so keep them short.
    fn run_block(&self, block: Self::Block, rng: &mut Stream) -> Self::Output;

    /// The same, for a plan whose blocks may be long and so listen for a cancellation themselves. The
    /// driver calls this one. On a worker, nothing cancels.
    fn run_observed(
        &self,
        block: Self::Block,
        rng: &mut Stream,
        _observer: &dyn Observer,
    ) -> Self::Output {
        self.run_block(block, rng)
    }

    /// Adds the output of one block to the tally.
    fn merge(&self, tally: &mut Self::Tally, output: Self::Output);
}

/// Blocks that may run at the same time.
#[derive(Clone, Debug)]
pub struct Round<B> {
    /// The blocks. They start in this order, so put long ones first.
    pub blocks: Vec<B>,
    /// The share of the whole run that is expected to be done before and after this round.
    pub progress: [f64; 2],
}
