//! What a coupling is, and the check that it is one.

use std::hash::Hash;

use mc_core::verify::{Outcome, Trial};
use mc_core::{Enumerable, Kernel, RandomMap};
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

/// Checks, from each pair of states, that each copy alone steps as the kernel declares, and that
/// equal copies stay equal.
pub fn check_marginals<C>(
    trial: &mut Trial,
    coupling: &C,
    pairs: &[(State<C>, State<C>)],
) -> Outcome
where
    C: Coupling<Kernel: Enumerable> + Sync,
    State<C>: Clone + Eq + Hash + Send + Sync,
{
    let draws = trial.scaled(20_000);
    let mut steps_from = |x: &State<C>, y: &State<C>| {
        trial.run().replicas(draws, |rng| {
            let (mut x, mut y) = (x.clone(), y.clone());
            coupling.step(&mut x, &mut y, rng);
            (x, y)
        })
    };
    let (mut samples, mut partings) = (Vec::new(), Vec::new());
    for (x, y) in pairs {
        let (xs, ys) = steps_from(x, y)?.into_iter().unzip();
        samples.extend([
            (coupling.kernel().transitions(x), xs),
            (coupling.kernel().transitions(y), ys),
        ]);
        let parted = steps_from(x, x)?.iter().filter(|(x, y)| x != y).count();
        partings.push((partings.len() as f64, 0.0, parted as f64));
    }
    trial.laws("each copy alone against the kernel", samples);
    trial.computed("equal copies that part", mc_core::verify::Relation::Equal, partings);
    Ok(())
}
