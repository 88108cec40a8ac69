//! A randomized algorithm, and running it by a plan.

use mc_core::{Cancelled, Observer};
use rayon::prelude::*;

use crate::seeds::Seeds;
use crate::{AmplifyError, BitSource, Plan, Probability, Seed};

/// The longest seed: 32 MiB.
pub const MAX_SEED_BITS: usize = 1 << 28;

/// How an algorithm may err.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallibility {
    /// One verdict is never wrong. Where that is the true one, it is missed on a share of the seeds.
    OneSided {
        /// The most that share can be. It must be below 1.
        rate: f64,
        /// The verdict that is never wrong.
        certain: bool,
    },
    /// Either verdict may be wrong.
    TwoSided {
        /// The largest share of the seeds that give the wrong one. It must be below ½.
        rate: f64,
    },
}

impl Fallibility {
    /// The base error, μ.
    pub fn rate(self) -> f64 {
        let (Self::OneSided { rate, .. } | Self::TwoSided { rate }) = self;
        rate
    }

    pub(crate) fn certain(self) -> Option<bool> {
        match self {
            Self::OneSided { certain, .. } => Some(certain),
            Self::TwoSided { .. } => None,
        }
    }
}

/// All that a plan needs to know about an algorithm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specification {
    seed_bits: usize,
    error: Fallibility,
}

impl Specification {
    /// Takes the length of a seed, which may be odd, and the base error.
    pub fn new(seed_bits: usize, error: Fallibility) -> Result<Self, AmplifyError> {
        match error {
            Fallibility::OneSided { rate, .. } if !(0.0..1.0).contains(&rate) => {
                Err(AmplifyError::OneSided(rate))
            }
            Fallibility::TwoSided { rate } if !(0.0..0.5).contains(&rate) => {
                Err(AmplifyError::TwoSided(rate))
            }
            _ => Ok(Self { seed_bits: expect_seed_bits(seed_bits)?, error }),
        }
    }

    /// The length of a seed, n.
    pub fn seed_bits(&self) -> usize {
        self.seed_bits
    }

    /// The base error.
    pub fn error(&self) -> Fallibility {
        self.error
    }
}

pub(crate) fn expect_seed_bits(bits: usize) -> Result<usize, AmplifyError> {
    (1..=MAX_SEED_BITS).contains(&bits).then_some(bits).ok_or(AmplifyError::SeedBits(bits))
}

/// The outcome of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// The verdict. A tie counts as `false`, and the bound counts it as wrong.
    pub verdict: bool,
    /// The bound on the probability of a wrong verdict. It is 0 where there is a witness.
    pub error_bound: Probability,
    /// The first seed that gave the certain verdict of a one-sided algorithm.
    pub witness: Option<Seed>,
    /// The seeds that were made before the verdict was settled.
    pub trials: u64,
    /// The random bits that they took.
    pub bits: u64,
}

/// A function from seeds to verdicts, with its specification.
#[derive(Clone, Debug)]
pub struct Algorithm<F> {
    specification: Specification,
    test: F,
}

impl<F: Fn(&Seed) -> bool + Sync> Algorithm<F> {
    /// The function must depend on its seed alone, and err no more than it says.
    pub fn new(specification: Specification, test: F) -> Self {
        Self { specification, test }
    }

    /// Its seed length and base error.
    pub fn specification(&self) -> Specification {
        self.specification
    }

    /// The verdict on one seed.
    pub fn verdict(&self, seed: &Seed) -> bool {
        (self.test)(seed)
    }

    /// Runs trials on the current thread pool until the verdict is settled. Neither that nor the bits
    /// drawn depend on the number of threads.
    pub fn decide(
        &self,
        plan: Plan,
        bits: &mut BitSource,
        observer: &dyn Observer,
    ) -> Result<Decision, AmplifyError> {
        if plan.specification() != self.specification {
            return Err(AmplifyError::Mismatch);
        }
        let (mut seeds, before, total) =
            (Seeds::new(plan.scheme(), self.specification.seed_bits), bits.used(), plan.trials());
        let verdict = |seed: &Seed| observer.check().map(|()| self.verdict(seed));
        let (mut ayes, mut witness) = (0, None);
        let verdict = loop {
            observer.progress(seeds.made as f64 / total as f64);
            if let Some(certain) = self.specification.error.certain() {
                if witness.is_some() || seeds.made == total {
                    break certain == witness.is_some();
                }
                // The first trial most often settles it, and batches grow as that gets less likely.
                let batch = seeds.batch(seeds.made.min(total - seeds.made), bits)?;
                witness = batch.into_par_iter().find_first(|seed| verdict(seed) != Ok(!certain));
                observer.check()?;
            } else {
                let lacking = [total / 2 + 1 - ayes, total.div_ceil(2) - (seeds.made - ayes)];
                if lacking.contains(&0) {
                    break lacking[0] == 0;
                }
                // No fewer trials could settle it, so none is wasted.
                let batch = seeds.batch(lacking[0].min(lacking[1]), bits)?;
                ayes += batch.par_iter().map(|seed| verdict(seed).map(u64::from)).sum::<Result<
                    u64,
                    Cancelled,
                >>(
                )?;
            }
        };
        let error_bound =
            if witness.is_some() { Probability(f64::NEG_INFINITY) } else { plan.error_bound() };
        Ok(Decision {
            verdict,
            error_bound,
            witness,
            trials: seeds.made,
            bits: bits.used() - before,
        })
    }
}
