//! Polynomial identity testing (Schwartz, Zippel, DeMillo and Lipton).

use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};

use crate::{Algorithm, AmplifyError, Fallibility, Seed, Specification, require};

/// An integer modulo the prime 2⁶¹ − 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Residue(u64);

impl Residue {
    /// The prime.
    pub const MODULUS: u64 = (1 << 61) - 1;

    /// Takes a number below the square of the modulus, where 2⁶¹ counts as 1.
    fn reduce(wide: u128) -> Self {
        let folded = (wide as u64 & Self::MODULUS) + (wide >> 61) as u64;
        Self(folded.min(folded.wrapping_sub(Self::MODULUS)))
    }

    /// This to a power.
    pub fn pow(self, exponent: u64) -> Self {
        let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
        bits.fold(Self(1), |power, bit| {
            if exponent >> bit & 1 == 1 { power * power * self } else { power * power }
        })
    }
}

impl From<i64> for Residue {
    fn from(integer: i64) -> Self {
        Self(integer.rem_euclid(Self::MODULUS as i64) as u64)
    }
}

impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::reduce((self.0 + other.0).into())
    }
}

impl Neg for Residue {
    type Output = Self;

    fn neg(self) -> Self {
        Self::reduce((Self::MODULUS - self.0).into())
    }
}

impl Sub for Residue {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::reduce(u128::from(self.0) * u128::from(other.0))
    }
}

impl Sum for Residue {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self(0), Add::add)
    }
}

impl Product for Residue {
    fn product<I: Iterator<Item = Self>>(factors: I) -> Self {
        factors.fold(Self(1), Mul::mul)
    }
}

/// The claim that a polynomial of at most this total degree is zero, modulo 2⁶¹ − 1.
///
/// Each variable takes b bits of the seed, where 2ᵇ ≥ 4·degree. Any other polynomial vanishes on at most
/// a share degree/2ᵇ of those points. An integer polynomial passes for zero if the prime divides all of its
/// coefficients.
///
/// ```
/// use mc_amplify::algorithms::{Residue, polynomial_identity};
/// use mc_amplify::{BitSource, Plan, Probability, Scheme};
///
/// let difference = |x: &[Residue]| (x[0] + x[1]) * (x[0] - x[1]) - x[0].pow(2) + x[1].pow(2);
/// let test = polynomial_identity(2, 2, difference)?;
/// let plan = Plan::new(test.specification(), Scheme::Independent, Probability::new(1e-9)?)?;
/// assert!(test.decide(plan, &mut BitSource::from_rng(mc_core::stream(1, 0)), &())?.verdict);
/// # Ok::<(), mc_amplify::AmplifyError>(())
/// ```
pub fn polynomial_identity(
    variables: usize,
    degree: u64,
    polynomial: impl Fn(&[Residue]) -> Residue + Sync,
) -> Result<Algorithm<impl Fn(&Seed) -> bool + Sync>, AmplifyError> {
    require(variables > 0, "the polynomial must have a variable")?;
    require(
        degree <= 1 << 58,
        "the degree must be at most 2⁵⁸, to stay below the size of the field",
    )?;
    let points = (4 * degree.max(1)).next_power_of_two();
    let (width, rate) = (points.ilog2(), (degree as f64 / points as f64).next_up().min(0.25));
    let specification = Specification::new(
        variables.saturating_mul(width as usize),
        Fallibility::OneSided { rate, certain: false },
    )?;
    Ok(Algorithm::new(specification, move |seed: &Seed| {
        let point: Vec<Residue> =
            (0..variables).map(|i| Residue(seed.bits(i * width as usize, width))).collect();
        polynomial(&point) == Residue(0)
    }))
}
