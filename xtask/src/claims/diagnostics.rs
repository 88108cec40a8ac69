//! Claims of the diagnostics in `mc-core`, on chains whose laws are known exactly.

use mc_core::Stream;
use mc_core::diagnostics::{Diagnostics, MAX_RHAT};
use mc_core::verify::Relation::{AtLeast, AtMost};
use mc_core::verify::{Claim, Outcome, Trial};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, FisherSnedecor, Normal};

use super::intervals::SHORTFALL;

const CHAINS: usize = 4;

pub(crate) fn claims() -> Vec<Claim> {
    vec![
        Claim::new(
            "diagnostics/r-hat",
            "R-hat is within 0.02 of its limiting law when chains agree, and flags a shift, a wider spread or a drift in 99% of runs.",
            r_hat,
        ),
        Claim::new(
            "diagnostics/standard-errors",
            "On an exponential law, ±1.96 standard errors are given and miss in at most 10% of runs, however few the draws; with many, they are under 30% too large.",
            standard_errors,
        ),
    ]
}

fn r_hat(trial: &mut Trial) -> Outcome {
    const LENGTH: usize = 200;
    /// Takes the chain, the share of it that has passed, and a draw that is uniform on [−1, 1].
    type Distortion = fn(usize, f64, f64) -> f64;
    let diagnostics = Diagnostics::new(CHAINS, LENGTH);
    let r_hat = |distort: Distortion, rng: &mut Stream| {
        let draw = |i: usize| {
            distort(i / LENGTH, (i % LENGTH) as f64 / LENGTH as f64, rng.random_range(-1.0..1.0))
        };
        diagnostics.summarise(&(0..CHAINS * LENGTH).map(draw).collect::<Vec<_>>()).rhat
    };

    // With n draws in each half of a chain, n(R̂² − 1) + 1 is the F of an analysis of variance. R̂ is the
    // larger of two such figures, for ranks and for distances from the median, which become independent.
    let halves = 2.0 * CHAINS as f64;
    let n = LENGTH as f64 / 2.0;
    let fisher = FisherSnedecor::new(halves - 1.0, halves * (n - 1.0))?;
    let quantiles = trial.run().replicas(trial.scaled(10_000), |rng| {
        fisher.cdf(n * (r_hat(|_, _, x| x, rng).powi(2) - 1.0) + 1.0).powi(2)
    })?;
    trial.uniform_within("its quantile, for chains that agree", 0.02, &quantiles);

    let faults: [(&str, Distortion); 3] = [
        ("one chain is shifted", |chain, _, x| if chain == 0 { x + 0.5 } else { x }),
        ("one chain is wider", |chain, _, x| if chain == 0 { 2.0 * x } else { x }),
        ("all chains drift alike", |_, time, x| x + 0.8 * time),
    ];
    let runs = trial.scaled(500);
    for (label, distort) in faults {
        let found = trial.run().replicas(runs, |rng| r_hat(distort, rng))?;
        let flagged = found.into_iter().filter(|&r_hat| r_hat > MAX_RHAT).count();
        trial.frequencies(&format!("flagged, if {label}"), AtLeast, runs, [(0.0, 0.99, flagged)]);
    }
    Ok(())
}

/// Stationary chains with the unit exponential law, and a correlation of ½ between neighbours: each
/// step halves the value, and half of the steps add a fresh draw (Gaver and Lewis 1980).
fn exponential_chains(length: usize, rng: &mut Stream) -> Vec<f64> {
    let fresh = |rng: &mut Stream| -(1.0 - rng.random::<f64>()).ln();
    let mut draws = Vec::with_capacity(CHAINS * length);
    for _ in 0..CHAINS {
        let mut x = fresh(rng);
        for _ in 0..length {
            x = x / 2.0 + if rng.random() { fresh(rng) } else { 0.0 };
            draws.push(x);
        }
    }
    draws
}

fn standard_errors(trial: &mut Trial) -> Outcome {
    let runs = trial.scaled(1000);
    let mut errors_at = |length: usize| {
        let diagnostics = Diagnostics::new(CHAINS, length);
        trial.run().replicas(runs, |rng| {
            let found = diagnostics.summarise(&exponential_chains(length, rng));
            [(found.mean - 1.0) / found.mcse_mean, (found.sd - 1.0) / found.mcse_sd]
        })
    };
    let mut misses = [Vec::new(), Vec::new()];
    for length in [10, 50, 250, 1000] {
        let errors = errors_at(length)?;
        for (moment, misses) in misses.iter_mut().enumerate() {
            let count = errors.iter().filter(|errors| errors[moment].abs() > 1.96).count();
            misses.push(((CHAINS * length) as f64, 0.05 + SHORTFALL, count));
        }
    }
    let plenty = errors_at(2000)?;
    check_standard_errors(trial, "8,000 draws", &plenty);
    for (moment, misses) in ["means", "deviations"].into_iter().zip(misses) {
        trial.frequencies(&format!("{moment} that miss, by draws"), AtMost, runs, misses);
    }
    Ok(())
}

/// Takes the errors of a mean and a deviation in independent runs, in units of their standard errors.
/// One that has no standard error counts as a miss.
pub(super) fn check_standard_errors(trial: &mut Trial, name: &str, errors: &[[f64; 2]]) {
    /// Each is raised by its own error, so it may be this many times the true one.
    const GENEROSITY: f64 = 1.3;
    let normal = |z: f64| 2.0 * Normal::standard().cdf(z) - 1.0;
    let (mut least, mut most) = (Vec::new(), Vec::new());
    for moment in 0..2 {
        for z in [0.5, 1.0, 1.96] {
            let within = errors.iter().filter(|errors| errors[moment].abs() <= z).count();
            least.push((z, normal(z) - SHORTFALL, within));
            most.push((z, normal(GENEROSITY * z), within));
        }
    }
    let label = format!("within z standard errors, {name}");
    trial.frequencies(&label, AtLeast, errors.len(), least);
    trial.frequencies(&label, AtMost, errors.len(), most);
}
