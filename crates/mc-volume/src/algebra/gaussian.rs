//! Standard normal numbers in bulk, by the Box–Muller transform in vector registers.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8, u32x16, u64x8};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

/// A vector of independent standard normals, in `f64`.
pub(crate) fn gaussian<R: Rng + ?Sized>(dimension: usize, rng: &mut R) -> Vec<f64> {
    (0..dimension).map(|_| rng.sample(StandardNormal)).collect()
}

/// Fills `out` with independent standard normals, accurate to `f32`. They reach 6.6 at most.
pub(crate) fn fill_gaussian<R: Rng + ?Sized>(level: Level, out: &mut [f32], rng: &mut R) {
    dispatch!(level, simd => {
        let (whole, rest) = out.as_chunks_mut();
        for chunk in whole {
            *chunk = box_muller(simd, rng);
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&box_muller(simd, rng)[..rest.len()]);
        }
    });
}

#[inline(always)]
fn box_muller<S: Simd, R: Rng + ?Sized>(simd: S, rng: &mut R) -> [f32; 16] {
    let words: [u64; 8] = std::array::from_fn(|_| rng.next_u64());
    let (first, second) = u64x8::simd_from(simd, words).bitcast::<u32x16<S>>().split();

    let uniform =
        ((first >> 1).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() + 0.5) * 0.5_f32.powi(31);
    let radius = (ln(uniform) * -2.0).sqrt();

    // An angle within π/4 of the diagonal, and two spare bits for the quadrant.
    let angle =
        (second.bitcast::<i32x8<S>>() >> 1).to_float::<f32x8<S>>() * (FRAC_PI_2 * 0.5_f32.powi(31));
    let x = angle * angle;
    let sin = angle * series(x, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = series(x, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]);
    let radius = radius * FRAC_1_SQRT_2;
    let along = (radius * (cos - sin)).copysign((first << 31).bitcast::<f32x8<S>>());
    let across = (radius * (cos + sin)).copysign((second << 31).bitcast::<f32x8<S>>());
    along.combine(across).to_array()
}

/// ln x for a positive normal x, from the series for atanh on its mantissa.
#[inline(always)]
fn ln<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let bits = x.bitcast::<i32x8<S>>();
    let exponent = (bits - (SQRT_2 / 2.0).to_bits() as i32) >> 23;
    let mantissa = (bits - (exponent << 23)).bitcast::<f32x8<S>>();
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let ln_mantissa = t * series(t * t, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    exponent.to_float::<f32x8<S>>().mul_add(LN_2, ln_mantissa)
}

#[inline(always)]
fn series<S: Simd>(x: f32x8<S>, c: [f32; 5]) -> f32x8<S> {
    x.mul_add(c[4], c[3]).mul_add(x, c[2]).mul_add(x, c[1]).mul_add(x, c[0])
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;

    #[test]
    fn draws_and_their_projections_are_standard_normal() {
        const N: usize = 1 << 20;
        // By the Dvoretzky–Kiefer–Wolfowitz inequality, the six checks fail with chance < 10⁻⁶.
        let tolerance = (8.5 / N as f64).sqrt();
        for level in [Level::baseline(), Level::new()] {
            let mut draws = vec![0.0; 2 * N];
            fill_gaussian(level, &mut draws, &mut mc_core::stream(5, 0));
            for (a, b) in [(1.0, 0.0), (0.0, 1.0), (0.6, -0.8)] {
                let pairs = draws.chunks(16).flat_map(|c| (0..8).map(|k| a * c[k] + b * c[k + 8]));
                let mut sample: Vec<f32> = pairs.collect();
                sample.sort_by(f32::total_cmp);
                for (rank, &x) in sample.iter().enumerate() {
                    let gap = Normal::standard().cdf(x.into()) - (rank as f64 + 0.5) / N as f64;
                    assert!(gap.abs() < tolerance, "{gap} at {x}");
                }
            }
        }
    }
}
