//! Gaps, conductance, distances and mixing times.

use std::f64::consts::PI;

use approx::assert_relative_eq;
use mc_core::distance::Distance::{RelativePointwise, TotalVariation};
use mc_core::finite::{AnalysisError, FiniteChain};
use mc_coupling::Hypercube;
use nalgebra::dmatrix;
use proptest::collection::vec;
use proptest::prelude::*;
use rand::RngExt;

use crate::{chain, path, streak};

#[track_caller]
fn assert_gap(chain: &FiniteChain, exact: f64) {
    let gap = chain.spectral_gap(1e-10, &()).unwrap();
    assert!(
        (gap.value - exact).abs() <= gap.error + 1e-12 * exact && gap.error <= 1e-3 * exact,
        "{gap:?} for {exact}"
    );
}

fn one_minus_cos(angle: f64) -> f64 {
    2.0 * (angle / 2.0).sin().powi(2)
}

#[test]
fn slow_chains_get_the_right_gap() {
    for n in [2, 7, 300, 100_000] {
        assert_gap(&path(n, 0.5), one_minus_cos(PI / n as f64));
        assert_gap(&path(n, 0.5).lazy(), one_minus_cos(PI / n as f64) / 2.0);
    }
    // With a drift the gap stays wide, but the eigenvalues crowd.
    for n in [500, 50_000] {
        assert_gap(&path(n, 0.1), 1.0 - 0.6 * (PI / n as f64).cos());
    }
    assert_gap(&chain(2, |i| [(i, 1.0), (1 - i, 1e-40)]), 2e-40);
}

#[test]
fn the_least_eigenvalue_counts() {
    assert_gap(&chain(2, |i| [(1 - i, 1.0)]), 0.0);
    assert_gap(&chain(2, |i| [(i, 1e-20), (1 - i, 1.0)]), 2e-20);
    for n in [3, 101, 20_001] {
        assert_gap(
            &chain(n, |i| [((i + 1) % n, 1.0), ((i + n - 1) % n, 1.0)]),
            one_minus_cos(PI / n as f64),
        );
    }
}

#[test]
fn complex_and_transient_eigenvalues_count() {
    let rotation = |n: usize| chain(n, |i| [(i, 1.0), ((i + 1) % n, 1.0)]);
    assert_gap(&rotation(50), one_minus_cos(PI / 50.0));
    assert_gap(&streak(30, 0.7), 0.3);
    assert_gap(
        &FiniteChain::new(&dmatrix![0.0, 1.0, 0.0; 0.81, 0.0, 0.19; 0.0, 0.0, 1.0]).unwrap(),
        0.1,
    );
    assert_gap(&chain(100, |i| [((i + 1).min(99), 1.0)]), 1.0);
    assert!(matches!(rotation(5000).spectral_gap(1e-6, &()), Err(AnalysisError::OutOfReach(_))));
}

#[test]
fn large_chains_without_detailed_balance() {
    // A walk on the integers modulo n has the Fourier coefficients of its step as eigenvalues. They
    // fill a disc, so many are nearly the largest.
    for (n, seed) in [(1009, 0), (1009, 1), (10_007, 2), (30_011, 3)] {
        let mut rng = mc_core::stream(seed, 0);
        let steps: [(usize, f64); 12] =
            std::array::from_fn(|_| (rng.random_range(0..n), rng.random_range(0.5..1.0)));
        let total: f64 = steps.iter().map(|step| step.1).sum();
        let size = |k: usize| {
            let angle = |step: usize| 2.0 * PI * (k * step % n) as f64 / n as f64;
            let part = |f: fn(f64) -> f64| steps.iter().map(|&(s, p)| p * f(angle(s))).sum::<f64>();
            part(f64::cos).hypot(part(f64::sin)) / total
        };
        let exact = 1.0 - (1..n).map(size).fold(0.0, f64::max);
        assert_gap(&chain(n, |i| steps.map(|(step, p)| ((i + step) % n, p))), exact);
    }
    // Every state of the transient class leaks at one rate, which is the gap.
    let n = 6000;
    let leaking = chain(n + 1, |i| {
        if i == n { [(n, 1.0); 3] } else { [(2 * i % n, 0.45), ((2 * i + 1) % n, 0.45), (n, 0.1)] }
    });
    assert_gap(&leaking, 0.1);
}

#[test]
fn sensitive_eigenvalues_are_right_or_refused() {
    let winning_streak = chain(200, |i| [((i + 1).min(199), 0.9), (0, 0.1)]);
    let register = chain(1 << 13, |i| [0, 1].map(|bit| ((2 * i + bit) % (1 << 13), 1.0)));
    [winning_streak, register].iter().for_each(|nilpotent| assert_gap(nilpotent, 1.0));

    // A gambler stops at 0 or at 400.
    let ruin = chain(400, |i| {
        if i == 0 { [(0, 0.5); 2] } else { [(i - 1, 0.9), (if i == 399 { 0 } else { i + 1 }, 0.1)] }
    });
    assert_gap(&ruin, 1.0 - 0.6 * (PI / 400.0).cos());

    // Resting half the time moves the Jordan block to ½, where no two rows are equal.
    let lazy_streak = chain(200, |i| [((i + 1).min(199), 0.9), (0, 0.1)]).lazy();
    assert_eq!(lazy_streak.spectral_gap(1e-8, &()), Err(AnalysisError::Sensitive));
}

