//! The analytic centre: the point that maximises the product of the slacks.
//!
//! It exists exactly when the polytope is bounded, and the Hessian there gives a first rounding.

use faer::Mat;
use mc_core::{Cancelled, Observer};

use super::chart::Chart;
use super::error::{MAX_ROUNDS, PrepareError};
use super::frame::Frame;
use super::hull::{self, Hull};
use super::sparse::Sparse;
use super::tableau::Tableau;
use crate::Polytope;
use crate::algebra::dense::{Cholesky, add_scaled, columns, norm, scale_columns, step_to_boundary};
use crate::algebra::row::Row;

const MAX_ITERATIONS: usize = 50;
/// Once a slack has changed by this factor, the others are losing digits and the origin must move.
const TRUSTED_RANGE: f64 = 1e7;
/// The largest error that `f64` may make in a slack, relative to the slack at the centre.
const TOLERANCE: f64 = 1e-7;

/// A polytope around its analytic centre, in coordinates where the Hessian there is the identity.
#[derive(Clone, Debug)]
pub(super) struct Centred<Axes = Mat<f64>> {
    pub(super) chart: Chart<Axes>,
    /// The slopes of the slacks, in the variables of the tableau.
    rows: Sparse,
    /// The slacks at the centre.
    slack: Vec<f64>,
    /// The weight of each row in the Hessian.
    curvature: Vec<f64>,
}

impl<Axes> Centred<Axes> {
    /// The same without its one dense part, which the rest determines.
    pub(super) fn into_sparse(self) -> Centred<()> {
        let Self { chart, rows, slack, curvature } = self;
        Centred { chart: chart.with_axes(()), rows, slack, curvature }
    }

    /// The rows as dense normals, in the whitened coordinates.
    pub(super) fn into_frame(self) -> Result<Frame, PrepareError> {
        let hessian =
            Cholesky::new(self.rows.gram(&self.curvature)).ok_or(PrepareError::Precision)?;
        let mut axes = hessian.inverse().ok_or(PrepareError::Precision)?;
        scale_columns(&mut axes, |j| self.rows.units[j]);
        let mut normals = self.rows.dense_transpose();
        scale_columns(&mut normals, |i| -self.slack[i].recip());
        hessian.whiten(normals.as_mut());
        Ok(Frame { normals, chart: self.chart.with_axes(axes) })
    }
}

