//! A randomized algorithm, and running it by a plan.

use mc_core::Observer;
use rayon::prelude::*;

use crate::{AmplifyError, BitSource, Decision, Plan, Seed};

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
        plan.settle(bits, observer, |batch, certain| {
            let verdict = |seed: &Seed| observer.check().map(|()| self.verdict(seed));
            let Some(certain) = certain else {
                return Ok(batch.par_iter().map(verdict).collect::<Result<_, _>>()?);
            };
            let first = batch.par_iter().position_first(|seed| verdict(seed) != Ok(!certain));
            observer.check()?;
            let doubtful = std::iter::repeat_n(!certain, first.unwrap_or(batch.len()));
            Ok(doubtful.chain(first.map(|_| certain)).collect())
        })
    }
}
