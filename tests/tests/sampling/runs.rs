//! Runs of the sampler. A mean may miss by 5.5 standard errors, which happens once in 10⁷ comparisons.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mc_core::diagnostics::MAX_RHAT;
use mc_core::outcome::{Cause, Phase};
use mc_core::{Accuracy, Deadline, Observer, Run};
use mc_volume::sample::{SampleError, Sampler, Samples, Target, TargetError, Walk};
use mc_volume::{Ball, Body, Polytope, PrepareError, Presolved, Relation, VolumeMethod, volume};
use nalgebra::{DMatrix, DVector, dmatrix, dvector};
use rapidmix_tests::{Known, on_threads, orthant};

fn sample(body: &Body, target: &Target) -> Result<Samples, SampleError> {
    Sampler::new(body, target, 4, &Run::new(0))?.until(1000.0, &Run::new(0))
}

#[track_caller]
fn shortfall(outcome: Result<Samples, SampleError>) -> (Phase, Cause) {
    match outcome {
        Err(SampleError::Unconverged { cause, .. }) => (cause.phase, cause.cause),
        other => panic!("{:?}", other.map(|samples| samples.convergence())),
    }
}

#[track_caller]
fn assert_moments(samples: &Samples, variable: usize, mean: f64, sd: f64) {
    let found = samples.summaries()[variable];
    assert!(
        (found.mean - mean).abs() <= 5.5 * found.mcse_mean
            && (found.sd - sd).abs() <= 5.5 * found.mcse_sd,
        "{mean}, {sd}: {found:?}"
    );
}

#[test]
fn a_run_meets_its_request_with_every_draw_inside() {
    for known in [
        Known::simplex(30).skewed(1e6, 1).shifted(1e3),
        Known::cross(8),
        Known::polygon(3000),
        Known::birkhoff(5),
    ] {
        let samples = Sampler::new(&known.body(), &Target::uniform(), 3, &Run::new(0))
            .unwrap()
            .until(5000.0, &Run::new(0))
            .unwrap();
        let worst = samples.convergence().unwrap();
        assert!(
            worst.ess_bulk.min(worst.ess_tail) >= 5000.0 && worst.rhat <= MAX_RHAT,
            "{}",
            known.name
        );
        let draws: Vec<Vec<f64>> = (0..3).flat_map(|chain| samples.chain(chain)).collect();
        assert!(
            draws.len() == 3 * samples.length()
                && draws
                    .iter()
                    .all(|draw| (&known.b - &known.a * DVector::from_column_slice(draw)).min()
                        >= 0.0)
        );
        approx::assert_relative_eq!(
            &samples.variable(1)[..],
            &draws.iter().map(|draw| draw[1]).collect::<Vec<_>>()[..],
            max_relative = 1e-9,
            epsilon = 1e-12
        );
    }
}

#[test]
fn no_draw_of_millions_passes_a_facet() {
    // Without the check in f64, about one coordinate in a million would be outside.
    let samples =
        Sampler::new(&Polytope::simplex(40).unwrap().into(), &Target::uniform(), 4, &Run::new(0))
            .unwrap()
            .draws(60_000, &Run::new(0))
            .unwrap();
    assert!((0..4).flat_map(|chain| samples.chain(chain)).flatten().all(|x| x > 0.0));
}

#[test]
fn widths_from_tiny_to_huge_survive_in_one_body() {
    let width = |j: usize| 10_f64.powi(j as i32 - 8);
    let samples = sample(&Known::cube(12).stretched(width).body(), &Target::uniform()).unwrap();
    (0..12).for_each(|j| assert_moments(&samples, j, 0.0, width(j) / 3_f64.sqrt()));
}

#[test]
fn laws_far_smaller_than_their_body_or_far_outside_it_are_found() {
    let gaussian = |mean, sd| Target::gaussian(vec![mean; 6], vec![sd; 6]).unwrap();
    assert_moments(
        &sample(&Polytope::cube(6).unwrap().into(), &gaussian(0.5, 1e-7)).unwrap(),
        0,
        0.5,
        1e-7,
    );
    // So deep in its tail, a Gaussian is exponential to six digits.
    assert_moments(&sample(&orthant(6), &gaussian(-1000.0, 1.0)).unwrap(), 0, 1e-3, 1e-3);
    assert_moments(
        &sample(&orthant(2), &Target::exponential(vec![1e-6, 1e6]).unwrap()).unwrap(),
        0,
        1e6,
        1e6,
    );
    let far = orthant(2).affine_image(&DMatrix::identity(2, 2), &dvector![1e5, -1e5]).unwrap();
    assert_moments(
        &sample(&far, &Target::exponential(vec![3.0, 1.0]).unwrap()).unwrap(),
        1,
        1.0 - 1e5,
        1.0,
    );
}

