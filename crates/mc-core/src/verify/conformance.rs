//! The three questions to ask of a new chain.

use std::hash::Hash;

use rand::seq::IndexedRandom;

use super::{Outcome, Relation, Trial};
use crate::Enumerable;
use crate::distance::Distance;
use crate::finite::{Enumerated, FiniteChain, MatrixError};

const MAX_STATES: usize = 100_000;
/// States whose steps are sampled, and steps from each.
const SAMPLED: [usize; 2] = [128, 20_000];

/// Checks a kernel on an instance that is small enough to enumerate.
///
/// ```
/// use mc_core::distance::Distance;
/// use mc_core::finite::FiniteChain;
/// use mc_core::verify::{Claim, Conformance, Suite};
///
/// let claim = Claim::new("weather/conformance", "The chain is what it says.", |trial| {
///     let weather = FiniteChain::new(&nalgebra::dmatrix![0.9, 0.1; 0.5, 0.5])?;
///     let kit = Conformance::new(&weather, [0])?;
///     kit.steps_follow_transitions(trial)?;
///     kit.is_stationary(trial, |&day| [5.0, 1.0][day])?;
///     kit.mixes_within(trial, Distance::TotalVariation, 0.01, 5)
/// });
/// assert!(Suite::new(vec![claim]).passes(1));
/// ```
pub struct Conformance<'a, K: Enumerable> {
    kernel: &'a K,
    space: Enumerated<K::State>,
}

impl<'a, K: Enumerable<State: Clone + Eq + Hash + Send + Sync> + Sync> Conformance<'a, K> {
    /// Enumerates what the kernel reaches from the starts: at most 100,000 states.
    ///
    /// Give every state of the space as a start if you can. A chain that cannot reach some then
    /// fails to mix, where from one start it would seem to mix on a smaller space.
    pub fn new(
        kernel: &'a K,
        starts: impl IntoIterator<Item = K::State>,
    ) -> Result<Self, MatrixError> {
        Ok(Self { kernel, space: FiniteChain::enumerate(kernel, starts, MAX_STATES)? })
    }

    /// The enumerated chain, for checks of your own.
    pub fn space(&self) -> &Enumerated<K::State> {
        &self.space
    }

    /// Checks that `step` has the law that `transitions` lists, from up to 128 random states.
    pub fn steps_follow_transitions(&self, trial: &mut Trial) -> Outcome {
        let mut samples = Vec::new();
        for start in self.space.states.sample(&mut trial.run().warm_up_stream(), SAMPLED[0]) {
            let draws = trial.run().replicas(trial.scaled(SAMPLED[1]), |rng| {
                let mut state = start.clone();
                self.kernel.step(&mut state, rng);
                state
            })?;
            samples.push((self.kernel.transitions(start), draws));
        }
        trial.laws("steps against declared transitions", samples);
        Ok(())
    }

    /// Checks exactly that a step keeps the law proportional to `weight`.
    pub fn is_stationary(&self, trial: &mut Trial, weight: impl Fn(&K::State) -> f64) -> Outcome {
        let total: f64 = self.space.states.iter().map(&weight).sum();
        let law: Vec<f64> = self.space.states.iter().map(|state| weight(state) / total).collect();
        let next = self.space.chain.evolution(&law)?.nth(1).unwrap_or_default();
        // Ratios give rare states as much say as common ones.
        let compare = |(i, (&before, after)): (usize, (&f64, f64))| {
            (i as f64, 1.0, if before == after { 1.0 } else { after / before })
        };
        trial.computed(
            "mass after a step over mass before",
            Relation::Equal,
            law.iter().zip(next).enumerate().map(compare),
        );
        Ok(())
    }

    /// Checks exactly that every start is within `epsilon` of stationarity after `steps`.
    pub fn mixes_within(
        &self,
        trial: &mut Trial,
        distance: Distance,
        epsilon: f64,
        steps: u64,
    ) -> Outcome {
        let time =
            self.space.chain.mixing_time(distance, epsilon, &())?.ok_or("the chain never mixes")?;
        let label = format!("mixing time to {epsilon:.2e} in {distance}");
        trial.computed(&label, Relation::AtMost, [(epsilon, steps as f64, time as f64)]);
        Ok(())
    }
}
