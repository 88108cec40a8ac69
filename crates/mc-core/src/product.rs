//! Counting from sampling: a size as a product of ratios, with proved sample sizes.
//!
//! Let Z = Z₀ ρ₁ ⋯ ρ_M, where Z₀ is known and each ρᵢ ≥ ρ is the probability of an event. Estimate
//! each ρᵢ by a frequency among s independent samples, each within total variation τ of its law:
//!
//! ```text
//! τ = ερ / 4M,     s = ⌈M (1/(ρ − τ) − 1) / ln(1 + ε²/16)⌉.
//! ```
//!
//! The product is then biased by a factor in [1 − ε/4, e^(ε/4)] and has relative variance at most
//! ε²/16, so by Chebyshev's inequality it lies in (1 ± ε)Z with probability at least ¾. The median
//! of r such products, r odd, misses with probability at most (¾)^(r/2).
//!
//! The proof takes ρ on trust. A run whose own frequencies refute it gives no estimate.
//!
//! ```
//! use mc_core::product::{ProductOfRatios, Ratios};
//! use mc_core::{Accuracy, Run, Stream};
//! use rand::RngExt;
//!
//! /// The 10⁴ strings of four digits, cut down to those with no zero, one place at a time.
//! struct NoZero;
//!
//! impl Ratios for NoZero {
//!     fn ln_base(&self) -> f64 { 1e4_f64.ln() }
//!     fn count(&self) -> usize { 4 }
//!     fn lower_bound(&self) -> f64 { 0.9 }
//!     fn trial(&self, _ratio: usize, _distance: f64, rng: &mut Stream) -> bool {
//!         rng.random_range(0..10) != 0
//!     }
//! }
//!
//! let plan = ProductOfRatios::new(NoZero, Accuracy::new(0.1, 0.999)?)?;
//! assert!(plan.estimate(&Run::new(1))?.covers(6561_f64.ln()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::binomial::frequency_range;
use crate::{Accuracy, Cancelled, Estimate, Guarantee, Plan, Round, Run, Stream};

const TRIALS_PER_BLOCK: u64 = 512;
const BLOCKS_PER_ROUND: u64 = 4096;
/// The most often that a run refutes a lower bound that is true.
const FALSE_REFUTATION_RATE: f64 = 1e-9;

/// A size written as a known base times the probabilities of some events.
pub trait Ratios: Sync {
    /// ln Z₀.
    fn ln_base(&self) -> f64;

    /// The number of ratios, M.
    fn count(&self) -> usize;

    /// A lower bound ρ on every ratio.
    fn lower_bound(&self) -> f64;

    /// Draws a sample within total variation `distance` of the law of this ratio, and tests the
    /// event. The proof needs independent trials, so each must run a chain of its own.
    fn trial(&self, ratio: usize, distance: f64, rng: &mut Stream) -> bool;
}

/// Why a product has no estimate.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ProductError {
    /// The lower bound is outside (0, 1].
    #[error("the lower bound on the ratios must be above 0 and at most 1, not {0}")]
    LowerBound(f64),
    /// The proof asks for more trials than can be counted.
    #[error("the proof needs {0:.1e} trials; ask for a larger error")]
    TooManyTrials(f64),
    /// The median product is zero.
    #[error("some event never occurred, so the lower bound on the ratios is probably false")]
    NoHits,
    /// The events occurred far less often than the lower bound allows.
    #[error(
        "the lower bound {lower_bound} on the ratios is false, or the sampler is off: the event of ratio {ratio} had a frequency of {frequency:.4}"
    )]
    Refuted {
        /// The bound that was given.
        lower_bound: f64,
        /// The ratio whose event was rarest.
        ratio: usize,
        /// The share of its trials in which it occurred.
        frequency: f64,
    },
    /// The observer stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The amount of work that the proof asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SampleSizes {
    /// The total variation distance τ allowed to each sample.
    pub distance: f64,
    /// The samples s for each ratio in each repetition.
    pub samples: u64,
    /// The odd number r of products whose median is taken.
    pub repetitions: u64,
}

impl SampleSizes {
    /// The sizes for `count` ratios that are each at least `lower_bound`.
    pub fn new(count: usize, lower_bound: f64, accuracy: Accuracy) -> Result<Self, ProductError> {
        if !(lower_bound > 0.0 && lower_bound <= 1.0) {
            return Err(ProductError::LowerBound(lower_bound));
        }
        let (m, error) = (count.max(1) as f64, accuracy.error());
        let distance = error * lower_bound / (4.0 * m);
        let variance = 1.0 / (lower_bound - distance) - 1.0;
        let samples = (m * variance / (error * error / 16.0).ln_1p()).ceil().max(1.0);
        let failure = 1.0 - accuracy.confidence();
        let repetitions = match failure {
            0.25.. => 1,
            _ => (2.0 * failure.ln() / 0.75_f64.ln()).ceil() as u64 | 1,
        };
        let trials = m * samples * repetitions as f64;
        if trials >= i64::MAX as f64 {
            return Err(ProductError::TooManyTrials(trials));
        }
        Ok(Self { distance, samples: samples as u64, repetitions })
    }
}