#[test]
fn a_gaussian_is_conditioned_on_the_hull() {
    // With covariance [[2, 1], [1, 2]] and mean 0, given x + y = 2: x has mean 1 and variance ½.
    let line = Polytope::whole_space(2)
        .unwrap()
        .with_equalities(&dmatrix![1.0, 1.0], &dvector![2.0])
        .unwrap();
    let target =
        Target::correlated_gaussian(&dvector![0.0, 0.0], &dmatrix![2.0, 1.0; 1.0, 2.0]).unwrap();
    assert_moments(&sample(&line.into(), &target).unwrap(), 0, 1.0, 0.5_f64.sqrt());
}

#[test]
fn the_warm_up_rounds_a_law_that_is_a_thin_ridge() {
    let ridge = Target::from_log_density(|x| {
        -50.0 * x[0] * x[0]
            - 1e6 * x.windows(2).map(|pair| (pair[0] - pair[1]).powi(2)).sum::<f64>()
    });
    let samples = sample(&Polytope::cube(8).unwrap().into(), &ridge).unwrap();
    assert_moments(&samples, 0, 0.0, 0.1);
    assert!(samples.length() < 2000);
}

#[test]
fn a_density_that_vanishes_at_the_centre_is_searched_for() {
    let square = Polytope::cube(2).unwrap().into();
    let corner =
        Target::from_log_density(|x| if x[0] > 0.9 && x[1] > 0.9 { 0.0 } else { f64::NAN });
    assert_moments(&sample(&square, &corner).unwrap(), 0, 0.95, 0.1 / 12_f64.sqrt());
    let nowhere = Target::from_log_density(|_| f64::NEG_INFINITY);
    assert_eq!(shortfall(sample(&square, &nowhere)), (Phase::WarmUp, Cause::NoStart));
}

#[test]
fn chains_that_cannot_meet_are_unconverged() {
    // Four chains, each stuck on the spike that it met first: none can pass for converged.
    let spikes = Target::from_log_density(|x| {
        -1e16 * x.iter().map(|x| (x * 10.0 - (x * 10.0).round()).powi(2)).sum::<f64>()
    });
    let outcome = sample(&Polytope::cube(2).unwrap().into(), &spikes);
    assert!(matches!(outcome, Err(SampleError::Unconverged { partial: Some(_), .. })));
    assert_eq!(shortfall(outcome), (Phase::Sampling, Cause::Disagreement));
}

#[test]
fn one_seed_gives_one_sample_on_any_threads() {
    let ball: Body = Ball::centred(3, 1.0).unwrap().into();
    for (body, target, walk) in [
        (Known::birkhoff(4).body(), Target::uniform(), Walk::Billiard),
        (orthant(3), Target::exponential(vec![1.0; 3]).unwrap(), Walk::Hamiltonian),
        (ball, Target::uniform(), Walk::Slice),
    ] {
        let draws = || {
            let mut sampler = Sampler::new(&body, &target, 3, &Run::new(9)).unwrap();
            assert_eq!(sampler.walk(), Some(walk));
            [(); 2].map(|()| sampler.draws(101, &Run::new(9)).unwrap().variable(0))
        };
        let [one, three] = [1, 3].map(|threads| on_threads(threads, draws));
        assert!(one == three && one[0].len() == 303 && one[0] != one[1]);
    }
}

#[test]
fn a_point_is_its_own_sample() {
    let point = Polytope::whole_space(1)
        .unwrap()
        .with_equalities(&dmatrix![2.0], &dvector![3.0])
        .unwrap()
        .into();
    for target in [Target::uniform(), Target::exponential(vec![1.0]).unwrap()] {
        let samples = sample(&point, &target).unwrap();
        assert!(
            samples.convergence().is_none()
                && samples.chain(3).filter(|draw| *draw == [1.5]).count() == samples.length()
        );
    }
}

#[test]
fn requests_without_an_answer_name_their_cause() {
    let is_unbounded = |target: Target| {
        matches!(sample(&orthant(2), &target), Err(SampleError::Prepare(PrepareError::Unbounded)))
    };
    assert!(
        is_unbounded(Target::uniform())
            && is_unbounded(Target::exponential(vec![1.0, 0.0]).unwrap())
    );
    assert!(is_unbounded(Target::gaussian(vec![0.0; 2], vec![1.0, f64::INFINITY]).unwrap()));
    assert!(matches!(
        sample(&orthant(2), &Target::exponential(vec![1.0]).unwrap()),
        Err(SampleError::Target(TargetError::Variables { entries: 1, variables: 2 }))
    ));
    assert!(
        Target::gaussian(vec![0.0], vec![0.0]).is_err()
            && Target::correlated_gaussian(&dvector![0.0, 0.0], &dmatrix![1.0, 2.0; 2.0, 1.0])
                .is_err()
    );

    let mut sampler =
        Sampler::new(&Known::cube(3).body(), &Target::uniform(), 4, &Run::new(0)).unwrap();
    assert_eq!(shortfall(sampler.until(1e8, &Run::new(0))), (Phase::Sampling, Cause::Memory));
    let deadline = Deadline::after(std::time::Duration::ZERO);
    let stopped = Run::new(0).observed_by(&deadline);
    assert_eq!(shortfall(sampler.until(100.0, &stopped)), (Phase::Sampling, Cause::Stopped));
}

