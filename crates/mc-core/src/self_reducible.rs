//! Counting and sampling, each from the other (Jerrum, Valiant and Vazirani).
//!
//! A problem is self-reducible if a solution is a sequence of choices, and what remains after some of
//! them is a problem of the same kind.
//!
//! ```
//! use mc_core::self_reducible::{SelfReducible, sample_from_exact_counts};
//!
//! /// Strings of this many bits with no two ones in a row.
//! struct Sparse(usize);
//!
//! impl SelfReducible for Sparse {
//!     type Partial = Vec<bool>;
//!     type Choice = bool;
//!
//!     fn depth(&self) -> usize { self.0 }
//!     fn start(&self) -> Vec<bool> { Vec::new() }
//!     fn choices(&self, bits: &Vec<bool>) -> Vec<bool> {
//!         if bits.last() == Some(&true) { vec![false] } else { vec![false, true] }
//!     }
//!     fn choose(&self, bits: &mut Vec<bool>, &bit: &bool) { bits.push(bit) }
//! }
//!
//! let fibonacci = |n| (0..n).fold((1_u64, 1), |(a, b), _| (b, a + b)).0;
//! let completions = |bits: &Vec<bool>, &bit: &bool| fibonacci(50 - bits.len() - usize::from(bit)).into();
//! let bits = sample_from_exact_counts(&Sparse(50), completions, &mut mc_core::stream(1, 0));
//! assert!(bits.is_some_and(|bits| bits.len() == 50));
//! ```

use num_bigint::BigUint;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use crate::product::{ProductError, ProductOfRatios, Ratios};
use crate::{Accuracy, Estimate, Run, Stream};

/// A set of solutions, each of which is reached by one sequence of choices.
pub trait SelfReducible {
    /// Some choices already made. After [`depth`](Self::depth) of them it is a solution.
    type Partial;
    /// One choice.
    type Choice;

    /// The number of choices in a solution.
    fn depth(&self) -> usize;

    /// No choices yet.
    fn start(&self) -> Self::Partial;

    /// The legal next choices. Some may lead to no solution.
    fn choices(&self, partial: &Self::Partial) -> Vec<Self::Choice>;

    /// Makes one of them.
    fn choose(&self, partial: &mut Self::Partial, choice: &Self::Choice);
}

/// An exactly uniform solution, or `None` if there is none.
///
/// `completions` counts the solutions that follow a choice. A factor that all choices at that point
/// share may be left out.
pub fn sample_from_exact_counts<P: SelfReducible, R: Rng + ?Sized>(
    problem: &P,
    mut completions: impl FnMut(&P::Partial, &P::Choice) -> BigUint,
    rng: &mut R,
) -> Option<P::Partial> {
    let mut partial = problem.start();
    for _ in 0..problem.depth() {
        let choices = problem.choices(&partial);
        let mut sums: Vec<BigUint> = Vec::with_capacity(choices.len());
        for choice in &choices {
            let count = completions(&partial, choice);
            sums.push(if let Some(before) = sums.last() { count + before } else { count });
        }
        let rank = uniform_below(sums.last()?, rng)?;
        problem.choose(&mut partial, &choices[sums.partition_point(|sum| *sum <= rank)]);
    }
    Some(partial)
}

fn uniform_below<R: Rng + ?Sized>(bound: &BigUint, rng: &mut R) -> Option<BigUint> {
    let words = bound.bits().div_ceil(32);
    let draw = || {
        BigUint::new((0..words).map(|_| rng.next_u32()).collect()) >> (32 * words - bound.bits())
    };
    (words > 0).then(|| std::iter::repeat_with(draw).find(|draw| draw < bound))?
}

/// What came of one attempt to sample from approximate counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt<S> {
    /// A solution. Its law is within e^(2nη) − 1 of uniform in relative pointwise distance.
    pub solution: S,
    /// Whether it passed the final test, which it does with probability at least e^(−(2n + 2)η).
    /// Solutions that pass are exactly uniform.
    pub accepted: bool,
}

