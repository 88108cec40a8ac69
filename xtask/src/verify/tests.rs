//! `verify` can fail: each fault is caught by the check that passes the sound version.

use mc_core::distance::Distance;
use mc_core::verify::{Claim, Conformance, Outcome, Trial};
use mc_core::{Enumerable, Kernel, RandomMap, Stream};
use mc_coupling::{
    Corner, Coupling, CouplingError, Hypercube, Sandwich, check_marginals, perfect_sample,
};
use rand::{Rng, RngExt};

use super::{Arguments, run};
use crate::claims::coupling::{Queue, check_perfection};

/// Runs a test with its flag for the fault off, then on.
#[track_caller]
fn assert_caught(test: fn(&mut Trial, bool) -> Outcome) {
    let verify = |broken| {
        // The other claims make the tolerances those of a real run.
        let mut claims = crate::claims::all();
        claims.push(Claim::new("suspect", "", move |trial| test(trial, broken)));
        run(&Arguments { filters: vec!["suspect".into()], ..Arguments::default() }, claims)
    };
    assert!(verify(false).is_ok());
    assert_eq!(verify(true).unwrap_err().to_string(), "1 of the claims failed");
}

/// The hypercube walk, except that this share of its zeros become ones.
struct Leaning(Hypercube, f64);

impl Kernel for Leaning {
    type State = Corner;
    type Info = ();

    fn step<R: Rng + ?Sized>(&self, corner: &mut Corner, rng: &mut R) {
        let (coordinate, bit) = self.0.noise(rng);
        self.0.apply(corner, &(coordinate, bit || rng.random_bool(self.1)));
    }
}

impl Enumerable for Leaning {
    fn transitions(&self, corner: &Corner) -> Vec<(Corner, f64)> {
        self.0.transitions(corner)
    }
}

/// Cheats by letting the second copy jump onto the first.
impl Coupling for Leaning {
    type Kernel = Hypercube;

    fn kernel(&self) -> &Hypercube {
        &self.0
    }

    fn step<R: Rng + ?Sized>(&self, x: &mut Corner, y: &mut Corner, rng: &mut R) {
        let noise = self.0.noise(rng);
        [&mut *x, &mut *y].into_iter().for_each(|corner| self.0.apply(corner, &noise));
        if x.distance(y) == 1 && rng.random_bool(self.1) {
            y.clone_from(x);
        }
    }
}

#[test]
fn a_biased_step() {
    assert_caught(|trial, broken| {
        let walk = Leaning(Hypercube::new(4)?, if broken { 0.07 } else { 0.0 });
        Conformance::new(&walk, [walk.0.zeros()])?.steps_follow_transitions(trial)
    });
}

#[test]
fn a_wrong_stationary_law() {
    assert_caught(|trial, broken| {
        let weight =
            |&length: &u32| if broken { 0.66667_f64 } else { 2.0 / 3.0 }.powi(length as i32);
        Conformance::new(&Queue, [0])?.is_stationary(trial, weight)
    });
}

#[test]
fn a_coupling_with_a_wrong_marginal() {
    assert_caught(|trial, broken| {
        let cube = Hypercube::new(2)?;
        check_marginals(
            trial,
            &Leaning(cube, if broken { 0.07 } else { 0.0 }),
            &[(cube.zeros(), cube.ones())],
        )
    });
}

#[test]
fn a_bound_twice_too_tight() {
    assert_caught(|trial, broken| {
        let cube = Hypercube::new(8)?;
        let steps = cube.contraction().mixing_time(0.01)? / if broken { 2 } else { 1 };
        Conformance::new(&cube, [cube.zeros()])?.mixes_within(
            trial,
            Distance::TotalVariation,
            0.01,
            steps,
        )
    });
}

#[test]
fn coupling_from_the_past_that_redraws_its_noise() {
    fn forgetful(rng: &mut Stream) -> Result<u32, CouplingError> {
        let pass = |doublings: u32| {
            let mut ends = mc_coupling::Monotone::extremes(&Queue);
            for _ in 0..1_u64 << doublings {
                let noise = Queue.noise(rng);
                ends.iter_mut().for_each(|end| Queue.apply(end, &noise));
            }
            (ends[0] == ends[1]).then_some(ends[0])
        };
        (0..30).find_map(pass).ok_or(CouplingError::NoMeeting(1 << 30))
    }

    assert_caught(|trial, broken| {
        check_perfection(trial, |rng| {
            if broken { forgetful(rng) } else { perfect_sample(&Sandwich(Queue), 1 << 30, rng) }
        })
    });
}

#[test]
fn a_filter_that_matches_nothing_fails() {
    let arguments = Arguments { filters: vec!["no-such-claim".into()], ..Arguments::default() };
    assert!(run(&arguments, crate::claims::all()).is_err());
}