#[test]
fn a_stop_in_the_warm_up_says_whether_a_density_was_found() {
    struct StopAfter(Arc<AtomicUsize>);

    impl Observer for StopAfter {
        fn cancelled(&self) -> bool {
            self.0.load(Ordering::Relaxed) >= 1000
        }
    }

    for (height, cause) in [(0.0, Cause::Stopped), (f64::NAN, Cause::NoStart)] {
        let calls = Arc::new(AtomicUsize::new(0));
        let observer = StopAfter(calls.clone());
        let target = Target::from_log_density(move |_| {
            calls.fetch_add(1, Ordering::Relaxed);
            height
        });
        let run = Run::new(0).observed_by(&observer);
        let outcome = Sampler::new(&Known::cube(3).body(), &target, 4, &run)
            .and_then(|mut sampler| sampler.draws(1, &run));
        assert_eq!(shortfall(outcome), (Phase::WarmUp, cause));
    }
}

#[test]
fn a_volume_and_a_sampler_start_from_any_stage() {
    let run = Run::new(0);
    let body = Known::birkhoff(3).body();
    let presolved = Presolved::new(&body, &()).unwrap();
    let prepared = presolved.clone().round(&()).unwrap();

    let whole = volume(&body, VolumeMethod::Auto, Accuracy::default(), &run).unwrap();
    let rest = presolved.clone().volume(VolumeMethod::Auto, Accuracy::default(), &run);
    assert_eq!(rest.unwrap(), whole);
    assert_eq!(prepared.volume(VolumeMethod::Auto, Accuracy::default(), &run).unwrap(), whole);

    let uniform = Target::uniform();
    let draws = |sampler: Result<Sampler, _>| sampler.unwrap().draws(20, &run).unwrap().variable(0);
    let whole = draws(Sampler::new(&body, &uniform, 2, &run));
    assert_eq!(draws(Sampler::from_presolved(presolved, &uniform, 2, &run)), whole);
    assert_eq!(draws(Sampler::from_prepared(&body, prepared.clone(), &uniform, 2, &run)), whole);

    // A body that was rounded for the uniform law is rounded again for a narrow one.
    let cube = Polytope::cube(6).unwrap().into();
    let narrow = Target::gaussian(vec![0.5; 6], vec![1e-7; 6]).unwrap();
    let rounded = Presolved::new(&cube, &()).unwrap().round(&()).unwrap();
    let mut sampler = Sampler::from_prepared(&cube, rounded, &narrow, 4, &run).unwrap();
    assert_moments(&sampler.until(1000.0, &run).unwrap(), 0, 0.5, 1e-7);
    let mismatched = Sampler::from_prepared(&cube, prepared, &uniform, 4, &run);
    assert!(matches!(mismatched, Err(SampleError::OtherBody)));
}

#[test]
fn a_log_density_sees_only_points_within_the_body() {
    // Dirichlet laws with much of their mass within rounding of a side.
    let spiky = |weights: &[f64]| {
        assert!(weights.iter().all(|&weight| weight > 0.0), "{weights:?}");
        weights.iter().map(|weight| -0.9 * weight.ln()).sum()
    };
    let simplex = |relation| {
        let mut body = orthant(4);
        body.constrain((0..4).map(|j| (j, 1.0)), relation, 1.0).unwrap();
        body
    };
    let (flat, full) = (simplex(Relation::Equal), simplex(Relation::AtMost));
    let with_rest = move |x: &[f64]| spiky(&[x, &[1.0 - x.iter().sum::<f64>()]].concat());
    for (body, target) in
        [(flat, Target::from_log_density(spiky)), (full, Target::from_log_density(with_rest))]
    {
        let mut sampler = Sampler::new(&body, &target, 4, &Run::new(0)).unwrap();
        let samples = sampler.draws(5000, &Run::new(0)).unwrap();
        let least = samples.variable(0).into_iter().fold(1.0, f64::min);
        assert!((0.0..1e-9).contains(&least), "{least}");
    }
}

#[test]
fn a_cancellation_does_not_wait_for_the_end_of_a_block() {
    struct StopAt(usize);
    static CALLS: AtomicUsize = AtomicUsize::new(0);

    impl Observer for StopAt {
        fn cancelled(&self) -> bool {
            CALLS.load(Ordering::Relaxed) >= self.0
        }
    }

    let target = Target::from_log_density(|x| {
        CALLS.fetch_add(1, Ordering::Relaxed);
        -x[0]
    });
    let mut sampler = Sampler::new(&Known::cube(3).body(), &target, 4, &Run::new(0)).unwrap();
    let observer = StopAt(CALLS.load(Ordering::Relaxed) + 1000);
    let outcome = sampler.draws(5000, &Run::new(0).observed_by(&observer));
    assert_eq!(shortfall(outcome), (Phase::Sampling, Cause::Stopped));
    assert!(CALLS.load(Ordering::Relaxed) < observer.0 + 100);
}
