//! Arithmetic on slices and, with the feature `dense`, on matrices.

use std::ops::{Add, Mul};

#[cfg(feature = "dense")]
use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul, traits::ComplexField};

/// The inner product.
#[inline]
pub fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(a: &[T], b: &[T]) -> T {
    // Separate sums let the compiler use vector instructions.
    let ((a8, a_rest), (b8, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let add =
        |sums: [T; 8], (a, b): (&[T; 8], &[T; 8])| std::array::from_fn(|k| sums[k] + a[k] * b[k]);
    let sums = a8.iter().zip(b8).fold([T::default(); 8], add);
    let rest = a_rest.iter().zip(b_rest).fold(T::default(), |sum, (&a, &b)| sum + a * b);
    (0..4).fold(rest, |sum, k| sum + (sums[k] + sums[k + 4]))
}

/// The Euclidean length.
#[inline]
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// `y += factor · x`.
#[inline]
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    y.iter_mut().zip(x).for_each(|(y, x)| *y += factor * x);
}

/// Multiplications below which a job is not worth splitting among threads.
pub const TILE_WORK: usize = 1 << 24;

/// `out = a · b`.
#[cfg(feature = "dense")]
pub fn multiply<T: ComplexField>(out: MatMut<T>, a: MatRef<T>, b: MatRef<T>) {
    accumulate(out, Accum::Replace, a, b, &T::one_impl());
}

/// Replaces `out` by `factor · a · b`, or adds that to it.
///
/// The tiles that threads share do not depend on the number of threads, so neither do the digits.
#[cfg(feature = "dense")]
pub fn accumulate<T: ComplexField>(
    out: MatMut<T>,
    how: Accum,
    a: MatRef<T>,
    b: MatRef<T>,
    factor: &T,
) {
    if out.ncols() < 256 || a.nrows() * a.ncols() * b.ncols() < TILE_WORK {
        return matmul(out, how, a, b, factor.clone(), Par::Seq);
    }
    let half = out.ncols() / 2;
    let ((left, right), (b_left, b_right)) = (out.split_at_col_mut(half), b.split_at_col(half));
    rayon::join(
        || accumulate(left, how, a, b_left, factor),
        || accumulate(right, how, a, b_right, factor),
    );
}
