//! From a polytope to its affine hull, with the origin in its relative interior.

use faer::Mat;
use mc_core::Observer;

use super::error::{MAX_ENTRIES, MAX_FREE_VARIABLES, PrepareError};
use super::partition::{Partition, partition};
use super::sparse::Sparse;
use super::tableau::Tableau;
use crate::Polytope;
use crate::algebra::row::{CONSTANT, Row};
use crate::digits::{Coincidence, Precision, RowId};

/// A polytope that is full-dimensional in its own variables.
pub(super) struct Hull {
    /// The inequalities that vary on the hull. The origin satisfies them strictly.
    pub(super) tableau: Tableau,
    /// The index of each of those in the polytope.
    pub(super) sources: Vec<usize>,
    /// Whether it has been proved bounded.
    pub(super) is_bounded: bool,
    /// The equalities that hold only to within the rounding of their floats.
    pub(super) coincidence: Option<Coincidence>,
}

pub(super) fn reduce(polytope: &Polytope, observer: &dyn Observer) -> Result<Hull, PrepareError> {
    let (mut tableau, declared) = solve_equalities(polytope, observer)?;
    let (rows, free) = (tableau.rows.len(), tableau.columns.len());
    let (Partition { values, point, .. }, w) = homogenised(&tableau, observer)?;

    let tight = zeros(&values);
    let hidden = tight.iter().map(|&i| std::mem::take(&mut tableau.rows[i])).collect();
    let hidden = tableau.eliminate(hidden, observer)?;
    let hidden = hidden.into_iter().map(|at| RowId::Inequality(tight[at]));
    let declared = declared.into_iter().map(RowId::Equality);
    let coincidence = Coincidence::new(Precision::Double, declared.chain(hidden));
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
    Ok(Hull { tableau, sources, is_bounded, coincidence })
}

/// The inequalities that vanish on all of a polytope.
pub(super) fn tight_rows(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<Vec<usize>, PrepareError> {
    let (tableau, _) = solve_equalities(polytope, observer)?;
    Ok(zeros(&homogenised(&tableau, observer)?.0.values))
}

/// The polytope is the slice w = 1 of the cone b·w − Ax ≥ 0, w ≥ 0. Returns that cone's partition, and
/// apart from it the value of w.
fn homogenised(
    tableau: &Tableau,
    observer: &dyn Observer,
) -> Result<(Partition, f64), PrepareError> {
    let (rows, free) = (tableau.rows.len(), tableau.columns.len());
    if free > MAX_FREE_VARIABLES || rows.saturating_mul(free) > MAX_ENTRIES {
        return Err(PrepareError::TooLarge { rows, free });
    }
    let mut cone = Tableau::new(tableau.rows.clone(), tableau.columns.clone());
    cone.rows.push(Row::unit(CONSTANT));
    cone.columns.push(CONSTANT);
    let mut partition = partition(cone, observer)?;
    let w = partition.values.pop().filter(|&w| w > 0.0).ok_or(PrepareError::Empty)?;
    Ok((partition, w))
}

fn zeros(values: &[f64]) -> Vec<usize> {
    (0..values.len()).filter(|&i| values[i] == 0.0).collect()
}

/// Checks that the recession cone of a polytope that is not empty is a single point.
pub(super) fn expect_bounded(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<(), PrepareError> {
    rows_along_rays(polytope, observer)?.map_or(Ok(()), |_| Err(PrepareError::Unbounded))
}

/// If a polytope that is not empty has rays, the inequalities that are constant along all of them.
pub(super) fn rows_along_rays(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<Option<Vec<usize>>, PrepareError> {
    if is_boxed(polytope) {
        return Ok(None);
    }
    let (Tableau { mut rows, columns, .. }, _) = solve_equalities(polytope, observer)?;
    rows.iter_mut().for_each(|row| row.retain(|j| j != CONSTANT));
    let Partition { values, dimension, .. } = partition(Tableau::new(rows, columns), observer)?;
    Ok((dimension > 0).then(|| zeros(&values)))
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

/// The inequalities on the solutions of the equalities, and what [`Tableau::eliminate`] returns.
pub(super) fn solve_equalities(
    polytope: &Polytope,
    observer: &dyn Observer,
) -> Result<(Tableau, Vec<usize>), PrepareError> {
    let mut tableau = Tableau::over(polytope.variables(), polytope.inequalities.clone());
    let forgiven = tableau.eliminate(polytope.equalities.clone(), observer)?;
    Ok((tableau, forgiven))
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
