//! The Metropolis–Hastings kernel.

use std::marker::PhantomData;

use rand::{Rng, RngExt};

use crate::{Enumerable, Kernel};

/// A way to suggest the next state.
pub trait Proposal<S> {
    /// A candidate y for the current x, and ln q(x | y) − ln q(y | x), which is 0 if q is symmetric.
    fn propose<R: Rng + ?Sized>(&self, from: &S, rng: &mut R) -> (S, f64);
}

/// A proposal that can list its candidates, which makes its [`Metropolis`] kernel [`Enumerable`].
pub trait ListedProposal<S>: Proposal<S> {
    /// Each outcome of [`Proposal::propose`], with its probability.
    fn candidates(&self, from: &S) -> Vec<((S, f64), f64)>;
}

/// The proposal of a closure, which must be as likely to suggest x from y as y from x.
#[derive(Clone, Copy, Debug)]
pub struct Symmetric<F>(pub F);

impl<S, F: Fn(&S, &mut dyn Rng) -> S> Proposal<S> for Symmetric<F> {
    fn propose<R: Rng + ?Sized>(&self, from: &S, mut rng: &mut R) -> (S, f64) {
        (self.0(from, &mut rng), 0.0)
    }
}

/// Accepts a candidate y for x with probability min(1, π(y) q(x | y) / π(x) q(y | x)).
///
/// The chain is reversible for π, whose logarithm is needed only up to a constant. A candidate of
/// weight −∞ or NaN is refused. A step reports whether it accepted. It evaluates the weight at both
/// states, so let a state carry its weight if that is costly.
///
/// [`Run::chains`](crate::Run::chains) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Metropolis<S, W, P> {
    ln_weight: W,
    proposal: P,
    state: PhantomData<fn(&S)>,
}

impl<S, W: Fn(&S) -> f64, P: Proposal<S>> Metropolis<S, W, P> {
    /// The kernel for the law proportional to exp(`ln_weight`).
    pub fn new(ln_weight: W, proposal: P) -> Self {
        Self { ln_weight, proposal, state: PhantomData }
    }

    fn acceptance(&self, from: &S, (to, ln_hastings): &(S, f64)) -> f64 {
        let ln_ratio = (self.ln_weight)(to) - (self.ln_weight)(from) + ln_hastings;
        if ln_ratio.is_nan() { 0.0 } else { ln_ratio.min(0.0).exp() }
    }
}

impl<S, W: Fn(&S) -> f64, P: Proposal<S>> Kernel for Metropolis<S, W, P> {
    type State = S;
    type Info = bool;

    fn step<R: Rng + ?Sized>(&self, state: &mut S, rng: &mut R) -> bool {
        let candidate = self.proposal.propose(state, rng);
        let accepted = rng.random::<f64>() < self.acceptance(state, &candidate);
        if accepted {
            *state = candidate.0;
        }
        accepted
    }
}

impl<S: Clone, W: Fn(&S) -> f64, P: ListedProposal<S>> Enumerable for Metropolis<S, W, P> {
    fn transitions(&self, state: &S) -> Vec<(S, f64)> {
        let outcomes = |(candidate, probability): ((S, f64), f64)| {
            let accepted = self.acceptance(state, &candidate);
            [(candidate.0, probability * accepted), (state.clone(), probability * (1.0 - accepted))]
        };
        self.proposal.candidates(state).into_iter().flat_map(outcomes).collect()
    }
}