/// The plan that estimates a product of [`Ratios`] with the guarantee [`Guarantee::Proved`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ProductOfRatios<R> {
    ratios: R,
    accuracy: Accuracy,
    sizes: SampleSizes,
}

impl<R: Ratios> ProductOfRatios<R> {
    /// Sizes the run. Nothing is sampled yet.
    pub fn new(ratios: R, accuracy: Accuracy) -> Result<Self, ProductError> {
        let sizes = SampleSizes::new(ratios.count(), ratios.lower_bound(), accuracy)?;
        Ok(Self { ratios, accuracy, sizes })
    }

    /// The cost of the run.
    pub fn sizes(&self) -> SampleSizes {
        self.sizes
    }

    /// Runs the plan on the current thread pool.
    pub fn estimate(&self, run: &Run) -> Result<Estimate, ProductError> {
        let (tally, ending) = run.execute(self);
        ending?;
        self.conclude(&tally)
    }

    /// The median of the products in a finished tally.
    pub fn conclude(&self, tally: &ProductTally) -> Result<Estimate, ProductError> {
        if tally.blocks < self.blocks() {
            return Err(Cancelled.into());
        }
        if self.ratios.count() == 0 {
            return Ok(Estimate::exact(self.ratios.ln_base()));
        }
        let ln_frequency = |&hits: &u64| (hits as f64 / self.sizes.samples as f64).ln();
        let repetitions = tally.hits.chunks(self.ratios.count());
        let mut products: Vec<f64> =
            repetitions.map(|hits| hits.iter().map(ln_frequency).sum()).collect();
        products.sort_by(f64::total_cmp);
        let ln_value = self.ratios.ln_base() + products[products.len() / 2];
        if ln_value == f64::NEG_INFINITY {
            return Err(ProductError::NoHits);
        }
        self.test_lower_bound(tally)?;
        let error = self.accuracy.error();
        Ok(Estimate {
            ln_value,
            ln_interval: [ln_value - error.ln_1p(), ln_value - (-error).ln_1p()],
            confidence: self.accuracy.confidence(),
            guarantee: Guarantee::Proved,
        })
    }

    /// Tests the rarest event, and all events together, which shows many small shortfalls.
    fn test_lower_bound(&self, tally: &ProductTally) -> Result<(), ProductError> {
        let count = self.ratios.count();
        let lower_bound = self.ratios.lower_bound();
        let tail = FALSE_REFUTATION_RATE / (count + 1) as f64;
        let is_too_few = |hits: u64, trials: u64| {
            let [least, _] = frequency_range(lower_bound - self.sizes.distance, trials, tail);
            (hits as f64) < least * trials as f64
        };
        let trials = self.sizes.samples * self.sizes.repetitions;
        let hits_of = |ratio: usize| tally.hits.iter().skip(ratio).step_by(count).sum::<u64>();
        let ratio = (0..count).min_by_key(|&ratio| hits_of(ratio)).unwrap_or(0);
        if is_too_few(hits_of(ratio), trials)
            || is_too_few(tally.hits.iter().sum(), trials * count as u64)
        {
            let frequency = hits_of(ratio) as f64 / trials as f64;
            return Err(ProductError::Refuted { lower_bound, ratio, frequency });
        }
        Ok(())
    }

    fn frequencies(&self) -> usize {
        self.ratios.count() * self.sizes.repetitions as usize
    }

    fn blocks_per_frequency(&self) -> u64 {
        self.sizes.samples.div_ceil(TRIALS_PER_BLOCK)
    }

    fn blocks(&self) -> u64 {
        self.frequencies() as u64 * self.blocks_per_frequency()
    }
}

/// The hits so far, for each ratio in each repetition.
#[derive(Clone, Debug)]
pub struct ProductTally {
    hits: Vec<u64>,
    blocks: u64,
}

impl<R: Ratios> Plan for ProductOfRatios<R> {
    /// The number of the block.
    type Block = u64;
    /// The frequency that the block belongs to, and its hits.
    type Output = (usize, u64);
    type Tally = ProductTally;

    fn start(&self) -> ProductTally {
        ProductTally { hits: vec![0; self.frequencies()], blocks: 0 }
    }

    fn next_round(&self, tally: &ProductTally) -> Option<Round<u64>> {
        let (start, end) = (tally.blocks, self.blocks().min(tally.blocks + BLOCKS_PER_ROUND));
        let progress = [start, end].map(|blocks| blocks as f64 / self.blocks() as f64);
        (start < end).then(|| Round { blocks: (start..end).collect(), progress })
    }

