//! The eigenvalue of largest size of an operator that is not symmetric, by Arnoldi's method with thick
//! restarts.

use faer::{Accum, Col, Mat, MatMut, c64};
use rand::RngExt;

use crate::linalg::{accumulate, dot, multiply, norm};
use crate::{Cancelled, Observer, Stream};

/// The vectors in the basis, and those that a restart keeps. A small basis may settle on an eigenvalue
/// that is only nearly the largest.
pub(super) const BASIS: usize = 48;
const KEPT: usize = 20;
/// The residual that is accepted, relative to the eigenvalue.
const RESIDUAL: f64 = 1e-10;

pub(super) struct Eigenpair {
    pub(super) value: c64,
    /// Of unit length.
    pub(super) vector: Col<c64>,
    /// |Ax − value·x| / |value|.
    pub(super) residual: f64,
}

/// Of values of one size it gives the rightmost, and of a conjugate pair the upper. It is `None` if that
/// takes more than `most` products.
pub(super) fn dominant(
    n: usize,
    apply: impl Fn(&[f64]) -> Vec<f64>,
    most: usize,
    rng: &mut Stream,
    observer: &dyn Observer,
) -> Result<Option<Eigenpair>, Cancelled> {
    // A·V = V₊·H, where V is the basis and V₊ has one more vector.
    let (mut basis, mut h) = (Mat::zeros(n, BASIS + 1), Mat::zeros(BASIS + 1, BASIS));
    let mut random = || (0..n).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    append(&mut basis, 0, random());
    let (mut kept, mut products) = (0, 0);
    while products < most {
        for k in kept..BASIS {
            observer.check()?;
            let image = apply(basis.col_as_slice(k));
            let (length, column) = (norm(&image), h.col_as_slice_mut(k));
            column[..k + 2].copy_from_slice(&append(&mut basis, k + 1, image));
            // The basis spans an invariant space, so any direction will do.
            if column[k + 1] <= 1e-13 * length {
                column[k + 1] = 0.0;
                append(&mut basis, k + 1, random());
            }
        }
        products += BASIS - kept;
        let Some(pairs) = ritz_pairs(&h) else { break };
        let (value, weights) = &pairs[0];
        if (h[(BASIS, BASIS - 1)] * weights[BASIS - 1]).norm() <= RESIDUAL * value.norm() {
            return Ok(Some(eigenpair(&basis, *value, weights, apply)));
        }
        kept = restart(&mut basis, &mut h, &pairs);
    }
    Ok(None)
}

/// Makes a vector the `k`-th of the basis by Gram–Schmidt, twice. Returns its coordinates.
fn append(basis: &mut Mat<f64>, k: usize, mut vector: Vec<f64>) -> Vec<f64> {
    let (n, mut coordinates) = (vector.len(), vec![0.0; k + 1]);
    for _ in 0..2 {
        let parts = Mat::from_fn(k, 1, |j, _| dot(basis.col_as_slice(j), &vector));
        let rest = MatMut::from_column_major_slice_mut(&mut vector, n, 1);
        accumulate(rest, Accum::Add, basis.subcols(0, k), parts.as_ref(), &-1.0);
        coordinates.iter_mut().zip(parts.col_as_slice(0)).for_each(|(all, part)| *all += part);
    }
    coordinates[k] = norm(&vector);
    basis.col_as_slice_mut(k).iter_mut().zip(vector).for_each(|(to, x)| *to = x / coordinates[k]);
    coordinates
}

/// The eigenpairs of H on and above the real axis, in order of preference.
fn ritz_pairs(h: &Mat<f64>) -> Option<Vec<(c64, Col<c64>)>> {
    let eigen = h.is_all_finite().then(|| h.subrows(0, BASIS).eigen().ok())??;
    let pair = |k: usize| (eigen.S()[k], eigen.U().col(k) / eigen.U().col(k).norm_l2());
    let mut pairs: Vec<_> = (0..BASIS).map(pair).filter(|pair| pair.0.im >= 0.0).collect();
    let merit = |z: c64| z.norm() + 1e-7 * z.re;
    pairs.sort_by(|a, b| merit(b.0).total_cmp(&merit(a.0)));
    (!pairs.is_empty()).then_some(pairs)
}

/// Shrinks the basis to the span of the best Ritz vectors, and returns its size.
fn restart(basis: &mut Mat<f64>, h: &mut Mat<f64>, pairs: &[(c64, Col<c64>)]) -> usize {
    let mut parts: Vec<Vec<f64>> = Vec::new();
    for (value, weights) in pairs {
        if parts.len() < KEPT {
            parts.push(weights.iter().map(|z| z.re).collect());
            parts.extend((value.im > 0.0).then(|| weights.iter().map(|z| z.im).collect()));
        }
    }
    let kept = parts.len();
    let q = Mat::from_fn(BASIS, kept, |i, k| parts[k][i]).qr().compute_thin_Q();
    let image = &*h * &q;
    h.fill(0.0);
    h.submatrix_mut(0, 0, kept, kept).copy_from(q.transpose() * image.subrows(0, BASIS));
    h.submatrix_mut(kept, 0, 1, kept).copy_from(image.subrows(BASIS, 1));

    let mut rotated = Mat::zeros(basis.nrows(), kept + 1);
    multiply(rotated.subcols_mut(0, kept), basis.subcols(0, BASIS), q.as_ref());
    rotated.col_mut(kept).copy_from(basis.col(BASIS));
    basis.subcols_mut(0, kept + 1).copy_from(rotated);
    kept
}

/// The residual is measured anew, since restarts on ill-conditioned vectors spoil the one that H gives.
fn eigenpair(
    basis: &Mat<f64>,
    value: c64,
    weights: &Col<c64>,
    apply: impl Fn(&[f64]) -> Vec<f64>,
) -> Eigenpair {
    let n = basis.nrows();
    let mut parts = Mat::zeros(n, 2);
    let split = Mat::from_fn(BASIS, 2, |k, part| [weights[k].re, weights[k].im][part]);
    multiply(parts.as_mut(), basis.subcols(0, BASIS), split.as_ref());
    let vector = Col::from_fn(n, |i| c64::new(parts[(i, 0)], parts[(i, 1)]));
    let [re, im] = [0, 1].map(|part| apply(parts.col_as_slice(part)));
    let miss = Col::from_fn(n, |i| c64::new(re[i], im[i]) - value * vector[i]);
    Eigenpair { value, residual: miss.norm_l2() / value.norm(), vector }
}
