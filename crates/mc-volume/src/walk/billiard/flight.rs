//! One flight of every lane: the time-keeping and the path integrals between sweeps.
//!
//! With p = w′/κ², q = |z|² and ω = κ√d, free motion is w′ = κ²p, p′ = −dw and q′ = −2wp. A move
//! of duration t is written in T = tan(ωt)/ω, in which slacks change linearly up to a common factor
//! cos ωt. The rows are stored without that factor, which changes no ratio.
//!
//! The lanes take turns, so the latency of one lane's search hides behind the next lane's sweep,
//! and their scalar work shares vector instructions.

use std::array::from_fn;
use std::f64::consts::FRAC_PI_4;

use faer::Mat;
use faer::reborrow::ReborrowMut;
use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::sweep::{Candidates, Move, sweep};
use super::table::Table;
use crate::walk::flight::max_reflections;

/// The number of chains in a [`BilliardState`](super::BilliardState).
pub const LANES: usize = 8;
/// The number of moments of the impact speed that a flight records, from the zeroth.
pub(crate) const IMPACT_MOMENTS: usize = 5;

/// Scratch memory for a flight.
#[derive(Clone, Debug)]
pub(super) struct Workspace {
    /// The slack of every row for each lane, then the speed at which it falls for each lane.
    pub(super) rows: Mat<f32>,
    /// The vectors that the facets map to `rows`.
    pub(super) lifted: Mat<f32>,
    pub(super) noise: Vec<f32>,
    products: Mat<f32>,
    /// The reflections off each row. They are not counted if this is empty.
    pub(super) hits: Vec<u32>,
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            rows: Mat::new(),
            lifted: Mat::new(),
            noise: Vec::new(),
            products: Mat::new(),
            hits: Vec::new(),
        }
    }
}

impl Workspace {
    pub(super) fn fit(&mut self, table: &Table) {
        let (rows, lifted) = table.facets().shape();
        if (self.rows.nrows(), self.lifted.nrows()) != (rows, lifted) {
            *self = Self {
                rows: Mat::zeros(rows, 2 * LANES),
                lifted: Mat::zeros(lifted, 2 * LANES),
                noise: vec![0.0; lifted * LANES],
                products: Mat::zeros(rows, if table.has_gram() { 0 } else { LANES }),
                hits: std::mem::take(&mut self.hits),
            };
        }
    }
}

/// The scalars of each lane at the start.
pub(super) struct Launch {
    pub(super) w: [f64; LANES],
    pub(super) p: [f64; LANES],
    pub(super) q: [f64; LANES],
}

/// The report of one step of the billiard walk.
#[derive(Clone, Copy, Debug)]
pub struct Flights {
    /// How long the lanes flew, at speed √d.
    pub duration: f64,
    /// The reflections of all lanes together.
    pub reflections: u64,
    /// The lanes that met a corner too sharp to leave, and stayed where they began.
    pub trapped: [bool; LANES],
    /// ∫ |z|² dt.
    pub(crate) square_norm: [f64; LANES],
    /// Σ h uʲ over the reflections, with u the speed of impact and h = w / |(κ, n)|.
    pub(crate) impacts: [[f64; LANES]; IMPACT_MOMENTS],
    /// z · z′ at the start and at the end, and p² − q at the start. Each has mean zero.
    pub(crate) ends: [[f64; LANES]; 3],
}

