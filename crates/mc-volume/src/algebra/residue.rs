//! Rationals modulo a large prime: a fingerprint that tells zero from tiny.

pub(super) use mc_core::Residue;

/// The prime ends in the digit 1, so 9 times it, plus 1, is a multiple of 10.
const TENTH: Residue = Residue::new(((9 * Residue::MODULUS as u128 + 1) / 10) as u64);

/// The residue of a finite float, which is an integer times a power of two.
pub(super) fn of_float(value: f64) -> Residue {
    let fraction = value.to_bits() & ((1 << 52) - 1);
    let exponent = value.abs().to_bits() >> 52;
    let integer = if exponent == 0 { fraction << 1 } else { fraction | 1 << 52 };
    // 2⁶¹ ≡ 1, so powers of two repeat.
    let shift = (exponent as i64 - 1075).rem_euclid(Residue::BITS.into());
    let size = Residue::new(integer) * Residue::new(1 << shift);
    if value < 0.0 { -size } else { size }
}

pub(super) fn power_of_ten(exponent: i64) -> Residue {
    if exponent < 0 { TENTH } else { Residue::new(10) }.pow(exponent.unsigned_abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_decimals_and_inverses_agree() {
        assert_eq!(of_float(-0.375), -Residue::new(375) * power_of_ten(-3));
        assert_eq!(of_float(1e22), power_of_ten(22));
        assert_eq!(Residue::new(u64::MAX).recip() * Residue::new(u64::MAX), Residue::ONE);
        assert_eq!(of_float(5e-324) * Residue::new(2).pow(1074), Residue::ONE);
    }
}
