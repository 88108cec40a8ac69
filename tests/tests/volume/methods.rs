//! Rejection and nested balls, and the reference values of the theory.

use std::f64::consts::{LN_2, PI};
use std::time::Duration;

use approx::assert_relative_eq;
use mc_core::outcome::Cause;
use mc_core::{Accuracy, Deadline, Guarantee, Run};
use mc_volume::estimator::Unconverged;
use mc_volume::{Ball, Body, PrepareError, VolumeError, VolumeMethod, ln_unit_ball_volume, volume};
use rapidmix_tests::{Known, Score};
use statrs::distribution::{Binomial, DiscreteCDF};
use statrs::function::gamma::ln_gamma;

/// Fails a true coverage of 95% once in 10⁴.
#[track_caller]
fn assert_coverage(body: &Body, ln_volume: f64, method: VolumeMethod, seeds: u64) {
    let score =
        Score::measure(|| body.clone(), ln_volume, method, Accuracy::default(), seeds).unwrap();
    assert!(Binomial::new(0.95, seeds).unwrap().cdf(score.covered) > 1e-4, "{score:?}");
}

fn shortfall(body: &Body, method: VolumeMethod, error: f64) -> Unconverged {
    match volume(body, method, Accuracy::new(error, 0.95).unwrap(), &Run::new(0)) {
        Err(VolumeError::Unconverged { cause, partial, .. }) => Unconverged { cause, partial },
        other => panic!("{other:?}"),
    }
}

#[test]
fn balls_match_the_reference_table() {
    for (d, ball, share_of_cube) in
        [(2, PI, PI / 4.0), (10, 2.550164040, 0.002490394570), (20, 0.02580689139, 2.461136950e-8)]
    {
        let ln_ball = ln_unit_ball_volume(d);
        assert_relative_eq!(ln_ball.exp(), ball, max_relative = 1e-8);
        assert_relative_eq!((ln_ball - d as f64 * LN_2).exp(), share_of_cube, max_relative = 1e-8);
    }
}

#[test]
fn rejection_finds_pi() {
    let disc = Ball::centred(2, 1.0).unwrap().into();
    let accuracy = Accuracy::new(0.002, 1.0 - 1e-6).unwrap();
    let pi = volume(&disc, VolumeMethod::Rejection, accuracy, &Run::new(0)).unwrap().estimate;
    assert!(pi.covers(PI.ln()) && pi.relative_error() <= 0.002, "{pi:?}");
    assert_eq!(pi.guarantee, Guarantee::Proved);
}

#[test]
fn rejection_covers_whether_hits_are_certain_or_scarce() {
    for known in [Known::cube(1), Known::cube(3), Known::simplex(4).skewed(1e5, 1)] {
        assert_coverage(&known.body(), known.ln_volume, VolumeMethod::Rejection, 1000);
    }
}

#[test]
fn rejection_reports_that_hits_are_too_rare() {
    let ball = |d| Body::from(Ball::centred(d, 1.0).unwrap());
    let rare = shortfall(&ball(25), VolumeMethod::Rejection, 0.1);
    assert!(rare.to_string().contains("too rare for rejection: 0 in") && rare.partial.is_none());
    assert!(shortfall(&ball(100), VolumeMethod::Rejection, 0.1).to_string().contains("too rare"));
}

#[test]
fn nested_balls_cover_a_body_given_as_a_closure() {
    for d in [2, 5, 10] {
        let in_l3_ball = |x: &[f64]| x.iter().map(|x| x.abs().powi(3)).sum::<f64>() <= 1.0;
        let [inner, outer] =
            [1.0, (d as f64).sqrt()].map(|radius| Ball::centred(d, radius).unwrap());
        let body = Body::from_membership(in_l3_ball, inner, outer).unwrap();
        let ln_volume = d as f64 * (LN_2 + ln_gamma(4.0 / 3.0)) - ln_gamma(1.0 + d as f64 / 3.0);
        assert_coverage(&body, ln_volume, VolumeMethod::Auto, 200);
    }
}

#[test]
fn nested_balls_cover_polytopes() {
    for known in [Known::cube(1), Known::simplex(6).skewed(1e4, 1)] {
        assert_coverage(&known.body(), known.ln_volume, VolumeMethod::NestedBalls, 200);
    }
}

#[test]
fn a_hopeless_request_ends_at_once_with_what_is_known() {
    for method in [VolumeMethod::Annealing, VolumeMethod::NestedBalls] {
        let hopeless = shortfall(&Known::simplex(8).body(), method, 1e-12);
        assert!(hopeless.cause.cause == Cause::OutOfReach && hopeless.partial.is_some());
    }
    assert_eq!(
        shortfall(&Known::cube(2).body(), VolumeMethod::Rejection, 1e-12).cause.cause,
        Cause::OutOfReach
    );
}

#[test]
fn a_deadline_that_has_passed_stops_the_preparation() {
    let deadline = Deadline::after(Duration::ZERO);
    let run = Run::new(0).observed_by(&deadline);
    let outcome = volume(&Known::cube(5).body(), VolumeMethod::Auto, Accuracy::default(), &run);
    assert!(matches!(outcome, Err(VolumeError::Prepare(PrepareError::Cancelled(_)))));
}