/// Centres a polytope. Returns the index in `polytope` of each of the rows that are kept too.
pub(super) fn frame(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<(Centred, Vec<usize>), PrepareError> {
    let Hull { mut tableau, sources, is_bounded, coincidence } = hull::reduce(polytope, observer)?;
    for round in 0..MAX_ROUNDS {
        let weights = inverse_slacks(&tableau)?;
        let matrix = Sparse::new(&tableau.rows, &tableau.columns).scaled(&weights);
        let mut search = Search::new(&matrix);
        if let Some(hessian) = search.run(observer)?
            && let Some(mut chart) = search.chart(&hessian, &tableau, &weights)
        {
            chart.coincidence = coincidence;
            let curvature = search.curvature();
            let slack = search.slack;
            return Ok((Centred { chart, rows: matrix, slack, curvature }, sources));
        }

        // Either the polytope is unbounded, or these variables are too skewed for f64.
        if round == 0 && !is_bounded {
            hull::expect_bounded(polytope, observer)?;
        }
        let is_trusted = search.is_faithful(&tableau, &weights, &vec![0.0; search.point.len()]);
        let slack =
            |(s, weight): (&f64, &f64)| if is_trusted { s / weight } else { weight.recip() };
        tableau.recentre(
            &search.slack.iter().zip(&weights).map(slack).collect::<Vec<_>>(),
            observer,
        )?;
    }
    Err(PrepareError::Precision)
}

fn inverse_slacks(tableau: &Tableau) -> Result<Vec<f64>, PrepareError> {
    let inverse = |row: &Row| {
        let slack = row.constant();
        let known = slack.to_f64() > slack.uncertainty() && slack.to_f64().is_normal();
        known.then(|| slack.to_f64().recip()).ok_or(PrepareError::Precision)
    };
    tableau.rows.iter().map(inverse).collect()
}

/// The primal–dual Newton method for s = 1 + My, Mᵀλ = 0, sᵢλᵢ = 1.
struct Search<'a> {
    matrix: &'a Sparse,
    point: Vec<f64>,
    slack: Vec<f64>,
    multiplier: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(matrix: &'a Sparse) -> Self {
        let (point, ones) = (vec![0.0; matrix.units.len()], vec![1.0; matrix.rows().len()]);
        Self { matrix, point, slack: ones.clone(), multiplier: ones }
    }

    fn curvature(&self) -> Vec<f64> {
        self.multiplier.iter().zip(&self.slack).map(|(lambda, s)| lambda / s).collect()
    }

    /// Returns the Hessian near the centre, or `None` if the search stalls or runs away.
    fn run(&mut self, observer: &dyn Observer) -> Result<Option<Cholesky>, Cancelled> {
        let rows = 0..self.slack.len();
        for _ in 0..MAX_ITERATIONS {
            observer.check()?;
            let (s, lambda) = (&self.slack, &self.multiplier);
            let ratio = self.curvature();
            let hessian = Cholesky::new(self.matrix.gram(&ratio));
            let Some(hessian) = hessian.filter(|hessian| hessian.is_regular) else { break };
            let dy = hessian.solve(self.matrix.apply_transpose(s.iter().map(|s| s.recip())));
            let ds = self.matrix.apply(&dy);
            let dlambda: Vec<f64> =
                rows.clone().map(|i| s[i].recip() - lambda[i] - ratio[i] * ds[i]).collect();

            // λ + dλ is then positive and balances the rows, which proves the polytope bounded.
            let near = |i: usize| (s[i] * lambda[i] - 1.0).abs() < 0.5 && ds[i].abs() < 0.25 * s[i];
            if rows.clone().all(near) {
                return Ok(Some(hessian));
            }
            let growth = ds.iter().fold(0.0_f64, |most, ds| most.max(ds.abs()));
            let step = best_step(s, &ds).min(TRUSTED_RANGE / growth);
            if !(step > 0.0 && growth.is_finite()) {
                break;
            }
            let dual_step = (0.99 * step_to_boundary(lambda, &dlambda, 2.0)).min(1.0);
            add_scaled(&mut self.point, step, &dy);
            add_scaled(&mut self.slack, step, &ds);
            add_scaled(&mut self.multiplier, dual_step, &dlambda);
            if self.slack.iter().any(|&s| s.max(s.recip()) >= TRUSTED_RANGE) {
                break;
            }
        }
        Ok(None)
    }

    /// The chart in which the Hessian is the identity, if `f64` can reach it accurately.
    fn chart(&self, hessian: &Cholesky, tableau: &Tableau, weights: &[f64]) -> Option<Chart> {
        let units = &self.matrix.units;
        let mut axes = hessian.inverse()?;
        let extent: Vec<f64> = columns(&axes).map(norm).collect();
        if !self.is_faithful(tableau, weights, &extent) {
            return None;
        }
        scale_columns(&mut axes, |j| units[j]);
        let ln_units: f64 = units.iter().map(|unit| unit.ln()).sum();
        let origin = self.point.iter().zip(units).map(|(y, unit)| y * unit).collect();
        Some(Chart::new(tableau, origin, axes, ln_units - hessian.ln_det()))
    }

    /// Whether `f64` gets every slack right within `extent` of the current point.
    fn is_faithful(&self, tableau: &Tableau, weights: &[f64], extent: &[f64]) -> bool {
        let reach = |k: usize| (self.point[k].abs() + extent[k]) * self.matrix.units[k];
        tableau.rows.iter().zip(self.matrix.rows()).enumerate().all(|(i, (row, entries))| {
            let errors =
                row.linear().iter().zip(entries).map(|(c, e)| c.1.float_error() * reach(e.0));
            (errors.sum::<f64>() + row.constant().float_error()) * weights[i]
                < TOLERANCE * self.slack[i]
        })
    }
}

/// The step that maximises Σ ln(s + step · ds), roughly.
fn best_step(s: &[f64], ds: &[f64]) -> f64 {
    let (mut low, mut high) = (0.0, 0.99 * step_to_boundary(s, ds, 1e9));
    for _ in 0..40 {
        let middle = if low == 0.0 { f64::min(high / 2.0, 1.0) } else { f64::sqrt(low * high) };
        let slope: f64 = s.iter().zip(ds).map(|(s, ds)| ds / (s + middle * ds)).sum();
        *(if slope > 0.0 { &mut low } else { &mut high }) = middle;
        if high < 1.02 * low {
            break;
        }
    }
    low
}
