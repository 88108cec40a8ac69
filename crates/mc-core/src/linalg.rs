//! Arithmetic on slices and, with the feature `dense`, on matrices.

use std::ops::{Add, Mul};

#[cfg(feature = "dense")]
use faer::{Accum, MatMut, MatRef, Par, linalg::matmul::matmul, traits::ComplexField};
use fearless_simd::{Level, dispatch};

/// From this length on, it pays to choose the widest vector instructions. The digits do not depend on them.
const LONG: usize = 128;

/// The inner product.
#[inline]
pub fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(a: &[T], b: &[T]) -> T {
    if a.len() < LONG {
        return dot_in_parts::<T, 8>(a, b);
    }
    dispatch!(Level::new(), _ => dot_in_parts::<T, 32>(a, b))
}

/// Separate sums let the compiler use vector instructions.
#[inline(always)]
fn dot_in_parts<T, const N: usize>(a: &[T], b: &[T]) -> T
where
    T: Copy + Default + Add<Output = T> + Mul<Output = T>,
{
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<N>(), b.as_chunks::<N>());
    let mut sums = [T::default(); N];
    for (a, b) in a.iter().zip(b) {
        for k in 0..N {
            sums[k] = sums[k] + a[k] * b[k];
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(T::default(), |sum, (&a, &b)| sum + a * b);
    (0..N / 2).fold(rest, |sum, k| sum + (sums[k] + sums[k + N / 2]))
}

/// The sum, in an order that suits vector instructions.
#[inline]
pub fn sum(a: &[f64]) -> f64 {
    let (chunks, rest) = a.as_chunks::<8>();
    let sums = chunks.iter().fold([0.0; 8], |sums, a| std::array::from_fn(|k| sums[k] + a[k]));
    sums.iter().chain(rest).sum()
}

/// The Euclidean length.
#[inline]
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// `y += factor · x`.
#[inline]
pub fn add_scaled(y: &mut [f64], factor: f64, x: &[f64]) {
    #[inline(always)]
    fn add(y: &mut [f64], factor: f64, x: &[f64]) {
        for (y, x) in y.iter_mut().zip(x) {
            *y += factor * x;
        }
    }
    if y.len() < LONG { add(y, factor, x) } else { dispatch!(Level::new(), _ => add(y, factor, x)) }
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
pub(crate) fn accumulate<T: ComplexField>(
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
