//! The real algorithms. Each run errs with probability at most 2⁻⁴⁰.

use mc_amplify::algorithms::{Residue, freivalds, is_prime, miller_rabin, polynomial_identity};
use mc_amplify::{Algorithm, BigUint, Comparison, Goal, Range, Seed};
use rand::RngExt;

use crate::{source, target};

fn holds(algorithm: &Algorithm<impl Fn(&Seed) -> bool + Sync>) -> bool {
    let plan =
        Comparison::new(algorithm.specification(), target(40), 500).best(Goal::FewestBits).unwrap();
    algorithm.decide(plan, &mut source(0), &()).unwrap().verdict
}

/// The share of all seeds on which a false claim passes, and the most that the algorithm states.
fn error_and_bound(algorithm: &Algorithm<impl Fn(&Seed) -> bool + Sync>) -> [f64; 2] {
    let bits = algorithm.specification().seed_bits();
    let passes = (0..1 << bits).filter(|&seed| algorithm.verdict(&Seed::new([seed], bits))).count();
    [passes as f64 / f64::from(1 << bits), algorithm.specification().fallibility().rate()]
}

#[test]
fn primality_agrees_with_trial_division() {
    for n in (0..600_u32).chain([1105, 1729, 2047, 8911, 65_537, 3_215_031_751]) {
        let found =
            is_prime(&n.into(), target(40), Goal::FewestBits, &mut source(n.into()), &()).unwrap();
        assert_eq!(
            found.is_probably_prime,
            n > 1 && (2..=n.isqrt()).all(|divisor| n % divisor != 0),
            "{n}"
        );
    }
}

#[test]
fn no_composite_passes_on_more_seeds_than_is_stated() {
    // 703 and 1891 come close to a quarter.
    let composites = (9..300_u32)
        .step_by(2)
        .filter(|n| (3..*n).any(|divisor| n % divisor == 0))
        .chain([703, 1891]);
    let errors: Vec<[f64; 2]> =
        composites.map(|n| error_and_bound(&miller_rabin(&n.into()).unwrap())).collect();
    assert!(
        errors.iter().all(|[error, bound]| error <= bound)
            && errors.iter().any(|[error, _]| *error > 0.23)
    );
}

#[test]
fn a_range_accounts_for_its_unevenness() {
    for (size, spare_bits) in (1..40_u64).flat_map(|size| [(size, 0), (size, 3)]) {
        let range = Range::new(size.into(), spare_bits).unwrap();
        let seeds = 1 << range.seed_bits();
        let on_zero = (0..seeds)
            .filter(|&seed| range.pick(&Seed::new([seed], range.seed_bits())) == BigUint::ZERO)
            .count();
        approx::assert_relative_eq!(
            range.base_error(1.0 / size as f64),
            on_zero as f64 / seeds as f64,
            max_relative = 1e-11
        );
    }
}

#[test]
fn freivalds_catches_one_wrong_entry_on_half_of_the_seeds() {
    let (mut rng, [rows, inner, columns]) = (mc_core::stream(0, 0), [5, 7, 9]);
    let [a, b] = [rows * inner, inner * columns]
        .map(|size| (0..size).map(|_| rng.random_range(-1 << 29..1 << 29)).collect::<Vec<i64>>());
    let mut c: Vec<i64> = (0..rows * columns)
        .map(|at| {
            (0..inner).map(|k| a[at / columns * inner + k] * b[k * columns + at % columns]).sum()
        })
        .collect();
    assert!(holds(&freivalds(&a, &b, &c, [rows, inner, columns]).unwrap()));
    c[20] += 1;
    let wrong = freivalds(&a, &b, &c, [rows, inner, columns]).unwrap();
    assert!(!holds(&wrong) && error_and_bound(&wrong) == [0.5, 0.5]);
    // Products that vanish in 64 bits, and in 128.
    assert!(!holds(&freivalds(&[1 << 32], &[1 << 32], &[0], [1, 1, 1]).unwrap()));
    assert!(
        freivalds(&[i64::MIN; 4], &[i64::MIN; 4], &[0], [1, 4, 1]).is_err()
            && freivalds(&a, &b, &c, [5, 7, 8]).is_err()
    );
}

#[test]
fn polynomial_identities_are_told_from_near_misses() {
    let geometric = |terms: u64| {
        move |x: &[Residue]| {
            (x[0] - x[1]) * (0..terms).map(|i| x[0].pow(i) * x[1].pow(99 - i)).sum() - x[0].pow(100)
                + x[1].pow(100)
        }
    };
    assert_eq!(
        [100, 99].map(|terms| holds(&polynomial_identity(2, 100, geometric(terms)).unwrap())),
        [true, false]
    );
    // A polynomial with as many roots as its degree attains the bound.
    let roots =
        polynomial_identity(1, 5, |x| (0..5).map(|root| x[0] - root.into()).product()).unwrap();
    let [error, bound] = error_and_bound(&roots);
    assert!(error == 5.0 / 32.0 && (error..error + 1e-15).contains(&bound));
    assert_eq!(
        (Residue::from(-3).pow(Residue::MODULUS - 1), -Residue::from(0)),
        (1.into(), 0.into())
    );
}
