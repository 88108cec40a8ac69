//! Each walk reaches the uniform law.
//!
//! Draws are the ends of independent chains, so the Dvoretzky–Kiefer–Wolfowitz inequality applies.

use mc_core::{Kernel, stream};
use mc_volume::walk::{
    BallWalk, Billiard, CoordinateHitAndRun, HitAndRun, LANES, Point, WalkError,
};
use mc_volume::{Ball, Body, Polytope, Prepared};
use nalgebra::DVector;
use rayon::prelude::*;

const CHAINS: u64 = 20_000;

/// Functions of a point that are uniform on [0, 1] if the point is uniform in the body.
type Pivots = fn(&DVector<f64>) -> [f64; 2];

/// Each of its two checks raises a false alarm once in 10⁶.
#[track_caller]
fn assert_uniform(body: &Prepared, pivots: Pivots, draws: Vec<Vec<f64>>) {
    let n = draws.len() as f64;
    for k in 0..2 {
        let mut sample: Vec<f64> =
            draws.iter().map(|y| pivots(&body.to_ambient(y).unwrap())[k]).collect();
        sample.sort_by(f64::total_cmp);
        let gaps = sample.iter().enumerate().map(|(rank, u)| (u - (rank as f64 + 0.5) / n).abs());
        let gap = gaps.fold(0.0, f64::max);
        assert!(gap < (2e6_f64.ln() / (2.0 * n)).sqrt(), "pivot {k} is off by {gap}");
    }
}

fn ends(body: &Prepared, walk: impl Kernel<State = Point> + Sync, steps: u64) -> Vec<Vec<f64>> {
    let end = |chain| {
        let mut point = Point::origin(body);
        walk.advance(&mut point, steps, &mut stream(0, chain));
        assert!(body.contains(point.position()));
        point.position().to_vec()
    };
    (0..CHAINS).into_par_iter().map(end).collect()
}

fn simplex() -> (Prepared, Pivots) {
    (Prepared::new(&Polytope::simplex(4).unwrap().into(), &()).unwrap(), |x| {
        [(1.0 - x[0]).powi(4), x.sum().powi(4)]
    })
}

/// The product of a disc and the triangle |x| ≤ y ≤ 1, known only by membership.
fn curved() -> (Prepared, Pivots) {
    let [inner, outer] =
        [0.2, 2.0].map(|radius| Ball::new(nalgebra::dvector![0.0, 0.6], radius).unwrap());
    let triangle =
        Body::from_membership(|p| p[0].abs() <= p[1] && p[1] <= 1.0, inner, outer).unwrap();
    let body = Body::from(Ball::centred(2, 1.0).unwrap()).product(&triangle).unwrap();
    (Prepared::new(&body, &()).unwrap(), |x| [x[0] * x[0] + x[1] * x[1], x[3] * x[3]])
}

#[test]
fn the_ball_walk_is_uniform() {
    for (body, pivots) in [simplex(), curved()] {
        assert_uniform(&body, pivots, ends(&body, BallWalk::new(&body, 1.5).unwrap(), 600));
    }
}

#[test]
fn hit_and_run_is_uniform() {
    for (body, pivots) in [simplex(), curved()] {
        assert_uniform(&body, pivots, ends(&body, HitAndRun::new(&body), 200));
    }
}

#[test]
fn coordinate_hit_and_run_is_uniform() {
    for (body, pivots) in [simplex(), curved()] {
        assert_uniform(&body, pivots, ends(&body, CoordinateHitAndRun::new(&body), 200));
    }
}

#[test]
fn the_billiard_walk_is_uniform() {
    let (body, pivots) = simplex();
    let walk = Billiard::new(&body).unwrap();
    let ends = |batch| {
        let (mut state, mut rng) = (walk.start(), stream(0, batch));
        for _ in 0..20 {
            assert_eq!(walk.step(&mut state, &mut rng).trapped, [false; LANES]);
        }
        state.positions().collect::<Vec<_>>()
    };
    assert_uniform(&body, pivots, (0..CHAINS).into_par_iter().flat_map(ends).collect());
}

#[test]
fn walks_refuse_what_they_cannot_do() {
    let (body, _) = curved();
    assert_eq!(Billiard::new(&body).err(), Some(WalkError::NoFacets));
    assert_eq!(BallWalk::new(&body, 0.0).err(), Some(WalkError::Radius(0.0)));
    assert_eq!(Point::new(&body, &[99.0; 4]).err(), Some(WalkError::Outside));
    assert_eq!(Point::new(&body, &[0.0; 3]).err(), Some(WalkError::Outside));
}
