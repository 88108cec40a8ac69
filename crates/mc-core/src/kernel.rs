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

/// A kernel that can list where a step may lead. This is what exact analysis needs.
pub trait Enumerable: Kernel {
    /// The states after one step, with probabilities that sum to 1. A state may appear twice.
    fn transitions(&self, state: &Self::State) -> Vec<(Self::State, f64)>;
}

/// A kernel whose step is a fixed function of the state and of noise that ignores the state.
///
/// Copies that share the noise are coupled, which gives meeting times and perfect sampling.
pub trait RandomMap: Kernel {
    /// The randomness of one step.
    type Noise;

    /// Draws it.
    fn noise<R: Rng + ?Sized>(&self, rng: &mut R) -> Self::Noise;

    /// Makes the step. With fresh noise, this must have the law of [`Kernel::step`].
    fn apply(&self, state: &mut Self::State, noise: &Self::Noise);
}
