//! What all flights that reflect off facets have in common.

use rand::{Rng, RngExt};

use crate::algebra::dense::{add_scaled, dot};

/// The mean duration of a flight until a warm-up has tuned it, in standard deviations.
pub(super) const FIRST_DURATION: f64 = 2.0;

/// The duration of one flight. A fixed one could resonate with the shape of the body.
pub(super) fn random_duration<R: Rng + ?Sized>(mean: f64, rng: &mut R) -> f64 {
    mean * rng.random_range(0.5..1.5)
}

/// The reflections after which a flight is taken to be trapped in a corner. A rounded polytope is
/// crossed in about as many as its dimension.
pub(super) fn max_reflections(dimension: usize) -> usize {
    1000 * (dimension + 100)
}

/// Mirrors a velocity, whose product with a normal is `approach`. Returns the multiple of the normal
/// that was added.
#[inline]
pub(super) fn reflect(velocity: &mut [f64], normal: &[f64], approach: f64) -> f64 {
    let impulse = -2.0 * approach / dot(normal, normal);
    add_scaled(velocity, impulse, normal);
    impulse
}
