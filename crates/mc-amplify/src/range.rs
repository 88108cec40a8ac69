//! Seeds as choices among any number of things.

use num_bigint::BigUint;

use crate::{AmplifyError, Seed, require};

/// The numbers below a size, as the remainders of seeds.
///
/// Unless the size is a power of two, some have one seed more than others. Drawing again would need an
/// unbounded number of bits, so the base error is raised instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    size: BigUint,
    seed_bits: usize,
}

impl Range {
    /// Takes a size of at least 1. Each spare bit halves what the unevenness can add to the error.
    pub fn new(size: BigUint, spare_bits: u8) -> Result<Self, AmplifyError> {
        require(size > BigUint::ZERO, "a range must hold a number")?;
        let spare_bits = if size.count_ones() == 1 { 0 } else { spare_bits.into() };
        Ok(Self { seed_bits: ((&size - 1_u8).bits() as usize + spare_bits).max(1), size })
    }

    /// The length of a seed.
    pub fn seed_bits(&self) -> usize {
        self.seed_bits
    }

    /// The number that a seed picks.
    pub fn pick(&self, seed: &Seed) -> BigUint {
        seed.to_biguint() % &self.size
    }

    /// The most seeds, as a share, that pick from a set which is this share of the range.
    pub fn base_error(&self, share: f64) -> f64 {
        // The ratio size·⌈2ⁿ/size⌉/2ⁿ, rounded up to 40 bits so that a float holds it.
        let covered =
            ((BigUint::from(1_u8) << self.seed_bits) + &self.size - 1_u8) / &self.size * &self.size;
        let scaled =
            u64::try_from((((covered << 40) - 1_u8) >> self.seed_bits) + 1_u8).unwrap_or(u64::MAX);
        share * (scaled as f64 / (1_u64 << 40) as f64)
    }
}