#[test]
fn tiny_gaps_without_detailed_balance() {
    // The eigenvalues are 1 − ε(1 − ω) for the cube roots ω of 1.
    assert_gap(&chain(3, |i| [(i, 1.0), ((i + 1) % 3, 1e-20)]), 1.5e-20);
    assert_gap(
        &FiniteChain::new(&dmatrix![0.5, 0.5, 1e-20; 0.5, 0.5, 0.0; 0.0, 0.0, 1.0]).unwrap(),
        5e-21,
    );
}

#[test]
fn the_enumerated_hypercube_matches_the_reference_table() {
    let cube = Hypercube::new(8).unwrap();
    let walk = FiniteChain::enumerate(&cube, [cube.zeros()], 256).unwrap().chain;
    assert_gap(&walk, 1.0 / 8.0);
    for (t, tv, rpd) in [(17, 0.1167279244, 1.056454929), (40, 0.005244393154, 0.03860078594)] {
        for (distance, exact) in [(TotalVariation, tv), (RelativePointwise, rpd)] {
            assert_relative_eq!(
                walk.worst_distances(distance, t, 2, &()).unwrap()[1],
                exact,
                max_relative = 1e-8
            );
            assert_eq!(walk.mixing_time(distance, exact * 1.0001, &()), Ok(Some(t)));
            assert_eq!(walk.mixing_time(distance, exact * 0.9999, &()), Ok(Some(t + 1)));
        }
    }
    let [low, high] = walk.conductance(&()).unwrap().unwrap().bounds;
    assert!(low <= 1.0 / 16.0 && (1.0 / 16.0 - 1e-12..0.5).contains(&high));
}

#[test]
fn a_large_sparse_chain_is_run_from_every_start() {
    // Each step shifts in a fair bit, so 13 steps make it uniform, and 12 leave it on half.
    let register = chain(1 << 13, |i| [0, 1].map(|bit| ((2 * i + bit) % (1 << 13), 1.0)));
    assert_eq!(register.mixing_time(TotalVariation, 0.25, &()), Ok(Some(13)));
    assert_relative_eq!(
        register.worst_distances(TotalVariation, 6, 3, &()).unwrap()[2],
        0.5,
        epsilon = 1e-9
    );
    assert_eq!(register.power(3, &()).unwrap().probability(1, 13), 0.125);
    assert!(matches!(
        path(50_000, 0.5).mixing_time(TotalVariation, 0.25, &()),
        Err(AnalysisError::OutOfReach(_))
    ));
}

#[test]
fn astronomical_mixing_times() {
    let time = chain(2, |i| [(i, 1.0), (1 - i, 1e-25)])
        .mixing_time(TotalVariation, 0.25, &())
        .unwrap()
        .unwrap();
    assert_relative_eq!(time as f64, 2_f64.ln() / 2e-25, max_relative = 1e-11);
}

#[test]
fn transient_states_mix_only_in_total_variation_if_they_linger() {
    let [leaking, passing] =
        [0.5, 0.0].map(|stay| FiniteChain::new(&dmatrix![stay, 1.0 - stay; 0.0, 1.0]).unwrap());
    assert_eq!(leaking.mixing_time(TotalVariation, 0.25, &()), Ok(Some(2)));
    assert_eq!(leaking.mixing_time(RelativePointwise, 0.25, &()), Ok(None));
    assert_eq!(passing.mixing_time(RelativePointwise, 0.25, &()), Ok(Some(1)));
}

#[test]
fn the_bottleneck_of_a_path_is_its_middle() {
    for n in [2, 24, 400] {
        let found = path(n, 0.5).conductance(&()).unwrap().unwrap();
        assert_relative_eq!(found.bounds[1], 1.0 / n as f64, max_relative = 1e-12);
        assert_eq!((found.bottleneck.len(), found.bounds[0] == found.bounds[1]), (n / 2, n <= 24));
        let [low, high] = found.cheeger_bounds();
        assert!((low..=high).contains(&(1.0 - (PI / n as f64).cos() - 1e-15)));
    }
}

proptest! {
    #[test]
    fn mixing_times_and_conductance_agree_with_brute_force(weights in vec(0.0..1.0_f64, 36), epsilon in 1e-6..0.9_f64) {
        let chain = chain(6, |i| std::array::from_fn::<_, 6, _>(|j| (j, 1e-3 + weights[6 * i + j].powi(8))));
        for distance in [TotalVariation, RelativePointwise] {
            let from = |start| chain.distances_from(start, distance, &()).unwrap().position(|d| d <= epsilon).unwrap() as u128;
            prop_assert_eq!(chain.mixing_time(distance, epsilon, &())?, (0..6).map(from).max());
        }
        let law = chain.stationary(&())?;
        let ratio = |set: u32| {
            let side = |bit| (0..6).filter(move |i| set >> i & 1 == bit);
            let mass: f64 = side(1).map(|i| law[i]).sum();
            let flow: f64 = side(1).map(|i| law[i] * side(0).map(|j| chain.probability(i, j)).sum::<f64>()).sum();
            flow / mass.min(1.0 - mass)
        };
        let exact = (1..63).map(ratio).fold(f64::INFINITY, f64::min);
        prop_assert!((chain.conductance(&())?.unwrap().bounds[0] / exact - 1.0).abs() < 1e-9);
    }
}
