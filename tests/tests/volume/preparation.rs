//! Preparation of larger bodies: scale, position, hidden equalities, useless rows and rounding.

use mc_core::{Kernel, Moments, stream};
use mc_volume::PrepareError::{Empty, Precision, Unbounded};
use mc_volume::Relation::{AtLeast, AtMost, Equal};
use mc_volume::walk::Billiard;
use mc_volume::{Polytope, Prepared};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rapidmix_tests::{Known, assert_volume};

use crate::refusal;

fn shape(kind: usize, d: usize) -> Known {
    [Known::cube, Known::simplex, Known::zigzag, |d| Known::cube(d).pyramid()][kind](d)
}

/// A dense integer matrix of determinant 1.
fn unimodular(n: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = stream(seed, 1);
    let mut triangle = || {
        DMatrix::from_fn(n, n, |i, j| {
            if i > j { rng.random_range(-2..=2).into() } else { f64::from(i == j) }
        })
    };
    triangle() * triangle().transpose()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn volume_follows_any_affine_map(
        (kind, d, seed) in (0..4_usize, 2..9_usize, any::<u64>()),
        (skew, distance, spread) in (0..10, 0..9, 0..100_i32),
    ) {
        let units = |j: usize| 10_f64.powi(stream(seed, j as u64).random_range(-spread..=spread));
        let mut known = shape(kind, d).skewed(10_f64.powi(skew), seed).shifted(10_f64.powi(distance)).stretched(units);
        for i in 0..known.b.len() {
            known.a.row_mut(i).scale_mut(units(100 + i));
            known.b[i] *= units(100 + i);
        }
        assert_volume(known.body(), known.dimension(), known.ln_volume);
    }

    #[test]
    fn hidden_equalities_survive_a_change_of_variables(
        (kind, d, flat, seed) in (0..4_usize, 2..7_usize, 1..8_usize, any::<u64>()),
        gap in prop::sample::select(vec![-1e-3, -1e-13, 0.0, 0.0, 1e-13, 1e-8, 1e-3]),
    ) {
        // The simplex x ≥ 0, Σx ≤ gap is empty, a point or thin.
        let (known, mut corner) = (shape(kind, d), Known::simplex(flat));
        corner.b *= gap;
        let (d, n) = (known.dimension(), known.dimension() + flat);
        let map = unimodular(n, seed);
        let body = known.polytope().product(&corner.polytope())?.affine_image(&map, &DVector::repeat(n, 3.0))?;
        if f64::abs(gap) == 1e-13 && map.singular_values().min() < 1e-4 {
            // The map thins the body to the limit of extended precision, which may be said.
            prop_assume!(refusal(body.clone()) != Some(Precision));
        }
        if gap < 0.0 {
            prop_assert_eq!(refusal(body), Some(Empty));
        } else if gap > 0.0 {
            assert_volume(body, n, known.ln_volume + corner.ln_volume + flat as f64 * f64::ln(gap));
        } else {
            let ln_stretch = map.columns(0, d).qr().r().diagonal().map(|r| r.abs().ln()).sum();
            assert_volume(body, d, known.ln_volume + ln_stretch);
        }
    }

    #[test]
    fn a_lost_facet_leaves_a_ray((kind, d, seed) in (0..2_usize, 2..12_usize, any::<u64>()), skew in 0..7) {
        let Known { a, b, .. } = shape(kind, d).skewed(10_f64.powi(skew), seed).shifted(10.0);
        let lost = seed as usize % b.len();
        prop_assert_eq!(refusal(Polytope::new(&a.remove_row(lost), &b.remove_row(lost))?), Some(Unbounded));
    }
}

#[test]
fn birkhoff_polytopes_are_measured_in_their_hull() {
    for n in [3, 4, 6] {
        let ln_volume = Known::birkhoff(n).ln_volume + (n - 1) as f64 * (n as f64).ln();
        assert_volume(Polytope::birkhoff(n).unwrap(), (n - 1).pow(2), ln_volume);
    }
}

#[test]
fn dependent_equalities_in_floats_keep_their_rank() {
    for n in [4, 9, 16] {
        let birkhoff = Polytope::birkhoff(n).unwrap();
        let turn = Known::cube(n * n).rotated(5).a.rows(0, n * n).into_owned();
        let ((a, b), (a_eq, b_eq)) = (birkhoff.inequalities(), birkhoff.equalities());
        let (a, a_eq) = (a * &turn, a_eq * &turn);
        let declared = Polytope::new(&a, &b).unwrap().with_equalities(&a_eq, &b_eq).unwrap();
        let [above, below] =
            [1.0, -0.7].map(|k| Polytope::new(&(&a_eq * k), &(&b_eq * k)).unwrap());
        let hidden = Polytope::new(&a, &b)
            .unwrap()
            .intersection(&above)
            .unwrap()
            .intersection(&below)
            .unwrap();
        for body in [declared, hidden] {
            let prepared = Prepared::new(&body.into(), &()).unwrap();
            assert_eq!(prepared.dimension(), (n - 1).pow(2));
            assert!(prepared.has_approximate_equalities());
        }
    }
}

#[test]
fn a_far_and_badly_skewed_body_in_many_dimensions() {
    let known = Known::zigzag(40).skewed(1e10, 1).shifted(1e9);
    assert_volume(known.body(), 40, known.ln_volume);
}

