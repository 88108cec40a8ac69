//! Z(β*) from independent rays, with no chain.
//!
//! Let g(ξ) = maxᵢ nᵢ · ξ be the gauge of a Gaussian vector ξ. With one more Gaussian ξ₀, the point
//! ξ/(κξ₀) has the density of Z(β), and it lies in the body exactly when |ξ₀| ≥ g/κ, by
//! symmetry. So
//!
//! ```text
//! Z(β) = E[erfc(g / κ√2)] · π^((d+1)/2) / (κᵈ Γ((d+1)/2)).
//! ```
//!
//! The terms vary more as β falls. In few dimensions they stay tame all the way down, and then
//! Z(0) = vol(ball) · E[(|ξ|/g)ᵈ] is the whole answer.

use std::f64::consts::{PI, SQRT_2};

use faer::{Mat, MatRef};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use mc_core::{Moments, Stream, Uncertainty, Work};
use statrs::function::erf::erfc;
use statrs::function::gamma::ln_gamma;

use crate::algebra::dense::{columns, dot, multiply};
use crate::algebra::gaussian::fill_gaussian;
use crate::ln_unit_ball_volume;

/// Lines through the origin that share one matrix product. Each gives two rays.
const BUNDLE: usize = 32;
const PILOT_BUNDLES: u64 = 8;
/// The largest variance of a line's weight, relative to its squared mean. Near here, rays and
/// chains buy accuracy at the same price.
const RELATIVE_VARIANCE: f64 = 0.7;

/// Where the annealing path ends.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) enum Anchor {
    /// At β = 0. Distances are divided by `radius`, to keep their powers in range.
    Body { radius: f64 },
    /// On the sphere with this κ.
    Sphere { kappa: f64 },
}

/// A Gaussian vector ξ: its length, and the gauges of ξ and −ξ.
#[derive(Clone, Copy)]
struct Line {
    length: f64,
    gauges: [f64; 2],
}

impl Anchor {
    /// The least β at which the weights of some trial lines are tame.
    pub(super) fn choose(rows: &Mat<f32>, rng: &mut Stream) -> Self {
        let d = rows.ncols() - 1;
        let mut lines = Vec::new();
        shoot(rows, PILOT_BUNDLES, rng, |line| lines.push(line));
        let is_tame = |anchor: Self| {
            let weights: Moments = lines.iter().map(|line| anchor.weight(d, line)).collect();
            weights.variance() < RELATIVE_VARIANCE * weights.mean().powi(2)
        };
        let radius = lines.iter().map(|line| line.length / line.gauges[0]).fold(0.0, f64::max);
        if is_tame(Self::Body { radius }) {
            return Self::Body { radius };
        }
        let largest =
            lines.iter().map(|line| line.gauges[0].max(line.gauges[1])).fold(0.0, f64::max);
        let mut wild = largest / 100.0;
        let mut tame = largest;
        for _ in 0..6 {
            let kappa = (wild * tame).sqrt();
            *(if is_tame(Self::Sphere { kappa }) { &mut tame } else { &mut wild }) = kappa;
        }
        Self::Sphere { kappa: tame }
    }

    pub(super) fn beta(&self, d: usize) -> f64 {
        match self {
            Self::Body { .. } => 0.0,
            Self::Sphere { kappa } => (d + 1) as f64 * kappa * kappa,
        }
    }

    /// Unbounded weights need more lines before their variance can be trusted.
    pub(super) fn first_bundles(&self) -> f64 {
        match self {
            Self::Body { .. } => 256.0,
            Self::Sphere { .. } => 16.0,
        }
    }

    pub(super) fn bundles_in(weights: &Moments) -> f64 {
        weights.count() as f64 / BUNDLE as f64
    }

    /// The forecast is fitted to timings.
    pub(super) fn bundle_work(rows: &Mat<f32>) -> Work {
        let ray = rows.nrows() * (rows.ncols() + 2) / 6 + 3 * rows.ncols() + 150;
        Work::entries((BUNDLE * ray) as f64)
    }

    pub(super) fn sample(&self, rows: &Mat<f32>, bundles: u64, rng: &mut Stream) -> Moments {
        let mut weights = Moments::default();
        shoot(rows, bundles, rng, |line| weights.push(self.weight(rows.ncols() - 1, &line)));
        weights
    }

    /// ln Z(β*), or `None` without samples.
    pub(super) fn ln_integral(&self, d: usize, weights: &Moments) -> Option<(f64, Uncertainty)> {
        let half = (d + 1) as f64 / 2.0;
        let ln_factor = match self {
            Self::Body { radius } => ln_unit_ball_volume(d) + d as f64 * radius.ln(),
            Self::Sphere { kappa } => half * PI.ln() - ln_gamma(half) - d as f64 * kappa.ln(),
        };
        let mean = weights.mean();
        (mean > 0.0).then(|| (ln_factor + mean.ln(), weights.uncertainty().scaled(mean.recip())))
    }

    fn weight(&self, d: usize, line: &Line) -> f64 {
        let [forward, backward] = line.gauges.map(|gauge| match self {
            Self::Body { radius } => (line.length / (gauge * radius)).powi(d as i32),
            Self::Sphere { kappa } => erfc(gauge / (kappa * SQRT_2)),
        });
        (forward + backward) / 2.0
    }
}

fn shoot(rows: &Mat<f32>, bundles: u64, rng: &mut Stream, mut each: impl FnMut(Line)) {
    let level = Level::new();
    let d = rows.ncols() - 1;
    let mut noise = vec![0.0; d * BUNDLE];
    let mut heights = Mat::zeros(rows.nrows(), BUNDLE);
    for _ in 0..bundles {
        fill_gaussian(level, &mut noise, rng);
        multiply(
            heights.as_mut(),
            rows.subcols(0, d),
            MatRef::from_column_major_slice(&noise, d, BUNDLE),
        );
        for (xi, heights) in noise.chunks(d).zip(columns(&heights)) {
            let gauges = dispatch!(level, simd => extremes(simd, heights)).map(f64::from);
            // The zero vector has no direction.
            if gauges[0] > 0.0 && gauges[1] > 0.0 {
                each(Line { length: f64::from(dot(xi, xi)).sqrt(), gauges });
            }
        }
    }
}

/// The largest of the values and of their negatives. The length must be whole vectors.
#[inline(always)]
fn extremes<S: Simd>(simd: S, values: &[f32]) -> [f32; 2] {
    let mut high = S::f32s::splat(simd, 0.0);
    let mut low = S::f32s::splat(simd, 0.0);
    for chunk in values.chunks_exact(S::f32s::LEN) {
        let chunk = S::f32s::from_slice(simd, chunk);
        (high, low) = (high.max(chunk), low.min(chunk));
    }
    [high.reduce_max(), -low.reduce_min()]
}
