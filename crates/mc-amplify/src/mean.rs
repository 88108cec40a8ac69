//! The mean of a bounded function, by the expander Chernoff bound.

use std::f64::consts::LN_2;

use mc_core::Observer;
use rayon::prelude::*;

use crate::bounds::chernoff_rate;
use crate::scheme::decay;
use crate::seeds::Seeds;
use crate::specification::expect_seed_bits;
use crate::{AmplifyError, BitSource, MAX_TRIALS, Probability, Scheme, Seed, require};

/// A plan for the mean, over all seeds, of a function with values in [0, 1].
///
/// ```
/// use mc_amplify::{BitSource, MeanPlan, Probability, Seed};
///
/// let plan = MeanPlan::new(1000, 0.05, Probability::new(1e-6)?, 1)?;
/// let ones = |seed: &Seed| seed.to_biguint().count_ones() as f64 / 1000.0;
/// let mean = plan.estimate(ones, &mut BitSource::from_rng(mc_core::stream(1, 0)), &())?;
/// assert!((mean - 0.5).abs() <= 0.05 && plan.bits() < 4 * plan.trials());
/// # Ok::<(), mc_amplify::AmplifyError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeanPlan {
    seed_bits: usize,
    scheme: Scheme,
    trials: u64,
}

impl MeanPlan {
    /// Plans to be within `tolerance` of the mean, except with probability `target`.
    ///
    /// A `stride` of 1 step between samples takes the fewest bits. One of 20 takes a thirteenth of the
    /// trials, for half as many bits again.
    pub fn new(
        seed_bits: usize,
        tolerance: f64,
        target: Probability,
        stride: u32,
    ) -> Result<Self, AmplifyError> {
        require(tolerance > 0.0, "the tolerance must be positive")?;
        let scheme = Scheme::Walk { stride }.expect_valid()?;
        let trials = ((1.0 - target.log2()) * LN_2 / chernoff_rate(tolerance, decay(stride)))
            .ceil()
            .max(1.0);
        if trials > MAX_TRIALS as f64 {
            return Err(AmplifyError::TooManyTrials(MAX_TRIALS));
        }
        Ok(Self { seed_bits: expect_seed_bits(seed_bits)?, scheme, trials: trials as u64 })
    }

    /// The values of the function that are taken.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// The random bits that they take.
    pub fn bits(&self) -> u64 {
        self.scheme.bits(self.seed_bits, self.trials)
    }

    /// The average along the walk, with the function run on the current thread pool.
    pub fn estimate(
        &self,
        function: impl Fn(&Seed) -> f64 + Sync,
        bits: &mut BitSource,
        observer: &dyn Observer,
    ) -> Result<f64, AmplifyError> {
        let (mut seeds, mut sum) = (Seeds::new(self.scheme, self.seed_bits), 0.0);
        let value = |seed: &Seed| {
            observer.check()?;
            let value = function(seed);
            (0.0..=1.0).contains(&value).then_some(value).ok_or(AmplifyError::Value(value))
        };
        while seeds.made < self.trials {
            let values: Vec<f64> = seeds
                .batch(self.trials - seeds.made, bits)?
                .par_iter()
                .map(value)
                .collect::<Result<_, _>>()?;
            sum += values.iter().sum::<f64>();
            observer.progress(seeds.made as f64 / self.trials as f64);
        }
        Ok(sum / self.trials as f64)
    }
}
