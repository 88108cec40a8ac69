//! The seeds that runs make, and the bits that they draw.

use std::collections::HashSet;
use std::sync::Mutex;

use mc_amplify::Scheme::{Independent, TwoPoint, Walk};
use mc_amplify::{Algorithm, AmplifyError, BitSource, MeanPlan, Plan, Scheme, Seed};
use mc_expander::{Family, Modulus, Numbered, RegularGraph, Torus};
use rand::Rng;
use rapidmix_tests::on_threads;

use crate::{one_sided, source, target, two_sided};

/// In order, if it is called on one thread.
fn seeds(length: usize, scheme: Scheme, trials: u64, bits: &mut BitSource) -> Vec<Seed> {
    let (specification, seen) = (one_sided(length, 0.5), Mutex::new(Vec::new()));
    let record = Algorithm::new(specification, |seed: &Seed| {
        seen.lock().unwrap().push(seed.clone());
        false
    });
    record.decide(Plan::with_trials(specification, scheme, trials).unwrap(), bits, &()).unwrap();
    seen.into_inner().unwrap()
}

#[test]
fn a_source_wastes_no_bit() {
    let (mut rng, mut from_rng) = (mc_core::stream(0, 0), source(0));
    let words: Vec<u64> = (0..33).map(|_| rng.next_u64()).collect();
    let (all, mut from_bytes) = (
        Seed::new(words.clone(), 33 * 64),
        BitSource::from_bytes(words.iter().flat_map(|word| word.to_le_bytes())),
    );
    for count in 0..=64 {
        let expected = all.bits(from_rng.used() as usize, count);
        assert_eq!([from_rng.take(count), from_bytes.take(count)], [Ok(expected), Ok(expected)]);
    }
    assert_eq!(
        (from_bytes.used(), from_bytes.take(33)),
        (2080, Err(AmplifyError::OutOfBits(2112)))
    );
    assert_eq!(from_bytes.take(32), Ok(words[32] >> 32));
}

#[test]
fn two_points_of_a_line_are_independent() {
    on_threads(1, || {
        for length in 1..=5 {
            let (trials, lines) = (1 << length, 0..1_u16 << (2 * length));
            let all: Vec<Vec<Seed>> = lines
                .map(|line| {
                    seeds(
                        length,
                        TwoPoint,
                        trials as u64,
                        &mut BitSource::from_bytes(line.to_le_bytes()),
                    )
                })
                .collect();
            for (i, j) in (0..trials).flat_map(|i| (0..i).map(move |j| (i, j))) {
                assert_eq!(
                    all.iter().map(|line| (&line[i], &line[j])).collect::<HashSet<_>>().len(),
                    all.len()
                );
            }
        }
    });
}

#[test]
fn a_long_line_is_invertible_in_its_slope() {
    // Differences of points are linear in the slope. Independence is their having full rank.
    on_threads(1, || {
        for length in [64, 65, 131] {
            let line = |bit: usize| {
                let bytes = (0..2 * length / 8 + 1)
                    .map(move |byte| u8::from(byte == (length + bit) / 8) << ((length + bit) % 8));
                seeds(length, TwoPoint, 600, &mut BitSource::from_bytes(bytes))
            };
            let lines: Vec<Vec<Seed>> = (0..length).map(line).collect();
            for (i, j) in [(0, 1), (1, 2), (3, 599), (77, 300)] {
                let mut basis: Vec<mc_amplify::BigUint> = Vec::new();
                for line in &lines {
                    basis.push(
                        basis
                            .iter()
                            .fold(line[i].to_biguint() ^ line[j].to_biguint(), |row, other| {
                                (&row ^ other).min(row)
                            }),
                    );
                }
                assert!(basis.iter().all(|row| row.bits() > 0));
            }
        }
    });
}

#[test]
fn a_walk_takes_its_seeds_from_the_margulis_graph() {
    for length in [1_usize, 10, 11, 61] {
        let (half, mut bits) = (length.div_ceil(2) as u32, source(1));
        let graph = Torus::new(Family::Margulis, Modulus::new(1 << half).unwrap());
        let mut point = graph.vertex(bits.take(2 * half).unwrap() as usize);
        for seed in on_threads(1, || seeds(length, Walk { stride: 2 }, 50, &mut source(1))) {
            assert_eq!(seed, Seed::new([graph.index(&point) as u64], length));
            (0..2).for_each(|_| graph.step(&mut point, bits.take(3).unwrap()));
        }
    }
    for length in [129, 256, 1001] {
        let first = |scheme| seeds(length, scheme, 1, &mut source(2));
        assert_eq!(first(Walk { stride: 1 }), first(Independent));
    }
}

#[test]
fn a_run_stops_once_its_verdict_is_settled() {
    let decide = |specification, verdict: bool| {
        let plan = Plan::with_trials(specification, Independent, 10).unwrap();
        let decision = Algorithm::new(specification, |_: &Seed| verdict)
            .decide(plan, &mut source(0), &())
            .unwrap();
        assert_eq!((decision.verdict, decision.bits), (verdict, 7 * decision.trials));
        (decision.trials, decision.witness.is_some(), decision.error_bound.value() == 0.0)
    };
    assert_eq!(
        [true, false].map(|verdict| decide(one_sided(7, 0.5), verdict)),
        [(1, true, true), (10, false, false)]
    );
    assert_eq!([true, false].map(|verdict| decide(two_sided(7, 0.3), verdict).0), [6, 5]);
}

#[test]
fn threads_change_nothing() {
    for specification in [one_sided(99, 0.999), two_sided(99, 0.4)] {
        let algorithm = Algorithm::new(specification, |seed: &Seed| seed.bits(40, 8) == 0);
        let plan = Plan::new(specification, Walk { stride: 3 }, target(30)).unwrap();
        let [one, three] = [1, 3]
            .map(|threads| on_threads(threads, || algorithm.decide(plan, &mut source(0), &())));
        assert!(one.is_ok() && one == three);
    }
}

#[test]
fn failures_of_a_run_are_errors() {
    let algorithm = Algorithm::new(one_sided(8, 0.5), |_: &Seed| false);
    let plan = |specification| Plan::with_trials(specification, Independent, 3).unwrap();
    assert_eq!(
        algorithm.decide(plan(one_sided(8, 0.5)), &mut BitSource::from_bytes([1, 2]), &()),
        Err(AmplifyError::OutOfBits(16))
    );
    assert_eq!(
        algorithm.decide(plan(one_sided(8, 0.1)), &mut source(0), &()),
        Err(AmplifyError::Mismatch)
    );
    let deadline = mc_core::Deadline::after(std::time::Duration::ZERO);
    assert_eq!(
        algorithm.decide(plan(one_sided(8, 0.5)), &mut source(0), &deadline),
        Err(mc_core::Cancelled.into())
    );
    assert_eq!(
        MeanPlan::new(8, 0.1, target(3), 1).unwrap().estimate(|_| 2.0, &mut source(0), &()),
        Err(AmplifyError::Value(2.0))
    );
}
