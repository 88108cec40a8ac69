//! Proved mixing times, from a coupling that shrinks distances on average.

use crate::{CouplingError, require};

/// The fact that E[d(X′, Y′)] ≤ (1 − rate)·d(X, Y) for all pairs, in a metric where distinct states
/// are at least 1 and at most `diameter` apart.
///
/// Then from any start TV ≤ diameter·(1 − rate)ᵗ, and the absolute spectral gap is at least `rate`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contraction {
    rate: f64,
    diameter: f64,
}

impl Contraction {
    /// Takes a rate in (0, 1] and a finite diameter of at least 1.
    pub fn new(rate: f64, diameter: f64) -> Result<Self, CouplingError> {
        require(
            rate > 0.0 && rate <= 1.0,
            "the coupling does not contract: the rate must be in (0, 1]",
        )?;
        require(
            (1.0..f64::INFINITY).contains(&diameter),
            "the diameter must be finite and at least 1",
        )?;
        Ok(Self { rate, diameter })
    }

    /// Path coupling (Bubley and Dyer): in a path metric, it is enough to couple neighbours.
    ///
    /// For each kind of neighbouring pair, give its distance and its exact mean distance after a step.
    pub fn by_path_coupling(
        neighbours: impl IntoIterator<Item = (f64, f64)>,
        diameter: f64,
    ) -> Result<Self, CouplingError> {
        let mut rate = f64::INFINITY;
        for (before, after) in neighbours {
            require(
                before >= 1.0 && after >= 0.0,
                "neighbours must be at least 1 apart, and no distance negative",
            )?;
            rate = rate.min((before - after) / before);
        }
        Self::new(rate, diameter)
    }

    /// The share by which distances shrink in a step.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The bound on total variation after this many steps.
    pub fn distance_bound(&self, steps: u64) -> f64 {
        let ln_shrink = if steps == 0 { 0.0 } else { steps as f64 * (-self.rate).ln_1p() };
        (self.diameter * ln_shrink.exp()).min(1.0)
    }

    /// ⌈ln(diameter/ε) / rate⌉ steps, which bring every start within `epsilon` in total variation.
    pub fn mixing_time(&self, epsilon: f64) -> Result<u64, CouplingError> {
        require(epsilon > 0.0, "epsilon must be positive")?;
        let steps = ((self.diameter / epsilon).ln() / self.rate).ceil();
        require(steps < u64::MAX as f64, "the mixing time is too large to count")?;
        Ok(steps as u64)
    }
}
