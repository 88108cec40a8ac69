//! The random input of an algorithm, and its mapping onto a range.

use num_bigint::BigUint;

use crate::{AmplifyError, require};

/// A string of bits. Past its length, it reads as zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seed {
    pub(crate) limbs: Box<[u64]>,
    length: usize,
}

impl Seed {
    /// The first `length` bits of some limbs, least significant first.
    pub fn new(limbs: impl IntoIterator<Item = u64>, length: usize) -> Self {
        let mut limbs: Box<[u64]> =
            limbs.into_iter().chain(std::iter::repeat(0)).take(length.div_ceil(64)).collect();
        limbs
            .last_mut()
            .into_iter()
            .for_each(|top| *top &= u64::MAX >> (length.wrapping_neg() % 64));
        Self { limbs, length }
    }

    /// The number of bits.
    pub fn length(&self) -> usize {
        self.length
    }

    /// The bits in words, least significant first.
    pub fn limbs(&self) -> &[u64] {
        &self.limbs
    }

    /// One bit.
    pub fn bit(&self, index: usize) -> bool {
        self.bits(index, 1) == 1
    }

    /// Up to 64 bits from `start`, as a number.
    pub fn bits(&self, start: usize, count: u32) -> u64 {
        let limb = |index: usize| u128::from(self.limbs.get(index).copied().unwrap_or(0));
        (((limb(start / 64 + 1) << 64 | limb(start / 64)) >> (start % 64))
            & ((1 << count.min(64)) - 1)) as u64
    }

    /// All the bits, as a number.
    pub fn to_biguint(&self) -> BigUint {
        BigUint::new(
            self.limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]).collect(),
        )
    }

    /// Adds in, without carries, some bits from `start`. Any past the length must be zero.
    pub(crate) fn xor(&mut self, start: usize, bits: u64) {
        let wide = u128::from(bits) << (start % 64);
        self.limbs
            .iter_mut()
            .skip(start / 64)
            .zip([wide as u64, (wide >> 64) as u64])
            .for_each(|(limb, bits)| *limb ^= bits);
    }
}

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
