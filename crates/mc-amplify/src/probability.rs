//! Probabilities too small for a float.

use std::fmt;

use crate::AmplifyError;

/// A probability held as its logarithm to base 2, so that powers of two are exact at any size.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Probability(pub(crate) f64);

impl Probability {
    pub(crate) const ZERO: Self = Self(f64::NEG_INFINITY);

    /// Takes a target in (0, 1].
    pub fn new(value: f64) -> Result<Self, AmplifyError> {
        (value > 0.0 && value <= 1.0).then(|| Self(value.log2())).ok_or(AmplifyError::Target(value))
    }

    /// The target 2^exponent.
    pub fn power_of_two(exponent: f64) -> Result<Self, AmplifyError> {
        (exponent <= 0.0 && exponent.is_finite())
            .then_some(Self(exponent))
            .ok_or(AmplifyError::Target(exponent.exp2()))
    }

    /// The logarithm to base 2, which is −∞ for an error that cannot happen.
    pub fn log2(self) -> f64 {
        self.0
    }

    /// The number itself, rounded up where it would vanish.
    pub fn value(self) -> f64 {
        if self.0.is_finite() { self.0.exp2().max(f64::MIN_POSITIVE) } else { 0.0 }
    }
}

/// As a power of two, rounded up.
impl fmt::Display for Probability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_finite() {
            write!(f, "2^{}", (self.0 * 10.0).ceil() / 10.0 + 0.0)
        } else {
            f.write_str("0")
        }
    }
}