#[inline(always)]
pub(super) fn fly<S: Simd>(
    simd: S,
    table: &Table,
    curvature: f64,
    duration: f64,
    launch: &Launch,
    workspace: &mut Workspace,
) -> Flights {
    let (splat, vector) = (|x: f64| f64x8::splat(simd, x), |x| f64x8::simd_from(simd, x));
    let (zero, d) = (splat(0.0), table.dimension() as f64);
    let omega_squared = curvature * d;
    let longest = FRAC_PI_4 / omega_squared.sqrt();
    let (mut w, mut p, mut q) = (vector(launch.w), vector(launch.p), vector(launch.q));
    let (first_drift, first_excess) = (-w * p, p * p - q);
    let (mut left, mut shrink) = (splat(duration), splat(1.0));
    let (mut square_norm, mut impacts) = (zero, [zero; IMPACT_MOMENTS]);

    let (slacks, speeds) = workspace.rows.rb_mut().split_at_col_mut(LANES);
    let (slacks, speeds) = (lanes(slacks), lanes(speeds));
    // The facet that each lane meets next, its slack and its speed.
    let (mut facet, mut slack, mut speed) = ([0; LANES], [0.0; LANES], [0.0; LANES]);
    let mut candidates = [Candidates::none(simd); LANES];
    let mut moves = [[0.0; LANES]; 4];
    let mut products = table.products(facet, &mut workspace.products);
    let (mut flying, mut reflections) = ((1 << LANES) - 1_u64, 0);

    for _ in 0..max_reflections(table.dimension()) {
        for lane in 0..LANES {
            if flying >> lane & 1 == 1 {
                let [step, bend, impulse, recoil] = &moves;
                let change = Move {
                    step: step[lane],
                    bend: bend[lane],
                    impulse: impulse[lane],
                    recoil: recoil[lane],
                };
                candidates[lane] =
                    sweep(simd, table.count(), slacks[lane], speeds[lane], products[lane], change);
            }
        }
        // In a loop of their own, the lanes' long chains of dependent instructions overlap.
        for lane in 0..LANES {
            let next = candidates[lane].first();
            (facet[lane], slack[lane], speed[lane]) =
                (next, slacks[lane][next], speeds[lane][next]);
        }
        flying = left.simd_gt(0.0).to_bitmask();
        if flying == 0 {
            break;
        }
        products = table.products(facet, &mut workspace.products);
        let normal_squared = vector(from_fn(|lane| products[lane][facet[lane]].into())) + curvature;
        let (slack, speed) = (vector(slack.map(f64::from)), vector(speed.map(f64::from)));

        // Move to the facet, or as far as time and the range of the tangent allow.
        let allowed = left.min(longest);
        let limit = allowed * tan_over_angle(allowed * allowed * omega_squared);
        let hit = (speed * limit).simd_gt(slack);
        let step = hit.select(slack / speed, limit);
        let tan_squared = step * step * omega_squared;
        let cos_squared = splat(1.0) / (tan_squared + 1.0);
        let (cos, defect) = (cos_squared.sqrt(), atan_defect(tan_squared));
        let elapsed = hit.select(step - step * tan_squared * defect, allowed);
        left = (left - elapsed).max(0.0);

        let (drift, energy) = (-w * p, splat(d) - p * p * curvature);
        let swing = drift * cos_squared + energy * step * (cos_squared - defect) * 0.5;
        square_norm += q * (elapsed + cos_squared * step) * 0.5 + swing * step * step;
        q = cos_squared * (q + step * (drift * 2.0 + step * energy));
        (w, p) = (cos * (w + step * p * curvature), cos * (p - step * w * d));
        shrink *= cos;

        // Reflect.
        let bend = step * omega_squared;
        let impact = speed + bend * slack;
        let per_normal = hit.select(splat(1.0) / normal_squared, zero);
        let impulse = impact * per_normal * 2.0;
        p += impulse * shrink;
        let (mut term, u) = (w * per_normal.sqrt(), impact * shrink * per_normal.sqrt());
        for moment in &mut impacts {
            *moment += term;
            term *= u;
        }
        reflections += u64::from(hit.to_bitmask().count_ones());
        if !workspace.hits.is_empty() {
            for (lane, &facet) in facet.iter().enumerate() {
                workspace.hits[facet] += (hit.to_bitmask() >> lane & 1) as u32;
            }
        }
        moves = [step, bend, impulse, impulse * curvature]
            .map(|part| from_fn(|lane| part[lane] as f32));
    }

    // A trapped lane counts as having rested at its start.
    let trapped: [bool; LANES] = from_fn(|lane| flying >> lane & 1 == 1);
    let or_rest = |value: f64x8<S>, rest: [f64; LANES]| -> [f64; LANES] {
        from_fn(|lane| if trapped[lane] { rest[lane] } else { value[lane] })
    };
    Flights {
        duration,
        reflections,
        trapped,
        square_norm: or_rest(square_norm, launch.q.map(|q| q * duration)),
        impacts: impacts.map(|moment| or_rest(moment, [0.0; LANES])),
        ends: [first_drift, -w * p, first_excess].map(|end| or_rest(end, [0.0; LANES])),
    }
}

/// The columns of a matrix as slices.
#[inline(always)]
fn lanes(matrix: faer::MatMut<'_, f32>) -> [&mut [f32]; LANES] {
    let mut columns = matrix.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
    from_fn(|_| columns.next().map(|column| column.as_slice_mut()).unwrap_or_default())
}

/// tan(a)/a from x = a², for a ≤ π/4, to within 2·10⁻⁸: Lambert's continued fraction.
#[inline(always)]
fn tan_over_angle<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    (x - 105.0).mul_add(x, 945.0) / x.mul_add(15.0, -420.0).mul_add(x, 945.0)
}

/// (t − atan t)/t³ from x = t², for t ≤ 1, to within 2·10⁻⁸: the Chebyshev interpolant.
#[inline(always)]
fn atan_defect<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    const C: [f64; 9] = [
        0.333_333_317_330_634_5,
        -0.199_997_393_298_31,
        0.142_785_687_481_280_6,
        -0.110_337_641_147_061_2,
        0.086_568_804_279_147_8,
        -0.062_501_694_402_112_6,
        0.035_871_538_930_649_2,
        -0.013_507_771_396_500_6,
        0.002_386_997_309_319_1,
    ];
    let mut sum = x.mul_add(C[8], C[7]);
    for &coefficient in C[..7].iter().rev() {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_approximations_are_as_good_as_stated() {
        for t in (1..=1000).map(|i| f64::from(i) / 1000.0) {
            let angle = t.atan();
            let (tan, defect) = dispatch!(Level::new(), simd => {
                let tan = tan_over_angle(f64x8::splat(simd, angle * angle));
                (tan[0], atan_defect(f64x8::splat(simd, t * t))[0])
            });
            assert!((tan - t / angle).abs() < 2e-8, "{t}");
            assert!((defect - (t - angle) / t.powi(3)).abs() < 2e-8, "{t}");
        }
    }
}
