//! Dense products and Cholesky factors.
//!
//! Large jobs are cut into tiles whose size does not depend on the number of threads, so neither
//! do the digits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{
    LltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use mc_core::linalg::TILE_WORK;
pub(crate) use mc_core::linalg::{add_scaled, dot, multiply, norm};

pub(crate) fn columns<T>(matrix: &Mat<T>) -> impl ExactSizeIterator<Item = &[T]> {
    (0..matrix.ncols()).map(|j| matrix.col_as_slice(j))
}

/// `matrix · x`.
pub(crate) fn combine(matrix: &Mat<f64>, x: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; matrix.nrows()];
    columns(matrix).zip(x).for_each(|(column, &x)| add_scaled(&mut sum, x, column));
    sum
}

/// `matrixᵀ · x`.
pub(crate) fn project(matrix: &Mat<f64>, x: &[f64]) -> Vec<f64> {
    columns(matrix).map(|column| dot(column, x)).collect()
}

/// Multiplies column `j` by `factor(j)`.
pub(crate) fn scale_columns(matrix: &mut Mat<f64>, factor: impl Fn(usize) -> f64) {
    for j in 0..matrix.ncols() {
        let factor = factor(j);
        matrix.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry *= factor);
    }
}

/// The columns with the given indices.
pub(crate) fn select_columns(matrix: &Mat<f64>, kept: &[usize]) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), kept.len(), |i, j| matrix[(i, kept[j])])
}

/// The lower triangle of Σ wⱼ aⱼaⱼᵀ, over the columns aⱼ.
pub(crate) fn gram(a: &Mat<f64>, weights: &[f64]) -> Mat<f64> {
    fn lower(out: MatMut<f64>, a: MatRef<f64>) {
        if a.nrows() < 64 || a.nrows() * a.nrows() * a.ncols() < TILE_WORK {
            let (part, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            let (b, replace) = (a.transpose(), Accum::Replace);
            return triangular::matmul(out, part, replace, a, whole, b, whole, 1.0, Par::Seq);
        }
        let half = a.nrows() / 2;
        let (top, bottom) = a.split_at_row(half);
        let (first, _, corner, second) = out.split_at_mut(half, half);
        rayon::join(
            || multiply(corner, bottom, top.transpose()),
            || rayon::join(|| lower(first, top), || lower(second, bottom)),
        );
    }

    let mut scaled = a.clone();
    scale_columns(&mut scaled, |j| weights[j].sqrt());
    let mut out = Mat::zeros(a.nrows(), a.nrows());
    lower(out.as_mut(), scaled.as_ref());
    out
}

/// The factor L of a positive semidefinite matrix H = LLᵀ.
///
/// A ridge at the level of rounding error keeps the factor finite where H is singular, as it becomes
/// when an interior-point method nears a face.
pub(crate) struct Cholesky {
    lower: Mat<f64>,
    /// Whether every pivot stands clear of the ridge.
    pub(crate) is_regular: bool,
    /// What was added to each diagonal entry.
    ridge: Vec<f64>,
}

impl Cholesky {
    /// Factors the matrix with this lower triangle. Returns `None` if it is not finite.
    pub(crate) fn new(matrix: Mat<f64>) -> Option<Self> {
        let n = matrix.nrows();
        let size: Vec<f64> =
            (0..n).map(|j| if matrix[(j, j)] == 0.0 { 1.0 } else { matrix[(j, j)] }).collect();
        let defaults = Default::default;
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(n, Par::Seq, defaults()));
        [4e-15, 1e-13, 1e-11].into_iter().find_map(|ridge| {
            let mut lower = matrix.clone();
            (0..n).for_each(|j| lower[(j, j)] += ridge * size[j]);
            let (plain, stack) = (LltRegularization::default(), MemStack::new(&mut scratch));
            cholesky_in_place(lower.as_mut(), plain, Par::Seq, stack, defaults()).ok()?;
            (0..n).for_each(|j| lower.col_as_slice_mut(j)[..j].fill(0.0));
            let is_regular = (0..n).all(|j| lower[(j, j)].powi(2) > 1e3 * ridge * size[j]);
            Some(Self { lower, is_regular, ridge: size.iter().map(|size| ridge * size).collect() })
        })
    }

    pub(crate) fn lower(&self) -> &Mat<f64> {
        &self.lower
    }

    /// L⁻¹, unless the ridge matters in some direction, which the pivots alone may not show.
    pub(crate) fn inverse(&self) -> Option<Mat<f64>> {
        let mut inverse = Mat::identity(self.ridge.len(), self.ridge.len());
        self.whiten(inverse.as_mut());
        let shares =
            columns(&inverse).zip(&self.ridge).map(|(column, ridge)| ridge * dot(column, column));
        (shares.sum::<f64>() < 0.01).then_some(inverse)
    }

    /// ln det L.
    pub(crate) fn ln_det(&self) -> f64 {
        (0..self.lower.nrows()).map(|j| self.lower[(j, j)].ln()).sum()
    }

    /// H⁻¹ b.
    pub(crate) fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        let n = b.len();
        self.solve_in_place(MatMut::from_column_major_slice_mut(&mut b, n, 1));
        b
    }

    /// Replaces B by H⁻¹ B.
    pub(crate) fn solve_in_place(&self, mut b: MatMut<f64>) {
        self.whiten(b.as_mut());
        self.in_tiles(b, &|b| solve_upper_triangular_in_place(self.lower.transpose(), b, Par::Seq));
    }

    /// Replaces B by L⁻¹ B.
    pub(crate) fn whiten(&self, b: MatMut<f64>) {
        self.in_tiles(b, &|b| solve_lower_triangular_in_place(self.lower.as_ref(), b, Par::Seq));
    }

    fn in_tiles(&self, b: MatMut<f64>, solve: &(impl Fn(MatMut<f64>) + Sync)) {
        if b.ncols() < 128 || b.nrows() * b.nrows() * b.ncols() < TILE_WORK {
            return solve(b);
        }
        let half = b.ncols() / 2;
        let (left, right) = b.split_at_col_mut(half);
        rayon::join(|| self.in_tiles(left, solve), || self.in_tiles(right, solve));
    }
}

/// The longest step, up to `limit`, that keeps every `value + step · change` positive.
pub(crate) fn step_to_boundary(values: &[f64], changes: &[f64], limit: f64) -> f64 {
    let falling = values.iter().zip(changes).filter(|&(_, &change)| change < 0.0);
    falling.map(|(value, change)| -value / change).fold(limit, f64::min)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn tiled_factors_whiten_their_own_matrix() {
        let mut rng = mc_core::stream(1, 0);
        for (d, m) in [(3, 7), (260, 700)] {
            let scale = |i| 10_f64.powi(i as i32 % 9 * 10);
            let mut a = Mat::from_fn(d, m, |i, _| scale(i) * rng.random_range(-1.0..1.0));
            let factor = Cholesky::new(gram(&a, &vec![4.0; m])).unwrap();
            factor.whiten(a.as_mut());
            let error = 4.0 * &a * a.transpose() - Mat::<f64>::identity(d, d);
            assert!(factor.is_regular && error.norm_max() < 1e-10);
        }
    }

    #[test]
    fn a_singular_matrix_is_flagged_and_still_solves() {
        let factor = Cholesky::new(Mat::full(2, 2, 1.0)).unwrap();
        let x = factor.solve(vec![3.0, 3.0]);
        assert!(!factor.is_regular && (x[0] + x[1] - 3.0).abs() < 1e-12);
    }
}
