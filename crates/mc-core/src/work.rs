//! The one unit in which costs are forecast.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul};

/// An amount of computing, as the time that one core should take over it.
///
/// It comes from counting operations and never from a clock, so what depends on it is the same on every
/// machine. It sizes blocks and tells hopeless requests from long ones, so a factor of 3 does no harm.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Work(f64);

impl Work {
    /// This many nanoseconds. A random number or an unpredictable branch takes a few.
    pub const fn nanoseconds(count: f64) -> Self {
        Self(count)
    }

    /// This many milliseconds.
    pub const fn milliseconds(count: f64) -> Self {
        Self(count * 1e6)
    }

    /// This many seconds.
    pub const fn seconds(count: f64) -> Self {
        Self(count * 1e9)
    }

    /// A pass over this many entries of a vector, such as the rows of a polytope.
    pub const fn entries(count: f64) -> Self {
        Self(count / 4.0)
    }

    /// The forecast in seconds.
    pub fn as_seconds(self) -> f64 {
        self.0 / 1e9
    }

    /// The greater of two.
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

impl Mul<f64> for Work {
    type Output = Self;

    fn mul(self, times: f64) -> Self {
        Self(self.0 * times)
    }
}

impl Div<f64> for Work {
    type Output = Self;

    fn div(self, parts: f64) -> Self {
        Self(self.0 / parts)
    }
}

impl Div for Work {
    type Output = f64;

    fn div(self, other: Self) -> f64 {
        self.0 / other.0
    }
}
