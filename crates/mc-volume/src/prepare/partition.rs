//! Which rows of a cone {y : My ≥ 0} vanish on all of it.
//!
//! This one question settles whether a polytope is empty, flat or unbounded. An interior-point
//! solve in `f64` only proposes the answer. It is accepted with a certificate checked against the
//! extended-precision rows: a point where rows are positive, or a positive combination of rows
//! that is zero. Without one, we change variables to magnify what was too thin to see, and solve
//! again.

use mc_core::Observer;

use super::self_dual::{self, Iterate};
use super::sparse::Sparse;
use super::tableau::Tableau;
use super::{MAX_ROUNDS, PrepareError};
use crate::algebra::row::Row;

/// A sum counts as positive if it keeps this share of the size of its terms.
const CLEAR: f64 = 1e-9;

/// The outcome for a cone.
pub(super) struct Partition {
    /// The value of each row at a point of the relative interior: zero if it vanishes everywhere.
    pub(super) values: Vec<f64>,
    /// That point, if it was found in the original variables.
    pub(super) point: Option<Vec<f64>>,
    /// The dimension of the cone.
    pub(super) dimension: usize,
}

pub(super) fn partition(
    mut cone: Tableau,
    observer: &dyn Observer,
) -> Result<Partition, PrepareError> {
    let mut values = vec![0.0; cone.rows.len()];
    // Each open row's index in `values`, and its weight.
    let weights = Sparse::new(&cone.rows, &cone.columns).balancing_weights();
    let mut open: Vec<(usize, f64)> = weights.into_iter().enumerate().collect();

    for round in 0..MAX_ROUNDS {
        let mut rows = cone.rows.iter();
        open.retain(|_| rows.next().is_some_and(|row| !row.terms().is_empty()));
        cone.rows.retain(|row| !row.terms().is_empty());
        let mut weights: Vec<f64> = open.iter().map(|&(_, weight)| weight).collect();

        let matrix = Sparse::new(&cone.rows, &cone.columns).scaled(&weights);
        let unscaled =
            |point: &[f64]| point.iter().zip(&matrix.units).map(|(y, u)| y * u).collect();
        let accept = |point: &[f64], values: &[f64]| {
            let point: Vec<f64> = unscaled(point);
            let mut rows = cone.rows.iter().zip(matrix.rows()).zip(values.iter().zip(&weights));
            rows.all(|((row, entries), (value, weight))| {
                let doubts = row.terms().iter().zip(entries).map(|(&(_, c), &(k, _))| {
                    (CLEAR * c.to_f64().abs() + c.uncertainty()) * point[k].abs()
                });
                value / weight > doubts.sum()
            })
        };
        let (iterate, accepted) = self_dual::solve(&matrix, accept, observer)?;
        if accepted {
            open.iter().zip(iterate.slack).for_each(|(&(i, w), value)| values[i] = value / w);
            let point = (round == 0).then(|| unscaled(&iterate.point));
            return Ok(Partition { values, point, dimension: cone.columns.len() });
        }

        let Iterate { slack, multiplier, .. } = iterate;
        let tight_multiplier =
            |i: usize| (multiplier[i] > slack[i]).then(|| multiplier[i] * weights[i]);
        let multipliers = (0..open.len()).map(tight_multiplier).collect();
        for (i, (_, weight)) in open.iter_mut().enumerate() {
            // Tight rows gain at most the precision of one solve on the others.
            *weight =
                (*weight * (multiplier[i] / slack[i]).sqrt().clamp(1e-5, 1e5)).clamp(1e-300, 1e300);
            weights[i] = *weight;
        }
        let basis = cone.rebase(&weights, observer)?;
        let zero = vanishing_variables(&cone, &basis, multipliers);
        cone.rows.iter_mut().for_each(|row| row.retain(|j| zero.binary_search(&j).is_err()));
        cone.columns.retain(|j| zero.binary_search(j).is_err());
    }
    Err(PrepareError::Precision)
}

/// The variables that are certainly zero on a rebased cone.
///
/// Each variable is a multiple of its basic row. Sum the other tight rows with their multipliers.
/// If the sum is a strictly negative combination of basic rows, then those rows are zero, since
/// the sum cannot be negative. Rows that spoil this, by using any other variable, are set aside.
fn vanishing_variables(
    cone: &Tableau,
    basis: &[Option<usize>],
    mut multipliers: Vec<Option<f64>>,
) -> Vec<usize> {
    let sign = |k: usize, i: usize| cone.rows[i].get(cone.columns[k]).map(|c| c.to_f64().signum());
    let signs: Vec<Option<f64>> = (basis.iter().enumerate())
        .map(|(k, &i)| multipliers[i?].take().and_then(|_| sign(k, i?)))
        .collect();
    let matrix = Sparse::new(&cone.rows, &cone.columns);
    let rows: Vec<(&Row, &[(usize, f64)])> = cone.rows.iter().zip(matrix.rows()).collect();
    let mut used: Vec<(usize, f64)> =
        multipliers.into_iter().enumerate().filter_map(|(i, m)| Some((i, m?))).collect();
    loop {
        let mut worst_sum = vec![0.0; signs.len()];
        for &(i, multiplier) in &used {
            for (&(_, c), &(k, value)) in rows[i].0.terms().iter().zip(rows[i].1) {
                let worst = signs[k].unwrap_or(0.0) * value + CLEAR * value.abs() + c.uncertainty();
                worst_sum[k] += multiplier * worst;
            }
        }
        let before = used.len();
        used.retain(|&(i, _)| rows[i].1.iter().all(|&(k, _)| worst_sum[k] < 0.0));
        if used.len() == before {
            let negative = cone.columns.iter().zip(worst_sum).filter(|&(_, sum)| sum < 0.0);
            return negative.map(|(&j, _)| j).collect();
        }
    }
}
