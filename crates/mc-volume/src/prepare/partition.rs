//! Which rows of a cone {y : My ≥ 0} vanish on all of it.
//!
//! This one question settles whether a polytope is empty, flat or unbounded. An interior-point
//! solve in `f64` only proposes the answer. It is accepted with a certificate checked against the
//! extended-precision rows: a point where rows are positive, or a positive combination of rows
//! that is zero. Without one, we change variables to magnify what was too thin to see, and solve
//! again.

use mc_core::Observer;

use super::error::{MAX_ROUNDS, PrepareError};
use super::self_dual::{self, Iterate};
use super::sparse::Sparse;
use super::tableau::Tableau;
use crate::algebra::row::Row;

/// A sum counts as positive if it keeps this share of the size of its terms.
const CLEAR: f64 = 1e-9;
/// In a round, a row's weight changes by at most the precision of one solve.
const MOST_GAIN: f64 = 1e5;
/// Rounds for rows that were printed. Their few digits are soon used up.
const PRINTED_ROUNDS: usize = 10;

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
    let weights = Sparse::new(&cone.legible().rows, &cone.columns).balancing_weights();
    let mut open: Vec<(usize, f64)> = weights.into_iter().enumerate().collect();

    let is_printed = cone.rows.iter().any(Row::is_printed);
    let rounds = if is_printed { PRINTED_ROUNDS } else { MAX_ROUNDS };
    let is_open = |row: &Row| row.terms().iter().any(|term| !term.1.is_lost_in_print());
    for round in 0..rounds {
        let mut rows = cone.rows.iter();
        open.retain(|_| rows.next().is_some_and(is_open));
        cone.rows.retain(is_open);
        let legible = cone.legible();
        let mut weights: Vec<f64> = open.iter().map(|&(_, weight)| weight).collect();

        let matrix = Sparse::new(&legible.rows, &cone.columns).scaled(&weights);
        let unscaled =
            |point: &[f64]| point.iter().zip(&matrix.units).map(|(y, u)| y * u).collect();
        let accept = |point: &[f64], values: &[f64]| {
            let point: Vec<f64> = unscaled(point);
            let mut rows = legible.rows.iter().zip(matrix.rows()).zip(values.iter().zip(&weights));
            rows.all(|((row, entries), (value, weight))| {
                let doubts = row.terms().iter().zip(entries).map(|(&(_, c), &(k, _))| {
                    (CLEAR * c.to_f64().abs() + c.clearance()) * point[k].abs()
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
        let tightness = |i: usize| (multiplier[i] / slack[i]).sqrt();
        // Rounding that pinches a body shut makes many rows tight. Its own rows must still stand out.
        let tightest = (0..open.len()).map(tightness).fold(MOST_GAIN, f64::max);
        let discount = if is_printed { MOST_GAIN / tightest } else { 1.0 };
        for (i, (_, weight)) in open.iter_mut().enumerate() {
            let gain = (discount * tightness(i)).clamp(MOST_GAIN.recip(), MOST_GAIN);
            *weight = (*weight * gain).clamp(1e-300, 1e300);
            weights[i] = *weight;
        }
        // A row that is shared would be copied when it changes.
        drop(legible);
        let basis = cone.rebase(&weights, observer)?;
        let zero = vanishing_variables(&cone.legible(), &basis, multipliers);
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
                let worst = signs[k].unwrap_or(0.0) * value + CLEAR * value.abs() + c.clearance();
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
