//! The reference values for the hypercube, and what `cargo xtask verify` does not cover.

use approx::assert_relative_eq;
use mc_core::binomial::frequency_range;
use mc_core::{Run, stream};
use mc_coupling::{
    Contraction, CouplingError, Hypercube, Lagged, MeetingTimes, Sandwich, SharedNoise,
    maximal_by_rejection, maximal_pair, perfect_sample,
};
use rand::RngExt;

type Outcome = Result<(), Box<dyn std::error::Error>>;

#[test]
fn curves_match_the_reference_table() -> Outcome {
    for (n, t, expected) in [
        (8, 17, [0.1167279244, 1.056454929, 0.6344377886, 0.3629545908]),
        (8, 40, [0.005244393154, 0.03860078594, 0.03803761705, 0.01908906096]),
        (64, 133, [0.3807479657, 832.1101458, 0.9999613435, 0.9875387936]),
        (64, 266, [0.04844413709, 1.547717119, 0.6359346899, 0.3903151125]),
    ] {
        let at = Hypercube::new(n)?.curves().nth(t).ok_or("the curves ended")?;
        let found = [
            at.total_variation,
            at.relative_pointwise,
            at.apart_from_opposite,
            at.apart_from_uniform,
        ];
        assert_relative_eq!(&found[..], &expected[..], max_relative = 1e-8);
    }
    Ok(())
}

#[test]
fn path_coupling_gives_the_textbook_time() -> Outcome {
    for (n, epsilon, steps) in [(1, 0.1_f64, 3), (64, 0.01, 561), (1000, 0.25, 8295)] {
        let cube = Hypercube::new(n)?;
        let proof = Contraction::by_path_coupling([(1.0, 1.0 - 1.0 / n as f64)], n as f64)?;
        assert_eq!(
            [proof.mixing_time(epsilon)?, cube.contraction().mixing_time(epsilon)?],
            [steps; 2]
        );
        let at = cube.curves().nth(steps as usize).ok_or("the curves ended")?;
        assert!(
            at.apart_from_opposite <= proof.distance_bound(steps)
                && proof.distance_bound(steps) <= epsilon
        );
        assert!(at.relative_pointwise <= epsilon.exp_m1());
    }
    assert!(Contraction::by_path_coupling([(1.0, 0.5), (2.0, 2.0)], 9.0).is_err());
    assert!(Contraction::by_path_coupling([], 9.0).is_err());
    Ok(())
}

#[test]
fn corners_use_exactly_their_dimension() -> Outcome {
    for n in [1, 63, 64, 65, 200] {
        let cube = Hypercube::new(n)?;
        assert_eq!((cube.ones().weight(), cube.ones().distance(&cube.zeros())), (n, n));
        assert!(cube.ones().get(n - 1) && !cube.ones().get(n));
    }
    Ok(())
}

/// Each of the six frequencies raises a false alarm twice in 10⁷.
#[test]
fn maximal_couplings_differ_as_often_as_the_total_variation() -> Outcome {
    const DRAWS: usize = 200_000;
    let rng = &mut stream(0, 0);
    let discrete: Result<Vec<_>, _> =
        (0..DRAWS).map(|_| maximal_pair(&[0.5, 0.5, 0.0], &[0.25, 0.5, 0.25], rng)).collect();
    // Uniform against the density 2x, which has a quarter of its mass below ½.
    let continuous = (0..DRAWS).map(|_| {
        maximal_by_rejection(
            |rng| rng.random::<f64>(),
            |rng| rng.random::<f64>().sqrt(),
            |x| (2.0 * x).ln(),
            rng,
        )
    });
    let continuous: Vec<_> = continuous.collect::<Option<_>>().ok_or("no excess")?;
    for pairs in [discrete?.iter().map(|&(i, j)| (i as f64, j as f64)).collect(), continuous] {
        let share = |event: fn(&&(f64, f64)) -> bool| {
            pairs.iter().filter(event).count() as f64 / DRAWS as f64
        };
        for (found, p) in [
            (share(|xy| xy.0 != xy.1), 0.25),
            (share(|xy| xy.0 < 0.5), 0.5),
            (share(|xy| xy.1 < 0.5), 0.25),
        ] {
            let [low, high] = frequency_range(p, DRAWS as u64, 1e-7);
            assert!((low..high).contains(&found), "{found} for {p}");
        }
    }
    Ok(())
}

/// Each of the four intervals raises a false alarm about once in 10⁶.
#[test]
fn lagged_copies_remove_the_bias_of_a_short_run() -> Outcome {
    let cube = Hypercube::new(10)?;
    let coupling = SharedNoise(cube);
    for (lag, window) in [(1, 0..=0), (1, 3..=12), (7, 2..=20), (30, 5..=6)] {
        let lagged = Lagged::new(&coupling, |_| cube.zeros(), lag, 10_000)?;
        let mean =
            lagged.unbiased_mean(|corner| corner.weight() as f64, window, 200_000, &Run::new(0))?;
        let half_width = mean.uncertainty().half_width(1.0 - 1e-6);
        assert!((mean.mean() - 5.0).abs() < half_width && half_width < 0.2, "{mean:?}");
    }
    Ok(())
}

#[test]
fn a_measured_mixing_time_is_safe_and_close() -> Outcome {
    let cube = Hypercube::new(32)?;
    let times = MeetingTimes::sample(
        &SharedNoise(cube),
        |_| (cube.zeros(), cube.ones()),
        50_000,
        10_000,
        &Run::new(0),
    )?;
    let time = times.mixing_time(0.1, 1.0 - 1e-6)?.ok_or("too few met")?;
    let apart = cube.curves().nth(time as usize).ok_or("the curves ended")?.apart_from_opposite;
    assert!((0.08..=0.1).contains(&apart), "{apart}");
    assert_eq!(times.mixing_time(1e-6, 0.95)?, None);
    Ok(())
}

#[test]
fn copies_that_do_not_meet_are_never_dropped() -> Outcome {
    let cube = Hypercube::new(100)?;
    let (coupling, run) = (SharedNoise(cube), Run::new(0));
    let times = MeetingTimes::sample(&coupling, |_| (cube.zeros(), cube.ones()), 100, 50, &run)?;
    assert_eq!((times.apart_after(1000), times.distance_bound(1000, 0.9)?), (100, 1.0));
    let lagged = Lagged::new(&coupling, |rng| cube.uniform(rng), 1, 5)?;
    assert_eq!(lagged.meeting_times(10, &run), Err(CouplingError::NoMeeting(5)));
    assert_eq!(lagged.unbiased_mean(|_| 0.0, 0..=1, 10, &run), Err(CouplingError::NoMeeting(5)));
    assert_eq!(
        perfect_sample(&Sandwich(cube), 40, &mut stream(0, 0)),
        Err(CouplingError::NoMeeting(40))
    );
    Ok(())
}

#[test]
fn a_perfect_sample_can_be_stopped() {
    let cube = Sandwich(Hypercube::new(1000).unwrap());
    let at_once = mc_core::Deadline::after(std::time::Duration::ZERO);
    let outcome =
        mc_coupling::perfect_sample_observed(&cube, u64::MAX, &at_once, &mut stream(0, 0));
    assert_eq!(outcome, Err(mc_core::Cancelled.into()));
}
