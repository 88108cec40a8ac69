//! The largest eigenpair of a symmetric tridiagonal matrix.

use crate::linalg::norm;

/// Returns the eigenvalue and its unit eigenvector. `off[i]` joins rows `i` and `i + 1`.
pub(super) fn largest(diagonal: &[f64], off: &[f64]) -> (f64, Vec<f64>) {
    let size = diagonal.iter().chain(off).fold(f64::MIN_POSITIVE, |size, x| x.abs().max(size));
    // The pivots of shift·I − T/size, which are all positive exactly when the shift is above the
    // spectrum.
    let pivots = |shift: f64| {
        (0..diagonal.len()).scan(1.0, move |pivot, i| {
            let coupling = if i == 0 { 0.0 } else { off[i - 1] / size };
            *pivot = shift - diagonal[i] / size - coupling * coupling / *pivot;
            Some(*pivot)
        })
    };
    let (mut low, mut high) = (-4.0, 4.0);
    for _ in 0..56 {
        let middle = (low + high) / 2.0;
        *(if pivots(middle).all(|pivot| pivot > 0.0) { &mut high } else { &mut low }) = middle;
    }

    // Inverse iteration, which a definite matrix keeps stable.
    let pivots: Vec<f64> = pivots(high + 1e-15).collect();
    let mut vector = vec![0.0; diagonal.len()];
    vector[0] = 1.0;
    for _ in 0..3 {
        let links = || (1..pivots.len()).map(|i| (i, off[i - 1] / size / pivots[i - 1]));
        links().for_each(|(i, link)| vector[i] += link * vector[i - 1]);
        vector.iter_mut().zip(&pivots).for_each(|(x, pivot)| *x /= pivot);
        links().rev().for_each(|(i, link)| vector[i - 1] += link * vector[i]);
        let length = norm(&vector);
        vector.iter_mut().for_each(|x| *x /= length);
    }
    (high * size, vector)
}