#[test]
fn long_dense_eliminations_keep_their_digits() {
    let Known { a, b, .. } = Known::cube(250).rotated(1).shifted(1e10);
    let near = Prepared::new(&Known::cube(250).body(), &()).unwrap();
    let far = Prepared::new(&Polytope::new(&a, &b).unwrap().into(), &()).unwrap();
    assert!((near.ln_jacobian() - far.ln_jacobian()).abs() < 0.05 * 250.0);

    // The same rows as 200 equalities, and as 200 more that are sums of those.
    let sums = Known::cube(200).rotated(2).a.rows(0, 200) * a.rows(0, 200);
    let mut slice = Polytope::cube(250).unwrap();
    for rows in [a.rows(0, 200).into_owned(), sums] {
        slice = slice.with_equalities(&rows, &DVector::zeros(200)).unwrap();
    }
    assert_eq!(Prepared::new(&slice.into(), &()).unwrap().dimension(), 50);
}

#[test]
fn a_sparse_model_with_thousands_of_variables() {
    // Each of 30 pathways is a chain of 100 equal fluxes. Every third is blocked by a pair of bounds
    // far apart in it, and the others have widths from 1e-8 to 1e3.
    let (pathways, length) = (30, 100);
    let mut model = Polytope::whole_space(pathways * length).unwrap();
    let mut ln_volume = 0.0;
    for pathway in 0..pathways {
        let first = pathway * length;
        for j in first..first + length {
            model.constrain([(j, 1.0)], AtMost, 1e4).unwrap();
            model.constrain([(j, 1.0)], AtLeast, if j == first { 0.0 } else { -1e4 }).unwrap();
            if j > first {
                model.constrain([(j, 1.0), (j - 1, -1.0)], Equal, 0.0).unwrap();
            }
        }
        let width = if pathway % 3 == 0 { 0.0 } else { 10_f64.powi(pathway as i32 % 12 - 8) };
        model.constrain([(first + length - 1, 1.0)], AtMost, width).unwrap();
        ln_volume += if width > 0.0 { (10.0 * width).ln() } else { 0.0 };
    }
    assert_eq!(Prepared::new(&model.clone().into(), &()).unwrap().inequalities(), 40);
    assert_volume(model, 20, ln_volume);
}

#[test]
fn distant_rows_are_dropped_and_near_ones_kept() {
    let mut rng = stream(1, 0);
    let mut body = Polytope::cube(10).unwrap();
    for _ in 0..3000 {
        let normal: Vec<f64> = (0..10).map(|_| rng.random_range(0.0..1.0)).collect();
        body.constrain(normal.into_iter().enumerate(), AtMost, 100.0).unwrap();
    }
    body.constrain((0..10).map(|j| (j, 1.0)), AtMost, 9.99).unwrap();
    assert_eq!(Prepared::new(&body.clone().into(), &()).unwrap().inequalities(), 21);
    assert_volume(body, 10, Known::cube(10).ln_volume);
}

#[test]
fn bodies_with_very_many_facets() {
    for known in
        [Known::polygon(20_000).skewed(1e3, 1), Known::polygon(3000).times(Known::simplex(8))]
    {
        assert_volume(known.body(), known.dimension(), known.ln_volume);
    }
}

#[test]
fn rounding_finds_the_centroid_and_the_scale() {
    // Sampling error is a few hundredths, far inside these bounds on the quality of the fit.
    let lopsided = Known::cross(8).times(Known::simplex(6)).pyramid();
    for known in
        [Known::cube(20), Known::simplex(20), Known::birkhoff(5), Known::zigzag(20), lopsided]
    {
        let prepared = Prepared::new(&known.clone().skewed(1e4, 2).body(), &()).unwrap();
        let (walk, mut rng) = (Billiard::new(&prepared).unwrap(), stream(2, 0));
        let mut state = walk.start();
        let mut axes = vec![Moments::default(); known.dimension()];
        for _ in 0..2000 {
            walk.step(&mut state, &mut rng);
            state
                .positions()
                .for_each(|y| axes.iter_mut().zip(y).for_each(|(axis, y)| axis.push(y)));
        }
        for axis in axes {
            assert!(
                axis.mean().abs() < 0.3 && (0.5..2.0).contains(&axis.variance()),
                "{}: {axis:?}",
                known.name
            );
        }
    }
}

#[test]
fn dependent_equalities_in_floats_leave_the_dimension_that_integers_do() {
    // As in a metabolic network: small whole numbers, and one column of decimals.
    let mut rng = stream(1, 0);
    for _ in 0..500 {
        let mut rows = DMatrix::from_fn(8, 8, |_, j| match j {
            0 => f64::from(rng.random_range(-10_000..10_000)),
            _ => [0.0, 0.0, 0.0, 1e3, -1e3, 2e3][rng.random_range(0..6)],
        });
        for last in [6, 7] {
            let [a, b, c] = [0; 3].map(|_| rows.row(rng.random_range(0..6)).into_owned());
            rows.set_row(last, &(a - b + c));
        }
        let dimension = |rows: &DMatrix<f64>| {
            let slice =
                Polytope::cube(8).unwrap().with_equalities(rows, &DVector::zeros(8)).unwrap();
            Prepared::new(&slice.into(), &()).unwrap().dimension()
        };
        assert_eq!(dimension(&(&rows / 1e3)), dimension(&rows), "{rows}");
    }
}
