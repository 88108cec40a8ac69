//! A coefficient with 31 digits that knows whether it is zero.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg};

use qd::Quad;

use super::noise::Noise;
use super::residue::{self, Residue};

/// The relative error of a rounded `f64`.
pub(crate) const ROUNDING: f64 = f64::EPSILON / 2.0;
/// A generous relative error for one double-double operation.
const EXTENDED_ROUNDING: f64 = 1e-31;
/// The true error exceeds this multiple of all three noise samples a few times in a million.
const MARGIN: f64 = 64.0;
/// Two numbers of the input need no such margin. They differ if they are this far apart, relatively.
pub(super) const DISTINCT: f64 = 8.0 * ROUNDING;

/// A coefficient of a constraint.
///
/// Whether a body is flat or merely thin depends on whether some difference is zero or merely
/// tiny, which floating point cannot tell. So a `Number` carries three things through arithmetic:
/// its value to 31 digits, the size of its error, and its exact value modulo a large prime.
///
/// Integers, fractions and decimals parse exactly. A float with a full mantissa, or a decimal that
/// is evidently the print of one, counts as *rounded*: sums that cancel to within that rounding
/// are zero, as `0.1 + 0.2 - 0.3` is meant to be. Whether shorter decimals were rounded is judged
/// from all the numbers of a body together: see [`Digits`](crate::Digits).
///
/// ```
/// use mc_volume::Number;
///
/// let third: Number = "1/3".parse()?;
/// assert_eq!(third.to_f64(), 1.0 / 3.0);
/// assert_eq!("-2.5e-1".parse::<Number>()?.to_f64(), Number::from(-0.25).to_f64());
/// # Ok::<(), mc_volume::ParseNumberError>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Number {
    value: Quad,
    residue: Residue,
    noise: Noise,
    origin: Origin,
}

/// What a number stems from, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    /// A fraction, a number that is taken at its word, or arithmetic on exact numbers.
    Exact,
    /// One integer of the input, up to sign.
    Whole,
    /// One decimal of the input, up to sign. It is exact, unless the input as a whole is a print.
    Decimal,
    /// One float of the input, up to sign.
    Rounded,
    /// Arithmetic on floats.
    Derived,
    /// A number that was judged to have lost digits in print, or arithmetic on such numbers.
    ///
    /// Its error is so large that a true coefficient may by chance be smaller. Dropping that would
    /// spoil the sums that follow, so it stays, and only a decision treats it as zero.
    Printed,
}

impl Number {
    pub(crate) const ZERO: Self = Self::noiseless(Quad::ZERO, Residue::ZERO);
    pub(crate) const ONE: Self = Self::noiseless(Quad::ONE, Residue::ONE);

    const fn noiseless(value: Quad, residue: Residue) -> Self {
        Self { value, residue, noise: Noise::NONE, origin: Origin::Exact }
    }

    pub(super) fn new(value: Quad, residue: Residue, origin: Origin) -> Self {
        let size = value.0 * if origin == Origin::Rounded { ROUNDING } else { EXTENDED_ROUNDING };
        Self { value, residue, noise: Noise::new(Noise::samples_of(size, residue.value())), origin }
    }

    /// The float taken at its word, to the last bit.
    pub fn exact(value: f64) -> Self {
        Self::new(value.into(), residue::of_float(value), Origin::Exact)
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        self.value.0
    }

    /// Whether this is zero, exactly or to within the rounding of the input.
    #[inline]
    pub fn is_zero(self) -> bool {
        if self.differs_from_zero() {
            matches!(self.origin, Origin::Rounded | Origin::Derived) && self.is_blurred()
        } else {
            // Only a multiple of the prime could be mistaken here, so the margin can be wide.
            self.value.0.abs() <= 1e6 * self.uncertainty()
        }
    }

    /// Whether exact arithmetic on the input, rounded or not, gives something other than zero.
    pub(crate) fn differs_from_zero(self) -> bool {
        self.residue != Residue::ZERO
    }

    /// Whether cancellation has left no digit, not even the sign.
    pub(crate) fn is_blurred(self) -> bool {
        self.value.0.abs() <= self.uncertainty()
    }

    pub(crate) fn origin(self) -> Origin {
        self.origin
    }

    fn is_exact(self) -> bool {
        self.origin < Origin::Rounded
    }

    /// Whether this stems from floats and has at most `digits` digits left, or from a print and has none.
    pub(crate) fn is_rounding_error(self, digits: i32) -> bool {
        match self.origin {
            Origin::Exact | Origin::Whole | Origin::Decimal => false,
            Origin::Printed => self.is_blurred(),
            _ => self.value.0.abs() <= self.uncertainty() * 10_f64.powi(digits),
        }
    }

    /// Whether this stems from a print, and may well be zero.
    pub(crate) fn is_lost_in_print(self) -> bool {
        self.origin == Origin::Printed && self.is_blurred()
    }

    /// How many times its uncertainty this is. It is infinite unless this stems from a print.
    pub(crate) fn clarity(self) -> f64 {
        match self.origin {
            Origin::Printed => self.value.0.abs() / self.uncertainty(),
            _ => f64::INFINITY,
        }
    }

    /// A distance from zero that is unlikely to come from error alone.
    ///
    /// For a print it is well below the [`uncertainty`](Self::uncertainty), so that a sum which is
    /// shared among several rows cannot be too large to count as zero and yet too small to count.
    pub(crate) fn clearance(self) -> f64 {
        if self.origin == Origin::Printed { self.uncertainty() / 4.0 } else { self.uncertainty() }
    }

    /// A typical size of the error.
    pub(crate) fn typical_error(self) -> f64 {
        self.noise.size()
    }

