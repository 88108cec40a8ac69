//! Rationals modulo a large prime: a fingerprint that tells zero from tiny.

use std::ops::{Add, Mul, Neg};

const BITS: u32 = 61;
const PRIME: u64 = (1 << BITS) - 1;

/// An element of the field with 2⁶¹ − 1 elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Residue(u64);

impl Residue {
    pub(super) const ZERO: Self = Self(0);
    pub(super) const ONE: Self = Self(1);
    const TENTH: Self = Self((9 * PRIME as u128 + 1).div_euclid(10) as u64);

    pub(super) fn new(integer: u64) -> Self {
        Self::reduce((integer & PRIME) + (integer >> BITS))
    }

    /// The residue of a finite float, which is an integer times a power of two.
    pub(super) fn of_float(value: f64) -> Self {
        let (fraction, exponent) = (value.to_bits() & ((1 << 52) - 1), value.abs().to_bits() >> 52);
        let integer = if exponent == 0 { fraction << 1 } else { fraction | 1 << 52 };
        // 2⁶¹ ≡ 1, so powers of two repeat.
        let size = Self(integer) * Self(1 << (exponent as i64 - 1075).rem_euclid(BITS.into()));
        if value < 0.0 { -size } else { size }
    }

    pub(super) fn power_of_ten(exponent: i64) -> Self {
        if exponent < 0 { Self::TENTH } else { Self(10) }.pow(exponent.unsigned_abs())
    }

    pub(super) fn bits(self) -> u64 {
        self.0
    }

    /// The inverse, by Fermat's little theorem.
    pub(super) fn recip(self) -> Self {
        self.pow(PRIME - 2)
    }

    fn pow(self, exponent: u64) -> Self {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Self::ONE, |power, bit| {
            if exponent >> bit & 1 == 1 { power * power * self } else { power * power }
        })
    }

    fn reduce(below_twice_the_prime: u64) -> Self {
        Self(below_twice_the_prime.min(below_twice_the_prime.wrapping_sub(PRIME)))
    }
}

impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::reduce(self.0 + other.0)
    }
}

impl Neg for Residue {
    type Output = Self;

    fn neg(self) -> Self {
        Self::reduce(PRIME - self.0)
    }
}

impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = u128::from(self.0) * u128::from(other.0);
        Self::reduce((product as u64 & PRIME) + (product >> BITS) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_decimals_and_inverses_agree() {
        assert_eq!(Residue::of_float(-0.375), -Residue::new(375) * Residue::power_of_ten(-3));
        assert_eq!(Residue::of_float(1e22), Residue::power_of_ten(22));
        assert_eq!(Residue::new(u64::MAX).recip() * Residue::new(u64::MAX), Residue::ONE);
        assert_eq!(Residue::of_float(5e-324) * Residue::new(2).pow(1074), Residue::ONE);
    }
}
