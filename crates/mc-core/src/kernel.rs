//! The transition rule of a Markov chain.

use rand::Rng;

/// The immutable rule of a Markov chain.
///
/// The kernel holds parameters, and the state holds the position and its caches, so one kernel
/// serves any number of chains on any number of threads. A state may be a batch of chains.
pub trait Kernel {
    /// Where the chain is, with whatever makes the next step cheap.
    type State;
    /// What a step reports about itself, such as whether its proposal was accepted.
    type Info;

    /// Makes one transition.
    fn step<R: Rng + ?Sized>(&self, state: &mut Self::State, rng: &mut R) -> Self::Info;

    /// Makes `steps` transitions and discards their reports, as in burn-in or thinning.
    fn advance<R: Rng + ?Sized>(&self, state: &mut Self::State, steps: u64, rng: &mut R) {
        for _ in 0..steps {
            self.step(state, rng);
        }
    }
}
