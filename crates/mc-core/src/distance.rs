//! Distances between a law q and a stationary law π, and bounds on them.
//!
//! ```
//! use mc_core::distance::{Distance, split};
//!
//! let (q, uniform) = ([0.55, 0.45], [0.5, 0.5]);
//! assert!((Distance::TotalVariation.between(&q, &uniform)? - 0.05).abs() < 1e-15);
//! let (delta, remainder) = split(&q, &uniform)?;
//! assert!((delta - 0.1).abs() < 1e-15 && (remainder[0] - 1.0).abs() < 1e-14);
//! # Ok::<(), mc_core::distance::LawError>(())
//! ```

use std::fmt;

/// A way to measure how far q is from π. Always 2·TV ≤ RPD ≤ TV / min π.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Distance {
    /// ½ Σ |qⱼ − πⱼ|: the most by which the probability of any event differs.
    #[default]
    #[cfg_attr(feature = "serde", serde(rename = "tv"))]
    TotalVariation,
    /// max |qⱼ − πⱼ| / πⱼ, which protects rare events too. No coupling bounds it.
    #[cfg_attr(feature = "serde", serde(rename = "rpd"))]
    RelativePointwise,
}

/// Why some numbers are not what a distance or a bound needs.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LawError {
    /// Two laws have different numbers of states.
    #[error("the laws have {0} and {1} states")]
    Lengths(usize, usize),
    /// The entries are not probabilities that sum to 1.
    #[error("a law needs entries that are not negative and sum to 1")]
    NotALaw,
    /// A number that must lie in [0, 1] does not.
    #[error("{0} must lie between 0 and 1, not {1}")]
    Range(&'static str, f64),
}

/// Checks that both are laws on the same states.
pub fn expect_laws(p: &[f64], q: &[f64]) -> Result<(), LawError> {
    let is_law =
        |law: &[f64]| law.iter().all(|&p| p >= 0.0) && (law.iter().sum::<f64>() - 1.0).abs() < 1e-9;
    if p.len() != q.len() {
        return Err(LawError::Lengths(p.len(), q.len()));
    }
    (is_law(p) && is_law(q)).then_some(()).ok_or(LawError::NotALaw)
}

/// Checks that a number lies in [0, 1].
pub fn expect_fraction(name: &'static str, value: f64) -> Result<f64, LawError> {
    (0.0..=1.0).contains(&value).then_some(value).ok_or(LawError::Range(name, value))
}

impl Distance {
    /// The distance of `q` from `pi`. The relative one is infinite if q has mass where π has none.
    pub fn between(self, q: &[f64], pi: &[f64]) -> Result<f64, LawError> {
        expect_laws(q, pi).map(|()| self.unchecked(q, pi))
    }

    pub(crate) fn unchecked(self, q: &[f64], pi: &[f64]) -> f64 {
        let gaps = q.iter().zip(pi).map(|(q, pi)| ((q - pi).abs(), pi));
        match self {
            Self::TotalVariation => gaps.map(|(gap, _)| gap).sum::<f64>() / 2.0,
            // `max` passes over the NaN of 0/0.
            Self::RelativePointwise => gaps.map(|(gap, pi)| gap / pi).fold(0.0, f64::max),
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TotalVariation => "total variation",
            Self::RelativePointwise => "relative pointwise distance",
        })
    }
}

/// The least δ, and the law r, for which q = (1 − δ)π + δr.
///
/// So a draw from q is a perfect draw from π except with probability δ, and δ is at most the
/// relative pointwise distance.
pub fn split(q: &[f64], pi: &[f64]) -> Result<(f64, Vec<f64>), LawError> {
    expect_laws(q, pi)?;
    let delta = q.iter().zip(pi).map(|(q, pi)| (pi - q) / pi).fold(0.0, f64::max);
    let excess: Vec<f64> = q.iter().zip(pi).map(|(q, pi)| (q - pi + delta * pi).max(0.0)).collect();
    let total: f64 = excess.iter().sum();
    Ok((
        delta,
        if total > 0.0 { excess.iter().map(|mass| mass / total).collect() } else { pi.to_vec() },
    ))
}

/// How many independent draws, each within `total_variation` of π, can stand in for perfect ones
/// before the probability of some event may shift by more than `shift`.
///
/// The s draws can be coupled to equal perfect ones except with probability 1 − (1 − TV)ˢ ≤ s·TV.
pub fn safe_draws(total_variation: f64, shift: f64) -> Result<u64, LawError> {
    let each = expect_fraction("the total variation", total_variation)?;
    let all = expect_fraction("the shift", shift)?;
    Ok(if each == 0.0 || all == 1.0 { u64::MAX } else { ((-all).ln_1p() / (-each).ln_1p()) as u64 })
}

