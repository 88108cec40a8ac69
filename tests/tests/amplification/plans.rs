//! The planner and its bounds, against the reference values of the theory.

use approx::assert_relative_eq;
use mc_amplify::Scheme::{ClassicalWalk, Independent, TwoPoint, Walk};
use mc_amplify::{
    AmplifyError, Comparison, Fallibility, Goal, Plan, Probability, Specification, bounds,
};
use mc_expander::{Family, Modulus, Torus};
use rapidmix_tests::bad_visits;

use crate::{one_sided, target, two_sided};

#[test]
fn rates_match_the_reference_table() {
    for (mu, stride, expected) in [
        (0.01, 1, [0.8850446417, 0.9517752086]),
        (0.01, 19, [0.1048725302, 0.4123366242]),
        (0.25, 6, [0.6076278687, 0.9532794308]),
        (1.0 / 3.0, 1, [0.9225889843, 0.9964807645]),
        (1.0 / 3.0, 19, [0.3972205590, 0.9530143634]),
    ] {
        let l = Family::Margulis.bound().absolute().powi(stride);
        assert_relative_eq!(
            &[bounds::one_sided_rate(mu, l), bounds::two_sided_rate(mu, l)][..],
            &expected[..],
            max_relative = 1e-8
        );
    }
    let classical = Plan::with_trials(two_sided(8, 0.01), ClassicalWalk, 7).unwrap();
    assert_relative_eq!(classical.error_bound().value(), 0.4579467218, max_relative = 1e-8);
    assert_relative_eq!(
        bounds::two_sided_rate(0.01, 0.1).powi(7),
        0.002237537982,
        max_relative = 1e-8
    );
    assert_relative_eq!(
        bounds::log2_independent_half_bad(1.0 / 3.0, 49).exp2(),
        0.007872479137,
        max_relative = 1e-8
    );
}

#[test]
fn exact_failure_rates_match_the_reference_table() {
    let graph = Torus::new(Family::Margulis, Modulus::new(8).unwrap());
    let is_bad: Vec<bool> = (0..64).map(|index| index % 8 < 2).collect();
    for (stride, samples, expected) in [
        (1, 5, [0.04769897461, 0.2081909180]),
        (1, 21, [0.0001306305811, 0.09741136891]),
        (6, 21, [8.096499126e-12, 0.01017871614]),
    ] {
        let law = bad_visits(&graph, &is_bad, stride, samples);
        assert_relative_eq!(
            &[law[samples], law[samples.div_ceil(2)..].iter().sum()][..],
            &expected[..],
            max_relative = 1e-8,
            epsilon = 0.0
        );
    }
}

#[test]
fn the_break_even_table_holds() {
    for (mu, independent, scheme, samples, beyond_start, least_saving) in [
        (0.01, 25, ClassicalWalk, 448, 25_479, 1062),
        (0.01, 25, Walk { stride: 19 }, 51, 2850, 119),
        (0.01, 25, Walk { stride: 1 }, 898, 2691, 113),
        (1.0 / 3.0, 701, Walk { stride: 19 }, 922, 52_497, 75),
        (1.0 / 3.0, 701, Walk { stride: 1 }, 12_584, 37_749, 54),
    ] {
        let plan = |n, scheme| Plan::new(two_sided(n, mu), scheme, target(64)).unwrap();
        assert_eq!(
            [
                plan(100, Independent).trials(),
                plan(100, scheme).trials(),
                plan(100, scheme).bits() - 100
            ],
            [independent, samples, beyond_start]
        );
        assert_eq!(
            (1..).find(|&n| plan(n, scheme).bits() < plan(n, Independent).bits()),
            Some(least_saving)
        );
    }
}

#[test]
fn two_point_sampling_matches_the_reference_table() {
    for (trials, exact, bound) in
        [(10, 0.02744828938, 0.08928571429), (101, 0.004901480247, 0.009613535858)]
    {
        let all_bad = (0..101 * 101)
            .filter(|line| (0..trials).all(|i| (line / 101 * i + line % 101) % 101 < 50))
            .count();
        assert_relative_eq!(all_bad as f64 / 10_201.0, exact, max_relative = 1e-8);
        assert_relative_eq!(
            bounds::pairwise_all_bad(50.0 / 101.0, trials),
            bound,
            max_relative = 1e-8
        );
    }
}

#[test]
fn every_plan_meets_its_target_with_no_trial_to_spare() {
    for specification in [0.0, 1e-9, 0.01, 0.3, 0.49]
        .into_iter()
        .flat_map(|rate| [one_sided(40, rate), two_sided(41, rate)])
    {
        for target in [0, 1, 3, 20, 2000].map(target) {
            for plan in Comparison::new(specification, target, 1000)
                .plans()
                .iter()
                .filter_map(|(_, plan)| plan.clone().ok())
            {
                assert!(plan.error_bound() <= target);
                for fewer in (plan.trials().saturating_sub(3).max(1)..plan.trials())
                    .filter(|_| plan.scheme() != ClassicalWalk)
                {
                    assert!(
                        Plan::with_trials(specification, plan.scheme(), fewer)
                            .unwrap()
                            .error_bound()
                            > target,
                        "{plan:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_planner_picks_by_its_goal() {
    let best = |bits, target, max_trials, goal| {
        Comparison::new(one_sided(bits, 0.25), target, max_trials)
            .best(goal)
            .map(|plan| plan.scheme())
    };
    assert_eq!(best(16, target(64), 1000, Goal::FewestBits), Ok(Independent));
    assert_eq!(best(1000, target(64), 1000, Goal::FewestBits), Ok(Walk { stride: 1 }));
    assert_eq!(best(1000, target(64), 1000, Goal::FewestTrials), Ok(Independent));
    assert_eq!(best(100, target(10), 1000, Goal::FewestBits), Ok(TwoPoint));
    assert_eq!(best(100, target(64), 31, Goal::FewestBits), Err(AmplifyError::TooManyTrials(31)));
}

#[test]
fn impossible_requests_name_their_fault() {
    assert_eq!(
        Specification::new(8, Fallibility::TwoSided { rate: 0.5 }),
        Err(AmplifyError::TwoSided(0.5))
    );
    assert_eq!(
        Specification::new(8, Fallibility::OneSided { rate: 1.0, certain: true }),
        Err(AmplifyError::OneSided(1.0))
    );
    assert_eq!(
        Specification::new(0, Fallibility::TwoSided { rate: 0.1 }),
        Err(AmplifyError::SeedBits(0))
    );
    assert_eq!(Probability::new(0.0), Err(AmplifyError::Target(0.0)));
    assert_eq!(
        Plan::new(two_sided(8, 0.1), ClassicalWalk, target(5)),
        Err(AmplifyError::BaseErrorTooLarge(0.1))
    );
    assert_eq!(
        Plan::new(one_sided(8, 0.5), TwoPoint, target(9)),
        Err(AmplifyError::TooManyTrials(256))
    );
    assert!(Plan::new(two_sided(8, 0.499_999_999), Independent, target(64)).is_err());
}
