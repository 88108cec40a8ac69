//! Sums of numbers that are held as logarithms.

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use crate::Stream;

/// The logarithm of the sum.
pub fn ln_sum(ln_values: &[f64]) -> f64 {
    let top = ln_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    match ln_values {
        [_, _, ..] if top.is_finite() => {
            top + ln_values.iter().map(|ln| (ln - top).exp()).sum::<f64>().ln()
        }
        _ => top,
    }
}

/// The logarithm of the mean. It is `None` if all the numbers are zero.
pub fn ln_mean(ln_values: &[f64]) -> Option<f64> {
    Some(ln_sum(ln_values) - (ln_values.len() as f64).ln()).filter(|ln| ln.is_finite())
}

/// The place of a number, in proportion to it.
pub fn pick_by_ln(ln_values: &[f64], rng: &mut Stream) -> Option<usize> {
    let total = ln_sum(ln_values);
    WeightedIndex::new(ln_values.iter().map(|ln| (ln - total).exp()))
        .ok()
        .map(|law| rng.sample(law))
}
