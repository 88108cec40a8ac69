//! Hulls and zonotopes, by their facets and by ray shooting.

use std::f64::consts::LN_2;

use mc_core::Run;
use mc_volume::sample::{Sampler, Target, Walk};
use mc_volume::{Body, Polytope, VolumeMethod};
use nalgebra::{DMatrix, DVector, dmatrix};
use rand::RngExt;
use rapidmix_tests::{assert_volume, cross_vertices, random_zonotope};

use statrs::function::factorial::ln_factorial;

#[test]
fn hulls_with_few_facets_become_polytopes() {
    // The corners of a cube with its centre, some repeats, and the middles of edges.
    let cube = DMatrix::from_fn(80, 6, |i, j| {
        if i >= 72 && (j == 0 || i == 79) { 0.5 } else { (i >> j & 1) as f64 }
    });
    let body = Body::convex_hull(&cube).unwrap();
    assert_eq!(body.polytope().inequalities().0.nrows(), 12);
    assert_eq!(assert_volume(body, 6, 0.0).setting.method, VolumeMethod::Annealing);
    assert_volume(Body::convex_hull(&DMatrix::identity(4, 4)).unwrap(), 3, (1.0_f64 / 3.0).ln());
    assert_volume(
        Body::convex_hull(&dmatrix![0.1, 0.2; 0.4, 0.6; 0.25, 0.4]).unwrap(),
        1,
        0.5_f64.ln(),
    );
    assert_volume(Body::convex_hull(&dmatrix![1.0, 2.0; 1.0, 2.0]).unwrap(), 0, 0.0);
}

#[test]
fn inner_points_cost_a_hull_nothing() {
    let mut rng = mc_core::stream(0, 0);
    let mut cloud = DMatrix::from_fn(50_000, 4, |_, _| rng.random_range(-1.0..1.0));
    for (corner, j) in (0..16).flat_map(|corner| (0..4).map(move |j| (corner, j))) {
        cloud[(3000 * corner + 7, j)] = [-1.0, 1.0][corner >> j & 1];
    }
    let body = Body::convex_hull(&cloud).unwrap();
    assert_eq!(body.polytope().constraints(), [8, 0]);
    assert_volume(body, 4, 4.0 * LN_2);
}

#[test]
fn a_cloud_has_the_area_that_its_outline_gives() {
    // With more sides than are listed, only the points that may be corners are kept.
    for sides in [7, 400, 3000] {
        let mut rng = mc_core::stream(1, 0);
        let turn = std::f64::consts::TAU / sides as f64;
        let radii: Vec<f64> = (0..4 * sides)
            .map(|i| if i % 4 == 2 { 1.0 } else { rng.random_range(0.0..1.0) })
            .collect();
        let points = DMatrix::from_fn(4 * sides, 2, |i, j| {
            let (sin, cos) = ((i / 4) as f64 * turn).sin_cos();
            radii[i] * [5.0 * cos, sin][j]
        });
        let area = 2.5 * sides as f64 * turn.sin();
        assert_volume(Body::convex_hull(&points).unwrap(), 2, area.ln());
    }
}

#[test]
fn a_round_hull_is_measured_with_or_without_a_spike() {
    // Two cones on a polygon. Rays from its middle seldom meet the tip of a long one.
    const SIDES: usize = 1300;

    let turn = std::f64::consts::TAU / SIDES as f64;
    for heights in [[0.03, -0.03], [9.0, -0.03]] {
        let points = DMatrix::from_fn(SIDES + 2, 3, |i, j| match i.checked_sub(SIDES) {
            Some(tip) => [0.0, 0.0, heights[tip]][j],
            None => [(i as f64 * turn).cos(), (i as f64 * turn).sin(), 0.0][j],
        });
        let volume = SIDES as f64 * turn.sin() / 2.0 * (heights[0] - heights[1]) / 3.0;
        let found = assert_volume(Body::convex_hull(&points).unwrap(), 3, volume.ln());
        assert_eq!(found.setting.method, VolumeMethod::RayShooting);
    }
}

#[test]
fn hulls_with_many_facets_are_shot_through() {
    let d = 13;
    let ln_cross = d as f64 * LN_2 - ln_factorial(d as u64);
    assert_eq!(
        assert_volume(Body::convex_hull(&cross_vertices(d)).unwrap(), d, ln_cross).setting.method,
        VolumeMethod::RayShooting
    );

    // Points that crowd one vertex mislead the first rounding, and a repeated coordinate makes the hull flat.
    let mut rng = mc_core::stream(0, 0);
    let mut points = cross_vertices(d).resize(2 * d + 200, d + 1, 0.0);
    (2 * d..points.nrows()).for_each(|i| points[(i, 0)] = rng.random_range(0.9..1.0));
    points.set_column(d, &(points.column(1) * 0.75));
    assert_volume(Body::convex_hull(&points).unwrap(), d, ln_cross + 1.25_f64.ln());
}

#[test]
fn zonotopes_have_the_volume_of_their_determinants() {
    for (d, count, method) in [
        (1, 3, VolumeMethod::Formula),
        (2, 30, VolumeMethod::Annealing),
        (5, 5, VolumeMethod::Annealing),
        (4, 9, VolumeMethod::Annealing),
        (7, 16, VolumeMethod::RayShooting),
    ] {
        let (body, ln_volume) = random_zonotope(d, count);
        assert_eq!(assert_volume(body, d, ln_volume).setting.method, method);
    }
    // Parallel generators add, and these span a plane.
    let flat = dmatrix![1.0, 0.0, 1.0; 2.0, 0.0, 2.0; 0.0, 1.0, 0.0; 0.0, 0.0, 0.0];
    assert_volume(
        Body::zonotope(&DVector::repeat(3, 5.0), &flat).unwrap(),
        2,
        (12.0 * 2_f64.sqrt()).ln(),
    );
}

#[test]
fn a_hull_that_is_cut_is_still_a_body() {
    let mut half = Polytope::whole_space(12).unwrap();
    half.constrain([(0, 1.0)], mc_volume::Relation::AtLeast, 0.0).unwrap();
    let body = Body::convex_hull(&cross_vertices(12)).unwrap().intersection(&half.into()).unwrap();
    let mut sampler = Sampler::new(&body, &Target::uniform(), 4, &Run::new(0)).unwrap();
    let first = sampler.until(400.0, &Run::new(0)).unwrap().summaries()[0];
    assert!(
        sampler.walk() == Some(Walk::Slice)
            && (first.mean - 1.0 / 13.0).abs() < 5.5 * first.mcse_mean
    );
}

#[test]
fn bad_generators_are_refused() {
    assert!(
        Body::convex_hull(&dmatrix![0.0, f64::NAN]).is_err()
            && Body::convex_hull(&DMatrix::zeros(3, 0)).is_err()
    );
    assert!(Body::zonotope(&DVector::zeros(2), &DMatrix::zeros(1, 3)).is_err());
}
