//! What a plan needs to know about an algorithm: the length of its seed, and how it may err.

use crate::error::{AmplifyError, MAX_SEED_BITS};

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
    fallibility: Fallibility,
}

impl Specification {
    /// Takes the length of a seed, which may be odd, and the base error.
    pub fn new(seed_bits: usize, fallibility: Fallibility) -> Result<Self, AmplifyError> {
        match fallibility {
            Fallibility::OneSided { rate, .. } if !(0.0..1.0).contains(&rate) => {
                Err(AmplifyError::OneSided(rate))
            }
            Fallibility::TwoSided { rate } if !(0.0..0.5).contains(&rate) => {
                Err(AmplifyError::TwoSided(rate))
            }
            _ => Ok(Self { seed_bits: expect_seed_bits(seed_bits)?, fallibility }),
        }
    }

    /// The length of a seed, n.
    pub fn seed_bits(&self) -> usize {
        self.seed_bits
    }

    /// How it may err, and how often.
    pub fn fallibility(&self) -> Fallibility {
        self.fallibility
    }
}

pub(crate) fn expect_seed_bits(bits: usize) -> Result<usize, AmplifyError> {
    (1..=MAX_SEED_BITS).contains(&bits).then_some(bits).ok_or(AmplifyError::SeedBits(bits))
}
