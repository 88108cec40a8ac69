//! Curved bodies, their combinations, and the constructors' errors.

use std::f64::consts::PI;

use mc_core::Guarantee;
use mc_volume::PrepareError::{Empty, NoInteriorPoint, Unbounded};
use mc_volume::Relation::{AtLeast, Equal};
use mc_volume::{Ball, Body, BodyError, Polytope, VolumeMethod, ln_unit_ball_volume};
use nalgebra::{DMatrix, DVector, dmatrix, dvector};
use rapidmix_tests::assert_volume;

use crate::refusal;

fn ball(centre: &[f64], radius: f64) -> Ball {
    Ball::new(DVector::from_column_slice(centre), radius).unwrap()
}

fn meet(a: impl Into<Body>, b: impl Into<Body>) -> Body {
    a.into().intersection(&b.into()).unwrap()
}

/// The square of side 2 around this centre, as a membership test with a small inner ball.
fn square(x: f64) -> Body {
    let contains = move |p: &[f64]| (p[0] - x).abs() <= 1.0 && p[1].abs() <= 1.0;
    Body::from_membership(contains, ball(&[x, 0.5], 0.1), ball(&[x, 0.0], 3.0)).unwrap()
}

#[test]
fn ellipsoids_are_exact() {
    let found = assert_volume(ball(&[1e5; 7], 0.5), 7, ln_unit_ball_volume(7) + 7.0 * 0.5_f64.ln());
    assert_eq!(found.estimate.guarantee, Guarantee::Exact);
    let axes = dmatrix![1e6, 1e6; 0.0, 3e-4];
    assert_volume(Body::ellipsoid(&dvector![5.0, -5.0], &axes).unwrap(), 2, (300.0 * PI).ln());
    let tilted = dmatrix![3.0, 0.0; 4.0, 0.0; 0.0, 2.0];
    assert_volume(Body::ellipsoid(&dvector![1.0, 1.0, 1.0], &tilted).unwrap(), 2, (10.0 * PI).ln());
}

#[test]
fn a_cap_of_a_ball() {
    for height in [1.0, 0.01_f64] {
        let mut half_space = Polytope::whole_space(3).unwrap();
        half_space.constrain([(0, 0.6), (1, 0.8)], AtLeast, 1.0 - height).unwrap();
        let cap = PI * height * height * (3.0 - height) / 3.0;
        let found = assert_volume(meet(half_space, ball(&[0.0; 3], 1.0)), 3, cap.ln());
        assert_eq!(found.setting.method, VolumeMethod::NestedBalls);
    }
}

#[test]
fn a_section_of_a_ball() {
    let mut plane = Polytope::whole_space(3).unwrap();
    plane.constrain([(0, 1.0), (1, 1.0), (2, 1.0)], Equal, 1.0).unwrap();
    assert_volume(meet(plane, ball(&[0.0; 3], 1.0)), 2, (2.0 * PI / 3.0).ln());
}

#[test]
fn the_lens_of_two_balls() {
    let lens = PI * (4.0 + 1.9) * 0.1 * 0.1 / 12.0;
    assert_volume(meet(ball(&[0.0; 3], 1.0), ball(&[1.14, 1.52, 0.0], 1.0)), 3, lens.ln());
}

#[test]
fn a_skewed_cylinder() {
    let cylinder =
        Body::from(Polytope::simplex(2).unwrap()).product(&ball(&[0.0; 2], 1.0).into()).unwrap();
    let map = DMatrix::from_fn(4, 4, |i, j| if i <= j { 100_f64.powi(j as i32) } else { 0.0 });
    let image = cylinder.affine_image(&map, &DVector::repeat(4, 7.0)).unwrap();
    assert_volume(image, 4, (1e12 * PI / 2.0).ln());
}

#[test]
fn membership_tests_meet_even_where_their_inner_balls_do_not() {
    assert_volume(meet(square(0.0), square(1.5)), 2, 0.0);
    assert_eq!(refusal(meet(square(0.0), square(2.5))), Some(NoInteriorPoint));
}

#[test]
fn a_needle_known_only_by_membership() {
    let contains = |p: &[f64]| {
        (p[0] - p[1]).abs() <= 1e-3 && (p[1] - p[2]).abs() <= 1e-3 && p[2].abs() <= 10.0
    };
    let needle = Body::from_membership(contains, ball(&[9.0; 3], 1e-4), ball(&[0.0; 3], 1e6));
    assert_volume(needle.unwrap(), 3, 8e-5_f64.ln());
}

#[test]
fn curved_bodies_may_be_empty_or_unbounded() {
    assert_eq!(refusal(meet(ball(&[0.0; 2], 1.0), ball(&[1.5; 2], 1.0))), Some(Empty));
    let line = Polytope::whole_space(1).unwrap().into();
    assert_eq!(refusal(Body::from(ball(&[0.0; 2], 1.0)).product(&line).unwrap()), Some(Unbounded));
}

#[test]
fn constructors_name_what_is_wrong() {
    let cube = Polytope::cube(2).unwrap();
    let origin = dvector![0.0, 0.0];
    assert!(matches!(
        Polytope::new(&dmatrix![f64::NAN], &dvector![1.0]),
        Err(BodyError::NotFinite(_))
    ));
    assert!(matches!(Polytope::new(&dmatrix![1.0], &origin), Err(BodyError::Mismatch { .. })));
    assert_eq!(Polytope::cube(0).err(), Some(BodyError::Variables(0)));
    assert!(matches!(Polytope::birkhoff(usize::MAX), Err(BodyError::Variables(_))));
    assert_eq!(Polytope::cross_polytope(64).err(), Some(BodyError::TooManyFacets(64)));
    assert_eq!(cube.clone().constrain([(2, 1.0)], Equal, 0.0), Err(BodyError::UnknownVariable(2)));
    assert_eq!(
        cube.affine_image(&dmatrix![1.0, 3.0; 7.0, 21.0], &origin).err(),
        Some(BodyError::Singular)
    );
    assert_eq!(Ball::centred(2, -1.0), Err(BodyError::Radius(-1.0)));

    let disc = |inner, outer| {
        let contains = |p: &[f64]| p[0].hypot(p[1]) <= 1.0;
        Body::from_membership(contains, ball(&[0.0; 2], inner), ball(&[0.0; 2], outer)).err()
    };
    assert_eq!(
        [disc(1.0, 1.0), disc(1.1, 2.0), disc(0.5, 0.9)],
        [None, Some(BodyError::InnerBall), Some(BodyError::OuterBall)]
    );
}
