//! From a polytope to its affine hull, with the origin in its relative interior.

use faer::Mat;
use mc_core::Observer;

use super::partition::{Partition, partition};
use super::sparse::Sparse;
use super::tableau::Tableau;
use super::{MAX_ENTRIES, MAX_FREE_VARIABLES, PrepareError};
use crate::Polytope;
use crate::algebra::row::{CONSTANT, Row};

/// A polytope that is full-dimensional in its own variables.
pub(super) struct Hull {
    /// The inequalities that vary on the hull. The origin satisfies them strictly.
    pub(super) tableau: Tableau,
    /// The index of each of those in the polytope.
    pub(super) sources: Vec<usize>,
    /// Whether it has been proved bounded.
    pub(super) is_bounded: bool,
}

pub(super) fn reduce(polytope: &Polytope, observer: &dyn Observer) -> Result<Hull, PrepareError> {
    let mut tableau = solve_equalities(polytope, observer)?;
    let (rows, free) = (tableau.rows.len(), tableau.columns.len());
    if free > MAX_FREE_VARIABLES || rows.saturating_mul(free) > MAX_ENTRIES {
        return Err(PrepareError::TooLarge { rows, free });
    }

    // The polytope is the slice w = 1 of the cone b·w − Ax ≥ 0, w ≥ 0.
    let mut cone = Tableau::new(tableau.rows.clone(), tableau.columns.clone());
    cone.rows.push(Row::unit(CONSTANT));
    cone.columns.push(CONSTANT);
    let Partition { mut values, point, .. } = partition(cone, observer)?;
    let w = values.pop().filter(|&w| w > 0.0).ok_or(PrepareError::Empty)?;

    let hidden = tableau.rows.iter_mut().zip(&values).filter(|&(_, &value)| value == 0.0);
    let hidden = hidden.map(|(row, _)| std::mem::take(row)).collect();
    tableau.eliminate(hidden, observer)?;
    tableau.ln_jacobian = ln_hausdorff_factor(&tableau);

    let varies = |row: &Row| !row.linear().is_empty();
    let sources: Vec<usize> = (0..rows).filter(|&i| varies(&tableau.rows[i])).collect();
    tableau.rows.retain(varies);

    // Rounding in the input has a say in whether the body is flat or unbounded. From here on it has
    // none, so that no coefficient is mistaken for zero.
    tableau.rows.iter_mut().chain(&mut tableau.chart).for_each(Row::settle);
    let is_bounded = point.is_none();
    if let Some(point) = point {
        tableau.translate(&point[..free].iter().map(|y| y / w).collect::<Vec<_>>());
    } else {
        expect_bounded(polytope, observer)?;
        tableau.recentre(&sources.iter().map(|&i| values[i] / w).collect::<Vec<_>>(), observer)?;
    }
    Ok(Hull { tableau, sources, is_bounded })
}

/// Checks that the recession cone of a polytope that is not empty is a single point.
pub(super) fn expect_bounded(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<(), PrepareError> {
    if is_boxed(polytope) {
        return Ok(());
    }
    let Tableau { mut rows, columns, .. } = solve_equalities(polytope, observer)?;
    rows.iter_mut().for_each(|row| row.retain(|j| j != CONSTANT));
    match partition(Tableau::new(rows, columns), observer)?.dimension {
        0 => Ok(()),
        _ => Err(PrepareError::Unbounded),
    }
}

/// Whether every variable has constraints of its own on both sides.
fn is_boxed(polytope: &Polytope) -> bool {
    let mut sides = vec![[false; 2]; polytope.variables()];
    for (rows, are_equalities) in [(&polytope.inequalities, false), (&polytope.equalities, true)] {
        for row in rows {
            if let &[(j, value)] = row.linear()
                && !value.is_blurred()
            {
                let side = usize::from(value.to_f64() < 0.0);
                sides[j][side] = true;
                sides[j][1 - side] |= are_equalities;
            }
        }
    }
    sides.as_flattened().iter().all(|&is_closed| is_closed)
}

pub(super) fn solve_equalities(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<Tableau, PrepareError> {
    let variables = 0..polytope.variables();
    let mut tableau = Tableau::new(polytope.inequalities.clone(), variables.clone().collect());
    tableau.chart = variables.map(Row::unit).collect();
    tableau.eliminate(polytope.equalities.clone(), observer)?;
    Ok(tableau)
}

/// ln √det(I + FᵀF), where F gives the eliminated variables in terms of the free ones.
fn ln_hausdorff_factor(tableau: &Tableau) -> f64 {
    let is_dependent = |&(j, row): &(usize, &Row)| {
        !row.linear().is_empty() && tableau.columns.binary_search(&j).is_err()
    };
    let dependent = tableau.chart.iter().enumerate().filter(is_dependent);
    let dependent: Vec<Row> = dependent.map(|(_, row)| row.clone()).collect();
    if dependent.is_empty() {
        return 0.0;
    }
    // I + FᵀF and I + FFᵀ have the same determinant, so factor the smaller.
    let transposed = Sparse::new(&dependent, &tableau.columns).dense_transpose();
    let f = if transposed.nrows() < transposed.ncols() {
        transposed.transpose()
    } else {
        transposed.as_ref()
    };
    let (rows, n) = f.shape();
    let entry = |i: usize, j: usize| if i < rows { f[(i, j)] } else { f64::from(i - rows == j) };
    let factors = Mat::from_fn(rows + n, n, entry).qr();
    (0..n).map(|j| factors.thin_R()[(j, j)].abs().ln()).sum()
}