/// One attempt at a uniform solution of depth n, from counts that are right to a factor e^(±η).
///
/// `ln_count` gives the logarithm of the number of completions, and −∞ for none. If it is random, add
/// the probability that any call misses its tolerance to the total variation of the result.
/// The result is `None` if the counts show no solution.
pub fn sample_from_approximate_counts<P: SelfReducible<Partial: Clone>, R: Rng + ?Sized, E>(
    problem: &P,
    eta: f64,
    mut ln_count: impl FnMut(&P::Partial, &mut R) -> Result<f64, E>,
    rng: &mut R,
) -> Result<Option<Attempt<P::Partial>>, E> {
    let mut partial = problem.start();
    // ln(Ẑq), where q is the probability of the choices so far.
    let mut ln_excess = ln_count(&partial, rng)?;
    for _ in 0..problem.depth() {
        let mut branches = Vec::new();
        for choice in problem.choices(&partial) {
            let mut branch = partial.clone();
            problem.choose(&mut branch, &choice);
            branches.push((ln_count(&branch, rng)?, branch));
        }
        let most = branches.iter().map(|branch| branch.0).fold(f64::MIN, f64::max);
        let weights: Vec<f64> = branches.iter().map(|branch| (branch.0 - most).exp()).collect();
        let Ok(law) = WeightedIndex::new(&weights) else { return Ok(None) };
        let index = rng.sample(&law);
        ln_excess += (weights[index] / law.total_weight()).ln();
        partial = branches.swap_remove(index).1;
    }
    let ln_acceptance = -(2.0 * problem.depth() as f64 + 1.0) * eta - ln_excess;
    let accepted = rng.random::<f64>() < ln_acceptance.exp();
    Ok((ln_excess > f64::NEG_INFINITY).then_some(Attempt { solution: partial, accepted }))
}

/// The number of solutions, with the guarantee [`Proved`](crate::Guarantee::Proved).
///
/// `next_choice` draws a completion within the given total variation of uniform, and returns its next
/// choice. A solution must exist, and no point may have more than `branching` choices. Along the
/// choices that a pilot run sees most often, the count is the inverse of a [product of
/// ratios](crate::product).
pub fn count_from_samples<P, F>(
    problem: &P,
    branching: usize,
    next_choice: F,
    accuracy: Accuracy,
    run: &Run,
) -> Result<Estimate, ProductError>
where
    P: SelfReducible<Partial: Clone + Sync, Choice: Eq + Send + Sync> + Sync,
    F: Fn(&P::Partial, f64, &mut Stream) -> P::Choice + Sync,
{
    // The pilot and the product each get half of the risk. The commonest choice has frequency at
    // least 1/b; by Hoeffding's inequality, its probability is then at least 1/2b.
    let (b, risk) = (branching.max(1) as f64, (1.0 - accuracy.confidence()) / 2.0);
    let pilot = (b * problem.depth() as f64 / risk).ln() / (2.0 * (3.0 / (8.0 * b)).powi(2));
    let (mut partial, mut path) = (problem.start(), Vec::new());
    for level in 0..problem.depth() {
        let draw = |rng: &mut Stream| next_choice(&partial, 1.0 / (8.0 * b), rng);
        let seen = run.fork(level as u64).replicas(pilot.ceil() as usize, draw)?;
        let times_seen = |choice: &P::Choice| seen.iter().filter(|&other| other == choice).count();
        let choice = problem
            .choices(&partial)
            .into_iter()
            .max_by_key(times_seen)
            .ok_or(ProductError::NoHits)?;
        let before = partial.clone();
        problem.choose(&mut partial, &choice);
        path.push((before, choice));
    }
    // A share within 1 ± ε/(1 + ε) has an inverse within 1 ± ε.
    let error = accuracy.error() / (1.0 + accuracy.error());
    let inner =
        Accuracy::new(error, 1.0 - risk).map_err(|_| ProductError::TooManyTrials(f64::INFINITY))?;
    let share = ProductOfRatios::new(Path { path, lower_bound: 0.5 / b, next_choice }, inner)?
        .estimate(run)?;
    let [low, high] = share.ln_interval;
    Ok(Estimate {
        ln_value: -share.ln_value,
        ln_interval: [-high, -low],
        confidence: accuracy.confidence(),
        ..share
    })
}

/// The share of all solutions that one of them makes up.
struct Path<S, C, F> {
    path: Vec<(S, C)>,
    lower_bound: f64,
    next_choice: F,
}

impl<S: Sync, C: Eq + Sync, F: Fn(&S, f64, &mut Stream) -> C + Sync> Ratios for Path<S, C, F> {
    fn ln_base(&self) -> f64 {
        0.0
    }

    fn count(&self) -> usize {
        self.path.len()
    }

    fn lower_bound(&self) -> f64 {
        self.lower_bound
    }

    fn trial(&self, ratio: usize, distance: f64, rng: &mut Stream) -> bool {
        let (partial, choice) = &self.path[ratio];
        (self.next_choice)(partial, distance, rng) == *choice
    }
}