    /// A likely bound on the error, from the input and from arithmetic.
    pub(crate) fn uncertainty(self) -> f64 {
        MARGIN * self.noise.size()
    }

    /// A bound on the error that we add by computing with this as an `f64`.
    pub(crate) fn float_error(self) -> f64 {
        ROUNDING * self.value.0.abs() + self.noise.size()
    }

    /// The same value, no longer counted as rounded.
    pub(crate) fn settled(self) -> Self {
        match self.is_exact() {
            true => Self { origin: Origin::Exact, ..self },
            false => Self::new(self.value, self.residue, Origin::Exact),
        }
    }

    /// The same value, counted as a float.
    pub(crate) fn as_float(self) -> Self {
        Self::new(self.value, self.residue, Origin::Rounded)
    }

    /// The same value with an error of up to this size. `key` tells apart the errors of equal values.
    pub(crate) fn with_error(self, error: f64, key: u64, origin: Origin) -> Self {
        let key = self.residue.value() ^ key.wrapping_mul(0xd6e8_feb8_6659_fd93);
        Self { noise: Noise::new(Noise::samples_of(error, key)), origin, ..self }
    }

    pub(crate) fn recip(self) -> Self {
        let value = self.value.recip();
        let noise = Noise::new(self.noise.samples().map(|own| -own * value.0 * value.0));
        Self { value, residue: self.residue.recip(), noise, origin: self.origin_of_product(self) }
    }

    #[inline]
    fn origin_of_product(self, other: Self) -> Origin {
        let is_sign = |number: Self| number.is_exact() && number.value.0.abs() == 1.0;
        match self.origin.max(other.origin) {
            origin @ (Origin::Exact | Origin::Derived | Origin::Printed) => origin,
            _ if is_sign(self) => other.origin,
            _ if is_sign(other) => self.origin,
            Origin::Rounded => Origin::Derived,
            Origin::Whole | Origin::Decimal => Origin::Exact,
        }
    }
}

impl From<f64> for Number {
    /// Integers and short binary fractions are exact. Any other float counts as rounded.
    fn from(value: f64) -> Self {
        let origin = match value.to_bits().trailing_zeros() {
            _ if value.fract() == 0.0 => Origin::Whole,
            20.. => Origin::Decimal,
            _ => Origin::Rounded,
        };
        Self::new(value.into(), residue::of_float(value), origin)
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, residue: -self.residue, noise: self.noise.negated(), ..self }
    }
}

impl Add for Number {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        let (value, residue) = (self.value + other.value, self.residue + other.residue);
        let (own, theirs) = (self.noise.samples(), other.noise.samples());
        let mut noise = from_fn(|k| Noise::sum(own[k], theirs[k]));
        let mut origin = self.origin.max(other.origin);
        if origin < Origin::Rounded {
            origin = Origin::Exact;
        } else if origin == Origin::Rounded {
            origin = Origin::Derived;
            if value.0.abs() < 1e-10 * self.value.0.abs() {
                noise = [1.0, -1.0, 1.0].map(|sign| sign * DISTINCT / MARGIN * self.value.0);
            }
        }
        Self { value, residue, noise: Noise::new(noise), origin }
    }
}

impl Mul for Number {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        let (value, residue) = (self.value * other.value, self.residue * other.residue);
        let (own, theirs) = (self.noise.samples(), other.noise.samples());
        // Every update in an elimination has one product, so this stands for its sum's error too.
        let fresh = Noise::samples_of(EXTENDED_ROUNDING * value.0, residue.value());
        let noise =
            from_fn(|k| Noise::sum(own[k] * other.value.0, theirs[k] * self.value.0) + fresh[k]);
        Self { value, residue, noise: Noise::new(noise), origin: self.origin_of_product(other) }
    }
}

impl Div for Number {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.recip())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sum(terms: &[&str]) -> Number {
        terms.iter().map(|term| term.parse::<Number>().unwrap()).reduce(Add::add).unwrap()
    }

    #[test]
    fn exact_input_tells_zero_from_tiny_from_unknown() {
        assert!(sum(&["1/3", "1/7", "-10/21"]).is_zero());
        assert!(sum(&["0.1", "0.2", "-3e-1"]).is_zero());

        let tiny = sum(&["1.0000000000000000000001", "-1"]);
        approx::assert_relative_eq!(tiny.to_f64() * 1e22, 1.0, max_relative = 1e-8);
        assert!(!tiny.is_blurred());

        let unknown = sum(&["1/3", "1e-60", "-1/3"]);
        assert!(unknown.is_blurred() && !unknown.is_zero());
    }

    #[test]
    fn rounded_input_cancels_to_within_its_rounding() {
        let gap = Number::from(0.1) + 0.2.into() + (-0.3).into();
        assert!(gap.is_zero() && gap.differs_from_zero());
        assert!(sum(&["0.33333333333333331", "-1/3"]).is_zero());
        assert!(sum(&["0.30000000000000004", "-0.1", "-0.2"]).is_zero());
        assert!(sum(&["0.9999999999999999", "-1"]).is_zero());
    }

    #[test]
    fn small_differences_that_were_meant_are_kept() {
        assert!(!sum(&["1.000000000000001", "-1"]).is_zero());
        assert!(!sum(&["1.0000000000000001", "-1"]).is_zero());
        assert!(!sum(&["1700000000.123466", "-1700000000.123456"]).is_zero());
        assert!(!(Number::from(1.7e9 + 1e-5) + (-1.7e9).into()).is_zero());
        assert!(!(Number::from(1e15 + 1.0) + (-1e15).into()).is_zero());
    }
}