/// Bounds on the distance from the worst start of an irreducible, reversible chain:
///
/// ```text
/// λᵗ/2 ≤ TV ≤ ½ √(1/π_min − 1) λᵗ,        λᵗ ≤ RPD ≤ (1/π_min − 1) λᵗ.
/// ```
///
/// Here λ is the largest *absolute* eigenvalue besides 1. The second largest will not do: the walk
/// on one edge has λ₂ = −1 and never converges. The lower bounds hold without reversibility too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpectralBounds {
    ln_lambda: f64,
    /// ln(1/π_min − 1).
    ln_odds: f64,
}

impl SpectralBounds {
    /// From the absolute spectral gap 1 − λ and the least stationary probability.
    pub fn new(gap: f64, least_probability: f64) -> Result<Self, LawError> {
        Self::from_logarithm(gap, expect_fraction("the least probability", least_probability)?.ln())
    }

    /// The same from the logarithm of that probability, for spaces too large for a float.
    pub fn from_logarithm(gap: f64, ln_least: f64) -> Result<Self, LawError> {
        expect_fraction("the least probability", ln_least.exp())?;
        Ok(Self {
            ln_lambda: (-expect_fraction("the gap", gap)?).ln_1p(),
            ln_odds: (-ln_least.exp_m1()).ln() - ln_least,
        })
    }

    /// The lower and the upper bound after this many steps.
    pub fn at(&self, distance: Distance, steps: f64) -> [f64; 2] {
        let ln_power = if steps == 0.0 { 0.0 } else { steps * self.ln_lambda };
        self.ln_factors(distance).map(|ln_factor| (ln_factor + ln_power).exp())
    }

    /// Bounds on the first time at which the distance is at most `epsilon`. They may be infinite.
    pub fn mixing_time(&self, distance: Distance, epsilon: f64) -> [f64; 2] {
        self.ln_factors(distance).map(|ln_factor| match ln_factor - epsilon.ln() {
            // Rounding must not push an exact tie up by a step.
            excess if excess > 1e-13 => {
                (excess / self.ln_lambda.abs() * (1.0 - 1e-12)).ceil().max(1.0)
            }
            _ => 0.0,
        })
    }

    fn ln_factors(&self, distance: Distance) -> [f64; 2] {
        // With a single state there is no other eigenvalue, and no distance.
        let lower = self.ln_odds.min(0.0);
        match distance {
            Distance::TotalVariation => [lower, self.ln_odds / 2.0].map(|ln| ln - 2_f64.ln()),
            Distance::RelativePointwise => [lower, self.ln_odds],
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::Distance::{RelativePointwise, TotalVariation};
    use super::*;

    #[test]
    fn distances_and_the_split_of_a_small_law() {
        let (q, pi) = ([0.48, 0.4, 0.12, 0.0], [0.5, 0.4, 0.1, 0.0]);
        assert_relative_eq!(TotalVariation.between(&q, &pi).unwrap(), 0.02, epsilon = 1e-15);
        assert_relative_eq!(RelativePointwise.between(&q, &pi).unwrap(), 0.2, epsilon = 1e-15);
        let (delta, remainder) = split(&q, &pi).unwrap();
        assert_relative_eq!(delta, 0.04, epsilon = 1e-15);
        assert_relative_eq!(remainder.as_slice(), &[0.0, 0.4, 0.6, 0.0][..], epsilon = 1e-13);
        assert_eq!(split(&pi, &pi), Ok((0.0, pi.to_vec())));
    }

    #[test]
    fn mass_off_the_support_is_infinitely_far() {
        assert_eq!(RelativePointwise.between(&[0.5, 0.5], &[1.0, 0.0]), Ok(f64::INFINITY));
        assert_eq!(TotalVariation.between(&[0.5, 0.6], &[1.0, 0.0]), Err(LawError::NotALaw));
        assert_eq!(TotalVariation.between(&[1.0], &[1.0, 0.0]), Err(LawError::Lengths(1, 2)));
    }

    #[test]
    fn safe_draws_are_about_the_shift_over_the_distance() {
        assert_eq!(
            [1e-6, 0.0, 1.0].map(|each| safe_draws(each, 0.01).unwrap()),
            [10_050, u64::MAX, 0]
        );
        assert!(safe_draws(f64::NAN, 0.01).is_err());
    }

    #[test]
    fn spectral_bounds_are_tight_on_two_states() {
        let bounds = SpectralBounds::new(0.002, 0.5).unwrap();
        assert_eq!(bounds.mixing_time(TotalVariation, 0.25), [347.0; 2]);
        assert_relative_eq!(
            bounds.at(RelativePointwise, 10.0)[1],
            0.998_f64.powi(10),
            epsilon = 1e-15
        );
        let edge = SpectralBounds::new(0.0, 0.5).unwrap();
        assert_eq!(edge.mixing_time(TotalVariation, 0.25), [f64::INFINITY; 2]);
    }
}
