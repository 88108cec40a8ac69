//! Measurements set against what theory says.

use std::fmt;

/// What a measurement should be, relative to its bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Relation {
    /// No larger.
    AtMost,
    /// The same: the check is two-sided.
    Equal,
    /// No smaller.
    AtLeast,
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["≤", "=", "≥"][*self as usize])
    }
}

/// One measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Comparison {
    /// Where it was taken, such as a time.
    pub at: f64,
    /// The bound, or the exact value.
    pub bound: f64,
    /// What was measured.
    pub measured: f64,
    /// The measurements that pass: the bound, widened for chance or rounding.
    pub allowed: [f64; 2],
}

impl Comparison {
    /// How far the measurement is from failing. It is negative or NaN if it fails.
    pub fn slack(&self) -> f64 {
        let [above, below] = [self.measured - self.allowed[0], self.allowed[1] - self.measured];
        if above.is_nan() || above < below { above } else { below }
    }

    fn passes(&self) -> bool {
        self.slack() >= 0.0
    }

    /// The share of its allowance that the measurement uses. A NaN is worse than any number.
    fn strain(&self) -> f64 {
        let room = |side: usize| (self.allowed[side] - self.bound).abs() + 1e-12;
        let shares =
            [(self.bound - self.measured) / room(0), (self.measured - self.bound) / room(1)];
        let sides = (0..2).filter(|&side| self.allowed[side].is_finite());
        let strain = sides.map(|side| shares[side]).fold(f64::MIN, f64::max);
        if self.slack().is_nan() { f64::INFINITY } else { strain }
    }
}

/// Measurements of one quantity.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Check {
    /// The quantity.
    pub label: String,
    /// How it should compare.
    pub relation: Relation,
    /// The measurements.
    pub comparisons: Vec<Comparison>,
}

impl Check {
    /// Whether something was measured, and all of it passes.
    pub fn passes(&self) -> bool {
        self.tightest().is_some_and(Comparison::passes)
    }

    /// The worst failure, or else the measurement that comes closest to failing.
    pub fn tightest(&self) -> Option<&Comparison> {
        self.comparisons
            .iter()
            .max_by(|a, b| b.passes().cmp(&a.passes()).then(a.strain().total_cmp(&b.strain())))
    }
}
