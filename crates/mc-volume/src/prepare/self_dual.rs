//! One interior-point solve of the self-dual system s = My ≥ 0, Mᵀλ = 0, λ ≥ 0.
//!
//! By the Goldman–Tucker theorem there is a solution with s + λ > 0, and the central path leads to
//! one. Its λ is positive exactly on the rows that vanish on the whole cone {y : My ≥ 0}.

use mc_core::{Cancelled, Observer};

use super::sparse::Sparse;
use crate::algebra::dense::{Cholesky, add_scaled, dot, step_to_boundary};

const MAX_ITERATIONS: usize = 60;
/// Below this mean of sᵢλᵢ, the normal equations have no digits left.
const LEAST_GAP: f64 = 1e-10;

/// An iterate of Mehrotra's predictor–corrector method.
pub(super) struct Iterate {
    pub(super) point: Vec<f64>,
    pub(super) slack: Vec<f64>,
    pub(super) multiplier: Vec<f64>,
}

/// Follows the central path, until `accept` takes a point where every row is positive or the
/// precision runs out. Returns the last iterate, and whether its point was accepted.
pub(super) fn solve(
    matrix: &Sparse,
    accept: impl Fn(&[f64], &[f64]) -> bool,
    observer: &dyn Observer,
) -> Result<(Iterate, bool), Cancelled> {
    let ones = vec![1.0; matrix.rows().len()];
    let point = vec![0.0; matrix.units.len()];
    let mut iterate = Iterate { point, slack: ones.clone(), multiplier: ones };
    for _ in 0..MAX_ITERATIONS {
        observer.check()?;
        let values = matrix.apply(&iterate.point);
        let inside = values.iter().zip(&iterate.slack).all(|(value, slack)| *value > 0.5 * slack);
        if inside && accept(&iterate.point, &values) {
            return Ok((Iterate { slack: values, ..iterate }, true));
        }
        if iterate.advance(matrix, &values).is_none() {
            break;
        }
    }
    Ok((iterate, false))
}

impl Iterate {
    /// Takes one step, or returns `None` if no useful one is left.
    fn advance(&mut self, matrix: &Sparse, values: &[f64]) -> Option<()> {
        let (s, lambda, rows) = (&self.slack, &self.multiplier, 0..values.len());
        let gap = dot(s, lambda) / values.len() as f64;
        if gap < LEAST_GAP {
            return None;
        }
        let ratio: Vec<f64> = rows.clone().map(|i| lambda[i] / s[i]).collect();
        let normal = Cholesky::new(matrix.gram(&ratio))?;

        // The Newton direction that changes each sᵢλᵢ by `change(i)` and removes a share of both
        // residuals, s − My and Mᵀλ.
        let newton = |share: f64, change: &dyn Fn(usize) -> f64| {
            let residual = |i: usize| share * (s[i] - values[i]);
            let load = |i: usize| change(i) / s[i] + ratio[i] * residual(i) + share * lambda[i];
            let point = normal.solve(matrix.apply_transpose(rows.clone().map(load)));
            let mut slack = matrix.apply(&point);
            rows.clone().for_each(|i| slack[i] -= residual(i));
            let multiplier = rows.clone().map(|i| change(i) / s[i] - ratio[i] * slack[i]).collect();
            Self { point, slack, multiplier }
        };
        let predictor = newton(1.0, &|i| -s[i] * lambda[i]);
        let centring = (1.0 - self.reach(&predictor)).powi(3).max(1e-3);
        let direction = newton(1.0 - centring, &|i| {
            centring * gap - s[i] * lambda[i] - predictor.slack[i] * predictor.multiplier[i]
        });

        let step = 0.95 * self.reach(&direction);
        if step < 1e-4 || !dot(&direction.slack, &direction.multiplier).is_finite() {
            return None;
        }
        // A true step narrows the gap, so one that widens it has lost its digits.
        let product = |i: usize| {
            (s[i] + step * direction.slack[i]) * (lambda[i] + step * direction.multiplier[i])
        };
        if rows.clone().map(product).sum::<f64>() > 2.0 * gap * values.len() as f64 {
            return None;
        }
        add_scaled(&mut self.point, step, &direction.point);
        add_scaled(&mut self.slack, step, &direction.slack);
        add_scaled(&mut self.multiplier, step, &direction.multiplier);
        Some(())
    }

    fn reach(&self, direction: &Self) -> f64 {
        let primal = step_to_boundary(&self.slack, &direction.slack, 1.0);
        step_to_boundary(&self.multiplier, &direction.multiplier, primal)
    }
}
