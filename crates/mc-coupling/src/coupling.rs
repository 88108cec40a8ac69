//! What a coupling is, and the one that any random map has.

use mc_core::{Kernel, RandomMap};
use rand::Rng;

/// The state of one copy in a coupling.
pub type State<C> = <<C as Coupling>::Kernel as Kernel>::State;

/// A joint step for two copies of a chain, which may depend on both states.
///
/// Seen alone, each copy must make a step of the kernel. Copies that are equal must stay equal.
pub trait Coupling {
    /// The chain.
    type Kernel: Kernel;

    /// The chain that each copy follows.
    fn kernel(&self) -> &Self::Kernel;

    /// Advances both copies.
    fn step<R: Rng + ?Sized>(&self, x: &mut State<Self>, y: &mut State<Self>, rng: &mut R);
}

/// The coupling that gives both copies the same noise.
#[derive(Clone, Copy, Debug)]
pub struct SharedNoise<K>(pub K);

impl<K: RandomMap> Coupling for SharedNoise<K> {
    type Kernel = K;

    fn kernel(&self) -> &K {
        &self.0
    }

    fn step<R: Rng + ?Sized>(&self, x: &mut K::State, y: &mut K::State, rng: &mut R) {
        let noise = self.0.noise(rng);
        self.0.apply(x, &noise);
        self.0.apply(y, &noise);
    }
}
