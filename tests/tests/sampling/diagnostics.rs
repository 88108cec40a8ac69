//! Diagnostics against an independent implementation, and against known moments.

use approx::assert_relative_eq;
use mc_core::binomial::frequency_range;
use mc_core::diagnostics::{Diagnostics, Summary};
use mc_core::{Run, Stream};
use mc_volume::sample::{Sampler, Target};
use rand::Rng;
use rapidmix_tests::orthant;

/// Skewed autoregressive chains from Park and Miller's generator. They may be shifted apart, or cut to levels.
fn series((chains, length, rho, shift, levels): (usize, usize, f64, f64, f64)) -> Vec<f64> {
    let (mut state, mut draws) = (1_u64, Vec::new());
    for chain in 0..chains {
        let mut x = 0.0;
        for _ in 0..length {
            state = state * 48_271 % 2_147_483_647;
            x = rho * x + state as f64 / 2_147_483_647.0 - 0.5;
            let value = x.exp() + shift * chain as f64;
            draws.push(if levels > 0.0 { (value * levels).floor() } else { value });
        }
    }
    draws
}

#[test]
fn figures_agree_with_arviz() {
    // From ArviZ 0.23.4: bulk and tail ESS, and R-hat.
    for (shape, expected) in [
        ((4, 500, 0.5, 0.0, 0.0), [690.5807738, 1076.480488, 1.003016034]),
        ((4, 501, -0.6, 0.0, 0.0), [6602.059991, 1694.674824, 1.001806796]),
        ((3, 2000, 0.995, 0.0, 0.0), [10.24234396, 14.55523516, 1.224998671]),
        ((4, 400, 0.2, 0.3, 0.0), [7.374405935, 35.50153511, 1.525512107]),
        ((2, 300, 0.7, 0.0, 3.0), [89.06503543, 216.1416826, 1.021374636]),
        ((2, 9, 0.3, 0.0, 0.0), [19.26591972, 19.26591972, 1.208951817]),
    ] {
        let Summary { ess_bulk, ess_tail, rhat, .. } =
            Diagnostics::new(shape.0, shape.1).summarise(&series(shape));
        assert_relative_eq!(&[ess_bulk, ess_tail, rhat][..], &expected[..], max_relative = 1e-8);
    }
}

#[test]
fn standard_errors_are_those_of_arviz_plus_their_own() {
    // For the mean and the sd: ArviZ 0.23.4's MCSE, times 1 + √((kurtosis − 1)/4 ESS) from numpy.
    for (shape, expected) in [
        ((4, 500, 0.5, 0.0, 0.0), [0.01343421161 * 1.026345540, 0.007388972149 * 1.051878711]),
        ((4, 501, -0.6, 0.0, 0.0), [0.004964525976 * 1.009129777, 0.00847027976 * 1.069521898]),
    ] {
        let Summary { mcse_mean, mcse_sd, .. } =
            Diagnostics::new(shape.0, shape.1).summarise(&series(shape));
        assert_relative_eq!(&[mcse_mean, mcse_sd][..], &expected[..], max_relative = 1e-8);
    }
}

#[test]
fn standard_errors_hold_or_are_not_given() {
    // The exponential law is the hardest, and its mean and deviation are both 1.
    let target = Target::exponential(vec![1.0; 2]).unwrap();
    let given = |draws: usize| -> Vec<[f64; 2]> {
        let errors = |rng: &mut Stream| {
            let run = Run::new(rng.next_u64());
            let mut sampler = Sampler::new(&orthant(2), &target, 4, &run).unwrap();
            let found = sampler.draws(draws / 4, &run).unwrap().summaries()[0];
            [(found.mean - 1.0) / found.mcse_mean, (found.sd - 1.0) / found.mcse_sd]
        };
        let all = Run::new(0).replicas(500, errors).unwrap();
        all.into_iter().filter(|errors| !errors.iter().all(|z| z.is_nan())).collect()
    };
    assert!(given(40).is_empty());

    let errors = given(1200);
    assert!(errors.len() > 250);
    // Errors that hold in 90% of runs fail this once in 10⁶.
    let [least, _] = frequency_range(0.9, errors.len() as u64, 1e-6);
    for moment in 0..2 {
        let held = errors.iter().filter(|errors| errors[moment].abs() <= 1.96).count();
        assert!(held as f64 >= least * errors.len() as f64, "{held} of {}", errors.len());
    }
}

#[test]
fn units_change_no_diagnostic() {
    let draws = series((4, 500, 0.5, 0.0, 0.0));
    let [plain, tiny] = [1.0, 1e-200].map(|unit| {
        Diagnostics::new(4, 500).summarise(&draws.iter().map(|x| unit * x).collect::<Vec<_>>())
    });
    assert_relative_eq!(
        &[plain.ess_bulk, plain.mcse_sd][..],
        &[tiny.ess_bulk, 1e200 * tiny.mcse_sd][..],
        max_relative = 1e-9
    );
}

#[test]
fn constants_and_short_chains_have_none() {
    assert!(Diagnostics::new(2, 50).summarise(&[3.0; 100]).rhat.is_nan());
    for length in 0..4 {
        assert!(
            Diagnostics::new(2, length)
                .summarise(&series((2, length, 0.0, 0.0, 0.0)))
                .ess_bulk
                .is_nan()
        );
    }
    // Chains that never move must not pass for converged.
    assert!(
        Diagnostics::new(2, 4).summarise(&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]).rhat > 10.0
    );
}

#[test]
fn pooled_moments_are_those_of_the_whole() {
    let draws = series((1, 30_000, 0.3, 0.0, 0.0));
    let summary = |part: &[f64]| Diagnostics::new(1, part.len()).summarise(part);
    let (whole, pooled) =
        (summary(&draws), summary(&draws[..10_000]).pooled(summary(&draws[10_000..])));
    assert_relative_eq!(
        &[pooled.mean, pooled.sd][..],
        &[whole.mean, whole.sd][..],
        max_relative = 1e-4
    );
    assert_relative_eq!(
        &[pooled.ess_bulk, pooled.mcse_mean][..],
        &[whole.ess_bulk, whole.mcse_mean][..],
        max_relative = 0.05
    );
}
