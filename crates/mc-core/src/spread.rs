//! From the spread of replicas to the width of an interval.

use std::iter::Sum;
use std::ops::Add;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// The running mean and variance of a sample (Welford), mergeable across blocks (Chan et al.).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Moments {
    count: u64,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    /// Adds one value.
    pub fn push(&mut self, value: f64) {
        self.merge(Self { count: 1, mean: value, squared_deviations: 0.0 });
    }

    /// Adds another sample.
    pub fn merge(&mut self, other: Self) {
        let count = self.count + other.count;
        let share = other.count as f64 / count.max(1) as f64;
        let gap = other.mean - self.mean;
        self.squared_deviations += other.squared_deviations + gap * gap * share * self.count as f64;
        self.mean += gap * share;
        self.count = count;
    }

    /// The number of values.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean, or zero if there are none.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Their unbiased variance, or infinity if there are fewer than two.
    pub fn variance(&self) -> f64 {
        if self.count < 2 {
            return f64::INFINITY;
        }
        self.squared_deviations / (self.count - 1) as f64
    }

    /// The uncertainty of the mean, if the values are independent.
    pub fn uncertainty(&self) -> Uncertainty {
        let count = self.count as f64;
        Uncertainty::new(self.variance() / count, count - 1.0)
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value));
        moments
    }
}

/// The estimated variance of an estimator, with a record of how well that variance is known.
///
/// Uncertainties of independent terms add, and their degrees of freedom follow by the
/// Welch–Satterthwaite formula. The default is that of a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uncertainty {
    variance: f64,
    /// Σ variance² / freedom, over the terms.
    doubt: f64,
}

impl Uncertainty {
    /// A variance that was estimated with the given degrees of freedom.
    pub fn new(variance: f64, freedom: f64) -> Self {
        Self { variance, doubt: variance * variance / freedom }
    }

    /// The variance.
    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// The uncertainty of the estimator times `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        Self { variance: self.variance * factor.powi(2), doubt: self.doubt * factor.powi(4) }
    }

    /// Half the width of Student's interval, for a confidence in (0, 1).
    pub fn half_width(&self, confidence: f64) -> f64 {
        // Past this, Student's quantile is the normal one to four digits, and harder to compute.
        const NEARLY_NORMAL: f64 = 1e5;
        let tail = (1.0 - confidence).clamp(0.0, 1.0) / 2.0;
        let freedom = self.variance * self.variance / self.doubt;
        let quantile = match StudentsT::new(0.0, 1.0, freedom) {
            Ok(student) if freedom < NEARLY_NORMAL => student.inverse_cdf(tail),
            _ => Normal::standard().inverse_cdf(tail),
        };
        quantile.abs() * self.variance.sqrt()
    }
}

impl Add for Uncertainty {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { variance: self.variance + other.variance, doubt: self.doubt + other.doubt }
    }
}

impl Sum for Uncertainty {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn merged_moments_survive_a_large_offset() {
        let mut moments: Moments = (1..=3).map(|i| 1e9 + f64::from(i)).collect();
        moments.merge(Moments::default());
        moments.merge((4..=10).map(|i| 1e9 + f64::from(i)).collect());
        assert_relative_eq!(moments.mean(), 1e9 + 5.5);
        assert_relative_eq!(moments.variance(), 55.0 / 6.0, max_relative = 1e-7);
    }

    #[test]
    fn half_widths_match_students_table() {
        let width = |freedom| Uncertainty::new(1.0, freedom).half_width(0.95);
        assert_relative_eq!(width(7.0), 2.364624, max_relative = 1e-6);
        assert_relative_eq!(width(1e4), 1.960201, max_relative = 1e-6);
        assert_relative_eq!(width(1e12), 1.959964, max_relative = 1e-6);
        assert_eq!(Uncertainty::default().half_width(0.95), 0.0);
        assert_eq!(Moments::default().uncertainty().half_width(0.95), f64::INFINITY);
    }

    #[test]
    fn equal_terms_pool_their_degrees_of_freedom() {
        let sum: Uncertainty = [Uncertainty::new(1.0, 5.0).scaled(0.5); 4].into_iter().sum();
        assert_relative_eq!(sum.half_width(0.95), 2.085963, max_relative = 1e-6);
    }
}
