//! Perfect samples by coupling from the past (Propp and Wilson, 1996, Random Structures & Algorithms 9).

use mc_core::{Observer, RandomMap, stream};
use rand::Rng;

use crate::CouplingError;

/// The steps between two questions to the observer.
const STEPS_PER_CHECK: u64 = 256;

/// A chain on sets of states that follows every copy of a [`RandomMap`] at once (Huber, 1998,
/// doi:10.1145/276698.276709).
pub trait BoundingChain {
    /// The chain that is bounded.
    type Map: RandomMap;
    /// A description of a set of states.
    type Set;

    /// The chain that is bounded.
    fn map(&self) -> &Self::Map;

    /// A set that holds every state.
    fn everything(&self) -> Self::Set;

    /// Replaces the set by one that holds the image of each of its states under this noise.
    fn propagate(&self, set: &mut Self::Set, noise: &<Self::Map as RandomMap>::Noise);

    /// The state in the set, if it has only one.
    fn only_state(&self, set: Self::Set) -> Option<<Self::Map as mc_core::Kernel>::State>;
}

/// A random map that keeps a partial order with a least and a greatest state.
pub trait Monotone: RandomMap {
    /// Those two states.
    fn extremes(&self) -> [Self::State; 2];
}

/// The bounding chain of a [`Monotone`] map: all states between its two extreme copies.
#[derive(Clone, Copy, Debug)]
pub struct Sandwich<K>(pub K);

impl<K: Monotone<State: PartialEq>> BoundingChain for Sandwich<K> {
    type Map = K;
    type Set = [K::State; 2];

    fn map(&self) -> &K {
        &self.0
    }

    fn everything(&self) -> Self::Set {
        self.0.extremes()
    }

    fn propagate(&self, set: &mut Self::Set, noise: &K::Noise) {
        set.iter_mut().for_each(|state| self.0.apply(state, noise));
    }

    fn only_state(&self, [bottom, top]: Self::Set) -> Option<K::State> {
        (bottom == top).then_some(top)
    }
}

/// A draw from exactly the stationary law.
///
/// It runs from ever earlier times to time 0, until the start no longer matters. Each stretch of
/// time must see the same noise on every pass, so that is regenerated from a seed, not stored.
///
/// It looks back at most `max_steps`. Set that generously, and do not just try again:
/// the draws that finish early are not a fair sample.
///
/// ```
/// use mc_coupling::{Hypercube, Sandwich, perfect_sample};
///
/// let corner = perfect_sample(&Sandwich(Hypercube::new(1000)?), 1 << 30, &mut mc_core::stream(1, 0))?;
/// assert!((400..600).contains(&corner.weight()));
/// # Ok::<(), mc_coupling::CouplingError>(())
/// ```
pub fn perfect_sample<B: BoundingChain, R: Rng + ?Sized>(
    chain: &B,
    max_steps: u64,
    rng: &mut R,
) -> Result<<B::Map as mc_core::Kernel>::State, CouplingError> {
    perfect_sample_observed(chain, max_steps, &(), rng)
}

/// [`perfect_sample`], which an observer may stop. As with `max_steps`, do not just try again.
pub fn perfect_sample_observed<B: BoundingChain, R: Rng + ?Sized>(
    chain: &B,
    max_steps: u64,
    observer: &dyn Observer,
    rng: &mut R,
) -> Result<<B::Map as mc_core::Kernel>::State, CouplingError> {
    let seed = rng.next_u64();
    // Stretch k covers the 2ᵏ steps before stretch k − 1.
    for earliest in 0..max_steps.saturating_add(1).ilog2() {
        let mut set = chain.everything();
        for stretch in (0..=earliest).rev() {
            let mut noise = stream(seed, stretch.into());
            for step in 0..1_u64 << stretch {
                if step.is_multiple_of(STEPS_PER_CHECK) {
                    observer.check()?;
                }
                chain.propagate(&mut set, &chain.map().noise(&mut noise));
            }
        }
        if let Some(state) = chain.only_state(set) {
            return Ok(state);
        }
    }
    Err(CouplingError::NoMeeting(max_steps))
}
