//! Arithmetic modulo the Mersenne prime 2⁶¹ − 1, for fingerprints and identity tests.

use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

/// An integer modulo the prime 2⁶¹ − 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Residue(u64);

impl Residue {
    /// The exponent in the prime. 2 to this power counts as 1.
    pub const BITS: u32 = 61;
    /// The prime.
    pub const MODULUS: u64 = (1 << Self::BITS) - 1;
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(1);

    /// The residue of any integer.
    #[inline]
    pub const fn new(integer: u64) -> Self {
        Self::reduce((integer & Self::MODULUS) + (integer >> Self::BITS))
    }

    /// The integer below the prime that stands for it.
    #[inline]
    pub fn value(self) -> u64 {
        self.0
    }

    /// This to a power.
    #[inline]
    pub fn pow(self, exponent: u64) -> Self {
        let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
        bits.fold(Self::ONE, |power, bit| {
            if exponent >> bit & 1 == 1 { power * power * self } else { power * power }
        })
    }

    /// The inverse, by Fermat's little theorem. Zero gives zero.
    pub fn recip(self) -> Self {
        self.pow(Self::MODULUS - 2)
    }

    #[inline]
    const fn reduce(below_twice_the_prime: u64) -> Self {
        let (less, is_below) = below_twice_the_prime.overflowing_sub(Self::MODULUS);
        Self(if is_below { below_twice_the_prime } else { less })
    }
}

impl From<i64> for Residue {
    #[inline]
    fn from(integer: i64) -> Self {
        Self(integer.rem_euclid(Self::MODULUS as i64) as u64)
    }
}

impl Add for Residue {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::reduce(self.0 + other.0)
    }
}

impl Neg for Residue {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::reduce(Self::MODULUS - self.0)
    }
}

impl Sub for Residue {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Residue {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let product = u128::from(self.0) * u128::from(other.0);
        Self::reduce((product as u64 & Self::MODULUS) + (product >> Self::BITS) as u64)
    }
}

impl Sum for Residue {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl Product for Residue {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
