//! Rounding without sampling, by expectation propagation (Minka).
//!
//! The uniform law is a product of walls 1[nᵢ · y ≤ 1]. Each wall is replaced by a Gaussian factor
//! exp(−τᵢt²/2 − νᵢt) in t = nᵢ · y, fitted so that putting the wall back would change neither the
//! mean nor the variance of t. The product then estimates the centroid and the covariance. Unlike
//! the analytic centre, it ignores walls that are out of reach.
//!
//! A poor fit slows the walks but cannot bias them: any affine map keeps the uniform law.

use std::f64::consts::{PI, SQRT_2};

use faer::Mat;
use mc_core::{Cancelled, Observer};
use statrs::function::erf::erfc;

use super::potential::Potential;
use crate::algebra::dense::{Cholesky, columns, combine, dot, gram, project};

const MAX_ITERATIONS: usize = 60;
/// The fit is done when a full update would move no marginal by more than this.
const TOLERANCE: f64 = 0.05;

/// A Gaussian that resembles the uniform law. Its mean is well inside the polytope.
pub(super) struct Fit {
    pub(super) mean: Vec<f64>,
    pub(super) precision: Cholesky,
    /// How hard each wall pushes on the mean, times its distance. The pushes balance.
    pub(super) pressure: Vec<f64>,
}

/// Fits a polytope whose origin is near its analytic centre. An energy is one more Gaussian factor.
pub(super) fn fit(
    normals: &Mat<f64>,
    energy: Option<&Potential>,
    observer: &dyn Observer,
) -> Result<Option<Fit>, Cancelled> {
    let walls = normals.ncols();
    // The start is Laplace's approximation to the product of the slacks.
    let (mut tau, mut nu) = (vec![1.0; walls], vec![1.0; walls]);
    let mut last: Vec<Marginal> = Vec::new();
    let mut last_change = vec![0.0; 2 * walls];
    let mut damping = 0.8;
    let mut best = None;
    let mut whitened = normals.clone();
    for _ in 0..MAX_ITERATIONS {
        observer.check()?;
        let (mut curvature, mut push) = (gram(normals, &tau), combine(normals, &nu));
        energy.iter().for_each(|energy| energy.add_to(1.0, &mut curvature, &mut push));
        let precision = Cholesky::new(curvature);
        let Some(precision) = precision.filter(|factor| factor.is_regular) else { break };
        let mean = precision.solve(push.iter().map(|push| -push).collect());
        whitened.copy_from(normals);
        precision.whiten(whitened.as_mut());
        let marginal =
            |(mean, n): (f64, &[f64])| Marginal { mean, variance: dot(n, n).max(1e-300) };
        let marginals: Vec<Marginal> =
            project(normals, &mean).into_iter().zip(columns(&whitened)).map(marginal).collect();

        // The true centroid is at least one standard deviation from every wall.
        if marginals.iter().all(|t| 1.0 - t.mean > 0.2 * t.variance.sqrt()) {
            let pressure =
                |i: usize| (nu[i] + tau[i] * marginals[i].mean) * (1.0 - marginals[i].mean);
            best = Some(Fit { mean, precision, pressure: (0..walls).map(pressure).collect() });
        }
        if !last.is_empty() {
            let change: Vec<f64> =
                marginals.iter().zip(&last).flat_map(|(a, b)| a.change(b)).collect();
            if change.iter().all(|change| change.abs() < TOLERANCE * damping) {
                break;
            }
            // Many walls that move together overshoot.
            if dot(&change, &last_change) < -0.5 * dot(&last_change, &last_change) {
                damping *= 0.5;
            }
            last_change = change;
        }
        for (i, marginal) in marginals.iter().enumerate() {
            let (new_tau, new_nu) = marginal.refit(tau[i], nu[i]);
            tau[i] += damping * (new_tau - tau[i]);
            nu[i] += damping * (new_nu - nu[i]);
        }
        last = marginals;
    }
    Ok(best)
}

/// The Gaussian law of t = nᵢ · y.
struct Marginal {
    mean: f64,
    variance: f64,
}

impl Marginal {
    /// The changes of scale and of position, in units that do not depend on either.
    fn change(&self, old: &Self) -> [f64; 2] {
        [0.5 * (self.variance / old.variance).ln(), (self.mean - old.mean) / self.variance.sqrt()]
    }

    /// The factor that has the effect of the wall t ≤ 1 on this law without its old factor.
    fn refit(&self, tau: f64, nu: f64) -> (f64, f64) {
        let precision = (1.0 / self.variance - tau).max(1e-6 / self.variance);
        let shift = self.mean / self.variance + nu;
        let scale = precision.sqrt();
        let (gap, variance) = truncated_normal((1.0 - shift / precision) * scale);
        let (mean, variance) = (1.0 - gap / scale, variance / precision);
        if variance * precision > 1.0 - 1e-12 {
            return (0.0, 0.0);
        }
        (1.0 / variance - precision, shift - mean / variance)
    }
}

/// The mean distance to the wall, and the variance, of a standard normal below `wall`.
fn truncated_normal(wall: f64) -> (f64, f64) {
    if wall > -5.0 {
        let hazard = (2.0 / PI).sqrt() * (-wall * wall / 2.0).exp() / erfc(-wall / SQRT_2);
        return (wall + hazard, 1.0 - hazard * (wall + hazard));
    }
    // Deep in the tail those differences cancel, and Laplace's continued fraction does not.
    let tail = (2..16).rev().fold(0.0, |tail, k| f64::from(k) / (tail - wall));
    let gap = 1.0 / (tail - wall);
    (gap, gap * (tail - gap))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn truncation_runs_from_half_normal_to_exponential() {
        let (gap, variance) = truncated_normal(0.0);
        assert_relative_eq!(gap, (2.0 / PI).sqrt(), max_relative = 1e-12);
        assert_relative_eq!(variance, 1.0 - 2.0 / PI, max_relative = 1e-12);
        let [above, below] = [-5.0 + 1e-9, -5.0].map(truncated_normal);
        assert_relative_eq!(above.0, below.0, max_relative = 1e-6);
        assert_relative_eq!(above.1, below.1, max_relative = 1e-6);
        let (gap, variance) = truncated_normal(-1e6);
        assert_relative_eq!(gap * 1e6, 1.0, max_relative = 1e-9);
        assert_relative_eq!(variance * 1e12, 1.0, max_relative = 1e-9);
    }
}