    fn run_block(&self, block: u64, rng: &mut Stream) -> (usize, u64) {
        let frequency = (block / self.blocks_per_frequency()) as usize;
        let earlier = block % self.blocks_per_frequency() * TRIALS_PER_BLOCK;
        let trials = TRIALS_PER_BLOCK.min(self.sizes.samples - earlier);
        let ratio = frequency % self.ratios.count();
        let hits = (0..trials).filter(|_| self.ratios.trial(ratio, self.sizes.distance, rng));
        (frequency, hits.count() as u64)
    }

    fn merge(&self, tally: &mut ProductTally, (frequency, hits): (usize, u64)) {
        tally.hits[frequency] += hits;
        tally.blocks += 1;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use approx::assert_relative_eq;
    use rand::RngExt;

    use super::*;

    /// Fair coins behind a sampler that errs as far as it is allowed, always in one direction.
    struct Coins {
        count: usize,
        lean: f64,
        trials: AtomicU64,
    }

    fn coins(count: usize, lean: f64, confidence: f64) -> ProductOfRatios<Coins> {
        let coins = Coins { count, lean, trials: AtomicU64::new(0) };
        ProductOfRatios::new(coins, Accuracy::new(0.3, confidence).unwrap()).unwrap()
    }

    impl Ratios for Coins {
        fn ln_base(&self) -> f64 {
            self.count as f64 * 2_f64.ln()
        }

        fn count(&self) -> usize {
            self.count
        }

        fn lower_bound(&self) -> f64 {
            0.5
        }

        fn trial(&self, _: usize, distance: f64, rng: &mut Stream) -> bool {
            self.trials.fetch_add(1, Ordering::Relaxed);
            rng.random::<f64>() < 0.5 + self.lean * distance
        }
    }

    #[test]
    fn sample_sizes_match_the_reference_table() {
        for (count, bound, distance, samples) in [
            (4, 0.75, 0.0046875, 2188),
            (15, 0.8, 0.001333333333, 6052),
            (34, 0.5, 0.0003676470588, 54498),
        ] {
            let sizes = SampleSizes::new(count, bound, Accuracy::default()).unwrap();
            assert_relative_eq!(sizes.distance, distance, max_relative = 1e-8);
            assert_eq!(sizes.samples, samples);
        }
    }

    #[test]
    fn repetitions_are_the_least_odd_number_that_suffices() {
        for (confidence, repetitions) in [(0.75, 1), (0.9, 17), (0.95, 21), (0.99, 33)] {
            assert_eq!(coins(1, 0.0, confidence).sizes().repetitions, repetitions);
        }
    }

    #[test]
    fn the_interval_survives_the_worst_allowed_sampler() {
        // By the theorem, each of the two runs fails with probability at most 10⁻⁶.
        for lean in [-1.0, 1.0] {
            let plan = coins(5, lean, 1.0 - 1e-6);
            let estimate = plan.estimate(&Run::new(3)).unwrap();
            assert!(estimate.covers(0.0) && estimate.guarantee == Guarantee::Proved);
            assert_relative_eq!(estimate.relative_error(), 0.3, max_relative = 1e-12);
            let SampleSizes { samples, repetitions, .. } = plan.sizes();
            assert_eq!(plan.ratios.trials.into_inner(), 5 * samples * repetitions);
        }
    }

    /// Coins with these chances, of which the caller says that none is below the bound.
    struct Promised(Vec<f64>, f64);

    impl Ratios for Promised {
        fn ln_base(&self) -> f64 {
            0.0
        }

        fn count(&self) -> usize {
            self.0.len()
        }

        fn lower_bound(&self) -> f64 {
            self.1
        }

        fn trial(&self, ratio: usize, _: f64, rng: &mut Stream) -> bool {
            rng.random_bool(self.0[ratio])
        }
    }

    #[test]
    fn a_refuted_lower_bound_proves_nothing() {
        // Each run is more than eight standard errors from the other outcome.
        let estimate = |chances: &[f64], bound| {
            ProductOfRatios::new(Promised(chances.into(), bound), Accuracy::default())?
                .estimate(&Run::new(1))
        };
        let one_is_low = estimate(&[1.0, 1.0, 0.8, 1.0], 0.9);
        assert!(matches!(one_is_low, Err(ProductError::Refuted { ratio: 2, .. })));
        // No one of these has enough misses to tell.
        assert!(matches!(estimate(&[0.998; 400], 1.0), Err(ProductError::Refuted { .. })));
        assert_eq!(estimate(&[1.0; 400], 1.0).map(|found| found.ln_value), Ok(0.0));
    }

    #[test]
    fn degenerate_products_are_named() {
        let run = Run::new(0);
        assert_eq!(coins(0, 0.0, 0.9).estimate(&run), Ok(Estimate::exact(0.0)));
        assert_eq!(coins(2, -1e9, 0.9).estimate(&run), Err(ProductError::NoHits));
        let sizes = |bound| SampleSizes::new(3, bound, Accuracy::default());
        assert_eq!(sizes(0.0), Err(ProductError::LowerBound(0.0)));
        assert!(matches!(sizes(1e-30), Err(ProductError::TooManyTrials(_))));
    }
}
