//! The random input of an algorithm.

use num_bigint::BigUint;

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
